# What the controllers made of the files beside this one.
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: prometheus-b786666c7
  namespace: monitoring
  uid: 30cbc97d-0fef-4928-a683-6886a260cd0b
  creationTimestamp: "2026-12-03T10:41:00Z"
  labels: {app: prometheus, pod-template-hash: b786666c7}
  annotations: {deployment.kubernetes.io/revision: "1"}
  ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: prometheus
      uid: f341e07a-83f7-4f16-9bf4-a8b2b0c4312d
      controller: true
spec:
  replicas: 1
  selector: {matchLabels: {app: prometheus, pod-template-hash: b786666c7}}
  template:
    metadata:
      labels: {app: prometheus, pod-template-hash: b786666c7}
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
  readyReplicas: 1
  availableReplicas: 1
---
apiVersion: v1
kind: Pod
metadata:
  name: prometheus-b786666c7-djshf
  namespace: monitoring
  creationTimestamp: "2026-12-03T10:41:00Z"
  labels: {app: prometheus, pod-template-hash: b786666c7}
  ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: prometheus-b786666c7
      uid: 30cbc97d-0fef-4928-a683-6886a260cd0b
      controller: true
spec:
  nodeName: worker-b1
  containers:
    - name: prometheus
      image: prom/prometheus:v3.5.0
      ports: [{name: http, containerPort: 9090}]
      resources: {requests: {cpu: "2", memory: 6Gi}, limits: {memory: 6Gi}}
      volumeMounts: [{name: config, mountPath: /etc/prometheus}]
  volumes: [{name: config, configMap: {name: prometheus}}]
status:
  phase: Running
  podIP: 10.244.3.89
  qosClass: Burstable
  conditions:
    - {type: PodScheduled, status: "True"}
    - {type: Ready, status: "True", lastTransitionTime: "2026-12-03T10:41:00Z"}
  containerStatuses:
    - name: prometheus
      image: prom/prometheus:v3.5.0
      ready: true
      restartCount: 0
      state: {running: {startedAt: "2026-12-03T10:41:00Z"}}
---
apiVersion: v1
kind: Pod
metadata:
  name: node-exporter-fbxgw
  namespace: monitoring
  creationTimestamp: "2026-09-14T08:12:00Z"
  labels: {app: node-exporter}
  ownerReferences:
    - apiVersion: apps/v1
      kind: DaemonSet
      name: node-exporter
      uid: 20203626-f3fe-49c0-9190-88f590fbbd11
      controller: true
spec:
  nodeName: control-a1
  tolerations: [{operator: Exists}]
  containers:
    - name: exporter
      image: prom/node-exporter:v1.9.1
      resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 128Mi}}
status:
  phase: Running
  podIP: 10.244.0.27
  qosClass: Burstable
  conditions:
    - {type: PodScheduled, status: "True"}
    - {type: Ready, status: "True", lastTransitionTime: "2026-09-14T08:12:00Z"}
  containerStatuses:
    - name: exporter
      image: prom/node-exporter:v1.9.1
      ready: true
      restartCount: 0
      state: {running: {startedAt: "2026-09-14T08:12:00Z"}}
---
apiVersion: v1
kind: Pod
metadata:
  name: node-exporter-pzbdj
  namespace: monitoring
  creationTimestamp: "2026-09-14T08:12:00Z"
  labels: {app: node-exporter}
  ownerReferences:
    - apiVersion: apps/v1
      kind: DaemonSet
      name: node-exporter
      uid: 20203626-f3fe-49c0-9190-88f590fbbd11
      controller: true
spec:
  nodeName: worker-a1
  tolerations: [{operator: Exists}]
  containers:
    - name: exporter
      image: prom/node-exporter:v1.9.1
      resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 128Mi}}
status:
  phase: Running
  podIP: 10.244.1.159
  qosClass: Burstable
  conditions:
    - {type: PodScheduled, status: "True"}
    - {type: Ready, status: "True", lastTransitionTime: "2026-09-14T08:12:00Z"}
  containerStatuses:
    - name: exporter
      image: prom/node-exporter:v1.9.1
      ready: true
      restartCount: 0
      state: {running: {startedAt: "2026-09-14T08:12:00Z"}}
---
apiVersion: v1
kind: Pod
metadata:
  name: node-exporter-qg2lp
  namespace: monitoring
  creationTimestamp: "2026-09-14T08:12:00Z"
  labels: {app: node-exporter}
  ownerReferences:
    - apiVersion: apps/v1
      kind: DaemonSet
      name: node-exporter
      uid: 20203626-f3fe-49c0-9190-88f590fbbd11
      controller: true
spec:
  nodeName: worker-a2
  tolerations: [{operator: Exists}]
  containers:
    - name: exporter
      image: prom/node-exporter:v1.9.1
      resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 128Mi}}
status:
  phase: Running
  podIP: 10.244.2.156
  qosClass: Burstable
  conditions:
    - {type: PodScheduled, status: "True"}
    - {type: Ready, status: "True", lastTransitionTime: "2026-09-14T08:12:00Z"}
  containerStatuses:
    - name: exporter
      image: prom/node-exporter:v1.9.1
      ready: true
      restartCount: 0
      state: {running: {startedAt: "2026-09-14T08:12:00Z"}}
