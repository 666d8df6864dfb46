# What the controllers made of the files beside this one.
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: storefront-bc8c59b8f
  namespace: shop
  uid: 6b0d549b-6f03-475a-9600-a35a099950d8
  creationTimestamp: "2026-12-22T14:05:00Z"
  labels: {app: storefront, pod-template-hash: bc8c59b8f}
  annotations: {deployment.kubernetes.io/revision: "2"}
  ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: storefront
      uid: 6513270e-269e-4d37-b2a7-4de452e6b438
      controller: true
spec:
  replicas: 3
  selector: {matchLabels: {app: storefront, pod-template-hash: bc8c59b8f}}
  template:
    metadata:
      labels: {app: storefront, pod-template-hash: bc8c59b8f}
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {app: storefront}}
      containers:
        - name: storefront
          image: example.com/shop/storefront:2.14.1
          ports: [{name: http, containerPort: 8080}]
          resources: {requests: {cpu: 750m, memory: 1536Mi}, limits: {memory: 1536Mi}}
          envFrom: [{configMapRef: {name: storefront}}]
          readinessProbe: {httpGet: {path: /healthz, port: http}}
status:
  replicas: 3
  readyReplicas: 3
  availableReplicas: 3
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: storefront-bfc86b9cf
  namespace: shop
  uid: f29d0da9-953f-48f1-a09f-76b5a170b338
  creationTimestamp: "2026-09-14T08:12:00Z"
  labels: {app: storefront, pod-template-hash: bfc86b9cf}
  annotations: {deployment.kubernetes.io/revision: "1"}
  ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: storefront
      uid: 6513270e-269e-4d37-b2a7-4de452e6b438
      controller: true
spec:
  replicas: 0
  selector: {matchLabels: {app: storefront, pod-template-hash: bfc86b9cf}}
  template:
    metadata:
      labels: {app: storefront, pod-template-hash: bfc86b9cf}
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {app: storefront}}
      containers:
        - name: storefront
          image: example.com/shop/storefront:2.13.0
          ports: [{name: http, containerPort: 8080}]
          resources: {requests: {cpu: 750m, memory: 1536Mi}, limits: {memory: 1536Mi}}
          envFrom: [{configMapRef: {name: storefront}}]
          readinessProbe: {httpGet: {path: /healthz, port: http}}
status:
  replicas: 0
  readyReplicas: 0
  availableReplicas: 0
---
apiVersion: v1
kind: Pod
metadata:
  name: storefront-bc8c59b8f-cxxqc
  namespace: shop
  creationTimestamp: "2026-12-22T14:05:00Z"
  labels: {app: storefront, pod-template-hash: bc8c59b8f}
  ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: storefront-bc8c59b8f
      uid: 6b0d549b-6f03-475a-9600-a35a099950d8
      controller: true
spec:
  nodeName: worker-a1
  topologySpreadConstraints:
    - maxSkew: 1
      topologyKey: topology.kubernetes.io/zone
      whenUnsatisfiable: ScheduleAnyway
      labelSelector: {matchLabels: {app: storefront}}
  containers:
    - name: storefront
      image: example.com/shop/storefront:2.14.1
      ports: [{name: http, containerPort: 8080}]
      resources: {requests: {cpu: 750m, memory: 1536Mi}, limits: {memory: 1536Mi}}
      envFrom: [{configMapRef: {name: storefront}}]
      readinessProbe: {httpGet: {path: /healthz, port: http}}
status:
  phase: Running
  podIP: 10.244.1.58
  qosClass: Burstable
  conditions:
    - {type: PodScheduled, status: "True"}
    - {type: Ready, status: "True", lastTransitionTime: "2026-12-22T14:05:00Z"}
  containerStatuses:
    - name: storefront
      image: example.com/shop/storefront:2.14.1
      ready: true
      restartCount: 0
      state: {running: {startedAt: "2026-12-22T14:05:00Z"}}
---
apiVersion: v1
kind: Pod
metadata:
  name: storefront-bc8c59b8f-cwgmr
  namespace: shop
  creationTimestamp: "2026-12-22T14:05:00Z"
  labels: {app: storefront, pod-template-hash: bc8c59b8f}
  ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: storefront-bc8c59b8f
      uid: 6b0d549b-6f03-475a-9600-a35a099950d8
      controller: true
