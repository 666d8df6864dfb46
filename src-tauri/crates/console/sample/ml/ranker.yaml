# Ranks search results on one of the cluster's two GPUs.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ranker
  namespace: ml
  uid: e25a7605-aec6-4024-9bd8-6d40fc891b4a
  creationTimestamp: "2026-12-03T10:41:00Z"
  labels: {app: ranker}
  annotations: {deployment.kubernetes.io/revision: "1"}
spec:
  replicas: 1
  selector: {matchLabels: {app: ranker}}
  template:
    metadata:
      labels: {app: ranker}
    spec:
      tolerations: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]
      containers:
        - name: ranker
          image: example.com/ml/ranker:0.9.2
          ports: [{name: grpc, containerPort: 9000}]
          resources:
            requests: {cpu: "6", memory: 24Gi, nvidia.com/gpu: "1"}
            limits: {memory: 24Gi, nvidia.com/gpu: "1"}
status:
  replicas: 1
  updatedReplicas: 1
  readyReplicas: 1
  availableReplicas: 1
  conditions:
    - {type: Available, status: "True", reason: MinimumReplicasAvailable, lastTransitionTime: "2026-12-03T10:41:00Z"}
---
apiVersion: v1
kind: Service
metadata:
  name: ranker
  namespace: ml
  creationTimestamp: "2026-09-14T08:12:00Z"
  labels: {app: ranker}
spec:
  type: ClusterIP
  clusterIP: 10.96.95.158
  selector: {app: ranker}
  ports: [{name: grpc, port: 9000, targetPort: grpc}]