---
apiVersion: v1
kind: Pod
metadata:
  name: node-exporter-ptfft
  namespace: monitoring
  creationTimestamp: "2026-09-14T08:12:00Z"
  labels: {app: node-exporter}
  ownerReferences:
    - apiVersion: apps/v1
      kind: DaemonSet
      name: node-exporter
      uid: 20203626-f3fe-49c0-9190-88f590fbbd11
      controller: true
spec:
  nodeName: worker-b1
  tolerations: [{operator: Exists}]
  containers:
    - name: exporter
      image: prom/node-exporter:v1.9.1
      resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 128Mi}}
status:
  phase: Running
  podIP: 10.244.3.121
  qosClass: Burstable
  conditions:
    - {type: PodScheduled, status: "True"}
    - {type: Ready, status: "True", lastTransitionTime: "2026-09-14T08:12:00Z"}
  containerStatuses:
    - name: exporter
      image: prom/node-exporter:v1.9.1
      ready: true
      restartCount: 0
      state: {running: {startedAt: "2026-09-14T08:12:00Z"}}
---
apiVersion: v1
kind: Pod
metadata:
  name: node-exporter-ttmdg
  namespace: monitoring
  creationTimestamp: "2026-09-14T08:12:00Z"
  labels: {app: node-exporter}
  ownerReferences:
    - apiVersion: apps/v1
      kind: DaemonSet
      name: node-exporter
      uid: 20203626-f3fe-49c0-9190-88f590fbbd11
      controller: true
spec:
  nodeName: worker-b2
  tolerations: [{operator: Exists}]
  containers:
    - name: exporter
      image: prom/node-exporter:v1.9.1
      resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 128Mi}}
status:
  phase: Running
  podIP: 10.244.4.28
  qosClass: Burstable
  conditions:
    - {type: PodScheduled, status: "True"}
    - {type: Ready, status: "True", lastTransitionTime: "2026-09-14T08:12:00Z"}
  containerStatuses:
    - name: exporter
      image: prom/node-exporter:v1.9.1
      ready: true
      restartCount: 0
      state: {running: {startedAt: "2026-09-14T08:12:00Z"}}
---
apiVersion: v1
kind: Pod
metadata:
  name: node-exporter-6n6lt
  namespace: monitoring
  creationTimestamp: "2026-09-14T08:12:00Z"
  labels: {app: node-exporter}
  ownerReferences:
    - apiVersion: apps/v1
      kind: DaemonSet
      name: node-exporter
      uid: 20203626-f3fe-49c0-9190-88f590fbbd11
      controller: true
spec:
  nodeName: worker-c1
  tolerations: [{operator: Exists}]
  containers:
    - name: exporter
      image: prom/node-exporter:v1.9.1
      resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 128Mi}}
status:
  phase: Running
  podIP: 10.244.5.214
  qosClass: Burstable
  conditions:
    - {type: PodScheduled, status: "True"}
    - {type: Ready, status: "True", lastTransitionTime: "2026-09-14T08:12:00Z"}
  containerStatuses:
    - name: exporter
      image: prom/node-exporter:v1.9.1
      ready: true
      restartCount: 0
      state: {running: {startedAt: "2026-09-14T08:12:00Z"}}
---
apiVersion: v1
kind: Pod
metadata:
  name: node-exporter-5hvbj
  namespace: monitoring
  creationTimestamp: "2026-09-14T08:12:00Z"
  labels: {app: node-exporter}
  ownerReferences:
    - apiVersion: apps/v1
      kind: DaemonSet
      name: node-exporter
      uid: 20203626-f3fe-49c0-9190-88f590fbbd11
      controller: true
spec:
  nodeName: worker-c2
  tolerations: [{operator: Exists}]
  containers:
    - name: exporter
      image: prom/node-exporter:v1.9.1
      resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 128Mi}}
status:
  phase: Running
  podIP: 10.244.6.245
  qosClass: Burstable
  conditions:
    - {type: PodScheduled, status: "True"}
    - {type: Ready, status: "False", lastTransitionTime: "2026-09-14T08:12:00Z"}
  containerStatuses:
    - name: exporter
      image: prom/node-exporter:v1.9.1
      ready: false
      restartCount: 0
      state: {running: {startedAt: "2026-09-14T08:12:00Z"}}
---
apiVersion: v1
kind: Pod
metadata:
  name: node-exporter-vpg5w
  namespace: monitoring
  creationTimestamp: "2026-09-14T08:12:00Z"
  labels: {app: node-exporter}
  ownerReferences:
    - apiVersion: apps/v1
      kind: DaemonSet
      name: node-exporter
      uid: 20203626-f3fe-49c0-9190-88f590fbbd11
      controller: true
spec:
  nodeName: gpu-b1
  tolerations: [{operator: Exists}]
  containers:
    - name: exporter
      image: prom/node-exporter:v1.9.1
      resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 128Mi}}
status:
  phase: Running
  podIP: 10.244.7.236
  qosClass: Burstable
  conditions:
    - {type: PodScheduled, status: "True"}
    - {type: Ready, status: "True", lastTransitionTime: "2026-09-14T08:12:00Z"}
  containerStatuses:
    - name: exporter
      image: prom/node-exporter:v1.9.1
      ready: true
      restartCount: 0
      state: {running: {startedAt: "2026-09-14T08:12:00Z"}}