spec:
  nodeName: worker-b1
  topologySpreadConstraints:
    - maxSkew: 1
      topologyKey: topology.kubernetes.io/zone
      whenUnsatisfiable: ScheduleAnyway
      labelSelector: {matchLabels: {app: storefront}}
  containers:
    - name: storefront
      image: example.com/shop/storefront:2.14.1
      ports: [{name: http, containerPort: 8080}]
      resources: {requests: {cpu: 750m, memory: 1536Mi}, limits: {memory: 1536Mi}}
      envFrom: [{configMapRef: {name: storefront}}]
      readinessProbe: {httpGet: {path: /healthz, port: http}}
status:
  phase: Running
  podIP: 10.244.3.38
  qosClass: Burstable
  conditions:
    - {type: PodScheduled, status: "True"}
    - {type: Ready, status: "True", lastTransitionTime: "2026-12-22T14:05:00Z"}
  containerStatuses:
    - name: storefront
      image: example.com/shop/storefront:2.14.1
      ready: true
      restartCount: 0
      state: {running: {startedAt: "2026-12-22T14:05:00Z"}}
---
apiVersion: v1
kind: Pod
metadata:
  name: storefront-bc8c59b8f-wfxmw
  namespace: shop
  creationTimestamp: "2026-12-22T14:05:00Z"
  labels: {app: storefront, pod-template-hash: bc8c59b8f}
  ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: storefront-bc8c59b8f
      uid: 6b0d549b-6f03-475a-9600-a35a099950d8
      controller: true
spec:
  nodeName: worker-c1
  topologySpreadConstraints:
    - maxSkew: 1
      topologyKey: topology.kubernetes.io/zone
      whenUnsatisfiable: ScheduleAnyway
      labelSelector: {matchLabels: {app: storefront}}
  containers:
    - name: storefront
      image: example.com/shop/storefront:2.14.1
      ports: [{name: http, containerPort: 8080}]
      resources: {requests: {cpu: 750m, memory: 1536Mi}, limits: {memory: 1536Mi}}
      envFrom: [{configMapRef: {name: storefront}}]
      readinessProbe: {httpGet: {path: /healthz, port: http}}
status:
  phase: Running
  podIP: 10.244.5.210
  qosClass: Burstable
  conditions:
    - {type: PodScheduled, status: "True"}
    - {type: Ready, status: "True", lastTransitionTime: "2026-12-22T14:05:00Z"}
  containerStatuses:
    - name: storefront
      image: example.com/shop/storefront:2.14.1
      ready: true
      restartCount: 0
      state: {running: {startedAt: "2026-12-22T14:05:00Z"}}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: checkout-c5c8c9b9f
  namespace: shop
  uid: 6d76b07e-881e-4162-ae2e-b1547f150524
  creationTimestamp: "2026-12-03T10:41:00Z"
  labels: {app: checkout, pod-template-hash: c5c8c9b9f}
  annotations: {deployment.kubernetes.io/revision: "1"}
  ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: checkout
      uid: a38fd547-923a-4369-94e3-bf911a61dbe2
      controller: true
spec:
  replicas: 2
  selector: {matchLabels: {app: checkout, pod-template-hash: c5c8c9b9f}}
  template:
    metadata:
      labels: {app: checkout, pod-template-hash: c5c8c9b9f}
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
  readyReplicas: 2
  availableReplicas: 2
---
apiVersion: v1
kind: Pod
metadata:
  name: checkout-c5c8c9b9f-7nsxs
  namespace: shop
  creationTimestamp: "2026-12-03T10:41:00Z"
  labels: {app: checkout, pod-template-hash: c5c8c9b9f}
  ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: checkout-c5c8c9b9f
      uid: 6d76b07e-881e-4162-ae2e-b1547f150524
      controller: true
spec:
  nodeName: worker-a2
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
  phase: Running
  podIP: 10.244.2.94
  qosClass: Burstable
  conditions:
    - {type: PodScheduled, status: "True"}
    - {type: Ready, status: "True", lastTransitionTime: "2026-12-03T10:41:00Z"}
  containerStatuses:
    - name: checkout
      image: example.com/shop/checkout:1.8.3
      ready: true
      restartCount: 0
      state: {running: {startedAt: "2026-12-03T10:41:00Z"}}
    - name: proxy
      image: envoyproxy/envoy:v1.35.3
      ready: true
      restartCount: 0
      state: {running: {startedAt: "2026-12-03T10:41:00Z"}}
