# Sessions and rendered pages for the shop.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cache
  namespace: data
  uid: d269a9a5-ae65-4f33-be3b-890b93f448b3
  creationTimestamp: "2026-12-03T10:41:00Z"
  labels: {app: cache}
  annotations: {deployment.kubernetes.io/revision: "1"}
spec:
  replicas: 1
  selector: {matchLabels: {app: cache}}
  template:
    metadata:
      labels: {app: cache}
    spec:
      containers:
        - name: redis
          image: redis:8.2
          ports: [{name: redis, containerPort: 6379}]
          resources: {requests: {cpu: 500m, memory: 4Gi}, limits: {memory: 4Gi}}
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
  name: cache
  namespace: data
  creationTimestamp: "2026-09-14T08:12:00Z"
  labels: {app: cache}
spec:
  type: ClusterIP
  clusterIP: 10.96.101.236
  selector: {app: cache}
  ports: [{name: redis, port: 6379, targetPort: redis}]
