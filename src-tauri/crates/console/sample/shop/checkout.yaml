# Baskets and orders, behind a proxy.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: checkout
  namespace: shop
  uid: a38fd547-923a-4369-94e3-bf911a61dbe2
  creationTimestamp: "2026-12-03T10:41:00Z"
  labels: {app: checkout}
  annotations: {deployment.kubernetes.io/revision: "1"}
spec:
  replicas: 2
  selector: {matchLabels: {app: checkout}}
  template:
    metadata:
      labels: {app: checkout}
    spec:
      containers:
        - name: checkout
          image: example.com/shop/checkout:1.8.3
          ports: [{name: http, containerPort: 8080}]
          resources: {requests: {cpu: "1", memory: 2Gi}, limits: {memory: 2Gi}}
          readinessProbe: {httpGet: {path: /healthz, port: http}}
        - name: proxy
          image: envoyproxy/envoy:v1.35.3
          resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 128Mi}}
status:
  replicas: 2
  updatedReplicas: 2
  readyReplicas: 2
  availableReplicas: 2
  conditions:
    - {type: Available, status: "True", reason: MinimumReplicasAvailable, lastTransitionTime: "2026-12-03T10:41:00Z"}
---
apiVersion: v1
kind: Service
metadata:
  name: checkout
  namespace: shop
  creationTimestamp: "2026-09-14T08:12:00Z"
  labels: {app: checkout}
spec:
  type: ClusterIP
  clusterIP: 10.96.63.22
  selector: {app: checkout}
  ports: [{name: http, port: 80, targetPort: http}]