---
apiVersion: v1
kind: Pod
metadata:
  name: checkout-c5c8c9b9f-mk8h5
  namespace: shop
  creationTimestamp: "2026-12-03T10:41:00Z"
  labels: {app: checkout, pod-template-hash: c5c8c9b9f}
  ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: checkout-c5c8c9b9f
      uid: 6d76b07e-881e-4162-ae2e-b1547f150524
      controller: true
spec:
  nodeName: worker-b2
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
  phase: Running
  podIP: 10.244.4.201
  qosClass: Burstable
  conditions:
    - {type: PodScheduled, status: "True"}
    - {type: Ready, status: "True", lastTransitionTime: "2026-12-03T10:41:00Z"}
  containerStatuses:
    - name: checkout
      image: example.com/shop/checkout:1.8.3
      ready: true
      restartCount: 0
      state: {running: {startedAt: "2026-12-03T10:41:00Z"}}
    - name: proxy
      image: envoyproxy/envoy:v1.35.3
      ready: true
      restartCount: 0
      state: {running: {startedAt: "2026-12-03T10:41:00Z"}}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: payments-d749cc86d
  namespace: shop
  uid: eeeacbe2-26e8-4555-9790-f82ec1d3fcff
  creationTimestamp: "2026-12-24T15:31:00Z"
  labels: {app: payments, pod-template-hash: d749cc86d}
  annotations: {deployment.kubernetes.io/revision: "2"}
  ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: payments
      uid: 7ebff206-8673-4721-8cdd-2055930d6eaf
      controller: true
spec:
  replicas: 1
  selector: {matchLabels: {app: payments, pod-template-hash: d749cc86d}}
  template:
    metadata:
      labels: {app: payments, pod-template-hash: d749cc86d}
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
  readyReplicas: 0
  availableReplicas: 0
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: payments-f6bc89555
  namespace: shop
  uid: cc011cdd-9474-431b-bf26-144b98289fcd
  creationTimestamp: "2026-09-14T08:12:00Z"
  labels: {app: payments, pod-template-hash: f6bc89555}
  annotations: {deployment.kubernetes.io/revision: "1"}
  ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: payments
      uid: 7ebff206-8673-4721-8cdd-2055930d6eaf
      controller: true
spec:
  replicas: 0
  selector: {matchLabels: {app: payments, pod-template-hash: f6bc89555}}
  template:
    metadata:
      labels: {app: payments, pod-template-hash: f6bc89555}
    spec:
      containers:
        - name: payments
          image: example.com/shop/payments:3.1.4
          ports: [{name: http, containerPort: 8080}]
          resources: {requests: {cpu: 250m, memory: 128Mi}, limits: {memory: 128Mi}}
          env:
            - {name: GATEWAY_KEY, valueFrom: {secretKeyRef: {name: payments, key: gateway-key}}}
status:
  replicas: 0
  readyReplicas: 0
  availableReplicas: 0
---
apiVersion: v1
kind: Pod
metadata:
  name: payments-d749cc86d-sd9dl
  namespace: shop
  creationTimestamp: "2026-12-24T15:31:00Z"
  labels: {app: payments, pod-template-hash: d749cc86d}
  ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: payments-d749cc86d
      uid: eeeacbe2-26e8-4555-9790-f82ec1d3fcff
      controller: true
spec:
  nodeName: worker-a1
  containers:
    - name: payments
      image: example.com/shop/payments:3.2.0
      ports: [{name: http, containerPort: 8080}]
      resources: {requests: {cpu: 250m, memory: 128Mi}, limits: {memory: 128Mi}}
      env:
        - {name: GATEWAY_KEY, valueFrom: {secretKeyRef: {name: payments, key: gateway-key}}}
status:
  phase: Running
  podIP: 10.244.1.123
  qosClass: Burstable
  conditions:
    - {type: PodScheduled, status: "True"}
    - {type: Ready, status: "False", lastTransitionTime: "2026-12-24T15:31:00Z", reason: ContainersNotReady}
  containerStatuses:
    - name: payments
      image: example.com/shop/payments:3.2.0
      ready: false
      restartCount: 14
      state: {waiting: {reason: CrashLoopBackOff, message: "back-off 5m0s restarting failed container=payments"}}
      lastState:
        terminated:
          exitCode: 137
          reason: OOMKilled
          startedAt: "2026-12-24T16:19:41Z"
          finishedAt: "2026-12-24T16:20:00Z"
