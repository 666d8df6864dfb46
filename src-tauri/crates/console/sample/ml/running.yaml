# What the controllers made of the files beside this one.
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: ranker-ffdcddffb
  namespace: ml
  uid: 2eae05cf-96d0-4c5f-94c2-8c2e7c26847f
  creationTimestamp: "2026-12-03T10:41:00Z"
  labels: {app: ranker, pod-template-hash: ffdcddffb}
  annotations: {deployment.kubernetes.io/revision: "1"}
  ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: ranker
      uid: e25a7605-aec6-4024-9bd8-6d40fc891b4a
      controller: true
spec:
  replicas: 1
  selector: {matchLabels: {app: ranker, pod-template-hash: ffdcddffb}}
  template:
    metadata:
      labels: {app: ranker, pod-template-hash: ffdcddffb}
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
  readyReplicas: 1
  availableReplicas: 1
---
apiVersion: v1
kind: Pod
metadata:
  name: ranker-ffdcddffb-lmbgr
  namespace: ml
  creationTimestamp: "2026-12-03T10:41:00Z"
  labels: {app: ranker, pod-template-hash: ffdcddffb}
  ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: ranker-ffdcddffb
      uid: 2eae05cf-96d0-4c5f-94c2-8c2e7c26847f
      controller: true
spec:
  nodeName: gpu-b1
  tolerations: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]
  containers:
    - name: ranker
      image: example.com/ml/ranker:0.9.2
      ports: [{name: grpc, containerPort: 9000}]
      resources:
        requests: {cpu: "6", memory: 24Gi, nvidia.com/gpu: "1"}
        limits: {memory: 24Gi, nvidia.com/gpu: "1"}
status:
  phase: Running
  podIP: 10.244.7.138
  qosClass: Burstable
  conditions:
    - {type: PodScheduled, status: "True"}
    - {type: Ready, status: "True", lastTransitionTime: "2026-12-03T10:41:00Z"}
  containerStatuses:
    - name: ranker
      image: example.com/ml/ranker:0.9.2
      ready: true
      restartCount: 0
      state: {running: {startedAt: "2026-12-03T10:41:00Z"}}
