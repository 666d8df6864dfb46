# Version 3.2.0 needs more memory than its limit allows, so it crashes. The annotation makes it crash in the lab too.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: payments
  namespace: shop
  uid: 7ebff206-8673-4721-8cdd-2055930d6eaf
  creationTimestamp: "2026-09-14T08:12:00Z"
  labels: {app: payments}
  annotations: {deployment.kubernetes.io/revision: "2"}
spec:
  replicas: 1
  selector: {matchLabels: {app: payments}}
  template:
    metadata:
      labels: {app: payments}
      annotations: {lab.quarterdeck.dev/simulate: crash}
    spec:
      containers:
        - name: payments
          image: example.com/shop/payments:3.2.0
          ports: [{name: http, containerPort: 8080}]
          resources: {requests: {cpu: 250m, memory: 128Mi}, limits: {memory: 128Mi}}
          env:
            - {name: GATEWAY_KEY, valueFrom: {secretKeyRef: {name: payments, key: gateway-key}}}
status:
  replicas: 1
  updatedReplicas: 1
  readyReplicas: 0
  availableReplicas: 0
  unavailableReplicas: 1
  conditions:
    - type: Available
      status: "False"
      reason: MinimumReplicasUnavailable
      lastTransitionTime: "2026-12-24T15:31:00Z"
---
apiVersion: v1
kind: Service
metadata:
  name: payments
  namespace: shop
  creationTimestamp: "2026-09-14T08:12:00Z"
  labels: {app: payments}
spec:
  type: ClusterIP
  clusterIP: 10.96.179.172
  selector: {app: payments}
  ports: [{name: http, port: 80, targetPort: http}]
---
apiVersion: v1
kind: Secret
metadata:
  name: payments
  namespace: shop
  creationTimestamp: "2026-09-14T08:12:00Z"
type: Opaque
data:
  gateway-key: "b25seS1hLXNhbXBsZQ=="
