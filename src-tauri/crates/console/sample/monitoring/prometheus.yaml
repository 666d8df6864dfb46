# Prometheus, and an exporter on every node.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: prometheus
  namespace: monitoring
  uid: f341e07a-83f7-4f16-9bf4-a8b2b0c4312d
  creationTimestamp: "2026-12-03T10:41:00Z"
  labels: {app: prometheus}
  annotations: {deployment.kubernetes.io/revision: "1"}
spec:
  replicas: 1
  selector: {matchLabels: {app: prometheus}}
  template:
    metadata:
      labels: {app: prometheus}
    spec:
      containers:
        - name: prometheus
          image: prom/prometheus:v3.5.0
          ports: [{name: http, containerPort: 9090}]
          resources: {requests: {cpu: "2", memory: 6Gi}, limits: {memory: 6Gi}}
          volumeMounts: [{name: config, mountPath: /etc/prometheus}]
      volumes: [{name: config, configMap: {name: prometheus}}]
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
  name: prometheus
  namespace: monitoring
  creationTimestamp: "2026-09-14T08:12:00Z"
  labels: {app: prometheus}
spec:
  type: ClusterIP
  clusterIP: 10.96.154.15
  selector: {app: prometheus}
  ports: [{name: http, port: 9090, targetPort: http}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: prometheus
  namespace: monitoring
  creationTimestamp: "2026-09-14T08:12:00Z"
data:
  prometheus.yml: |
    global:
      scrape_interval: 30s
    scrape_configs:
      - job_name: nodes
        kubernetes_sd_configs: [{role: node}]
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: node-exporter
  namespace: monitoring
  uid: 20203626-f3fe-49c0-9190-88f590fbbd11
  creationTimestamp: "2026-09-14T08:12:00Z"
  labels: {app: node-exporter}
spec:
  selector: {matchLabels: {app: node-exporter}}
  template:
    metadata:
      labels: {app: node-exporter}
    spec:
      tolerations: [{operator: Exists}]
      containers:
        - name: exporter
          image: prom/node-exporter:v1.9.1
          resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 128Mi}}
status:
  desiredNumberScheduled: 8
  currentNumberScheduled: 8
  updatedNumberScheduled: 8
  numberReady: 7
  numberAvailable: 7
  numberUnavailable: 1
  numberMisscheduled: 0
