# The public API.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
  namespace: global
  creationTimestamp: "2026-11-03T09:30:00Z"
  labels:
    app: api
    kubeadmiral.io/propagation-policy-name: by-traffic
    kubeadmiral.io/override-policy-name: eu-mirror
spec:
  replicas: 20
  selector: {matchLabels: {app: api}}
  template:
    metadata:
      labels: {app: api}
    spec:
      containers:
        - name: api
          image: example.com/global/api:3.2.0
          envFrom: [{configMapRef: {name: api-settings}}]
          resources: {requests: {cpu: 500m, memory: 1Gi}}
status: {replicas: 20, updatedReplicas: 20, readyReplicas: 20, availableReplicas: 20}
---
# Names no policy, and follows the API to its clusters.
apiVersion: v1
kind: ConfigMap
metadata:
  name: api-settings
  namespace: global
  creationTimestamp: "2026-11-03T09:30:00Z"
data: {LOG_LEVEL: info}
---
# Shares its policy with the API.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: sessions
  namespace: global
  creationTimestamp: "2026-11-03T09:30:00Z"
  labels:
    app: sessions
    kubeadmiral.io/propagation-policy-name: by-traffic
spec:
  replicas: 9
  selector: {matchLabels: {app: sessions}}
  template:
    metadata:
      labels: {app: sessions}
    spec:
      containers:
        - name: sessions
          image: example.com/global/sessions:3.2.0
          resources: {requests: {cpu: 250m, memory: 512Mi}}
status: {replicas: 9, updatedReplicas: 9, readyReplicas: 9, availableReplicas: 9}
---
# Placed before eu-north joined, and left there to avoid disruption.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: search
  namespace: global
  creationTimestamp: "2026-11-03T09:30:00Z"
  labels:
    app: search
    kubeadmiral.io/propagation-policy-name: by-capacity
spec:
  replicas: 12
  selector: {matchLabels: {app: search}}
  template:
    metadata:
      labels: {app: search}
    spec:
      containers:
        - name: search
          image: example.com/global/search:3.2.0
          resources: {requests: {cpu: "2", memory: 4Gi}}
status: {replicas: 12, updatedReplicas: 12, readyReplicas: 11, availableReplicas: 11}
---
# eu-north has run out of GPUs, so the rest went to us-east.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: inference
  namespace: global
  creationTimestamp: "2026-11-03T09:30:00Z"
  labels:
    app: inference
    kubeadmiral.io/propagation-policy-name: fill-gpus
spec:
  replicas: 12
  selector: {matchLabels: {app: inference}}
  template:
    metadata:
      labels: {app: inference}
    spec:
      containers:
        - name: inference
          image: example.com/global/inference:3.2.0
          resources: {limits: {nvidia.com/gpu: 1}}
status: {replicas: 12, updatedReplicas: 12, readyReplicas: 12, availableReplicas: 12}
---
# eu-north joined later, and a cluster joining starts no run under this policy.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: edge-proxy
  namespace: global
  creationTimestamp: "2026-11-03T09:30:00Z"
  labels:
    app: edge-proxy
    kubeadmiral.io/cluster-propagation-policy-name: everywhere
spec:
  replicas: 2
  selector: {matchLabels: {app: edge-proxy}}
  template:
    metadata:
      labels: {app: edge-proxy}
    spec:
      containers:
        - name: edge-proxy
          image: example.com/global/edge-proxy:3.2.0
          resources: {requests: {cpu: 100m, memory: 128Mi}}
status: {replicas: 8, updatedReplicas: 8, readyReplicas: 6, availableReplicas: 6}
---
# Its policy says Divide, but KubeAdmiral divides only Deployments by default.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: ledger
  namespace: global
  creationTimestamp: "2026-11-03T09:30:00Z"
  labels:
    app: ledger
    kubeadmiral.io/propagation-policy-name: europe-only
spec:
  replicas: 3
  selector: {matchLabels: {app: ledger}}
  template:
    metadata:
      labels: {app: ledger}
    spec:
      containers:
        - name: ledger
          image: example.com/global/ledger:3.2.0
          resources: {requests: {cpu: "1", memory: 8Gi}}
status: {replicas: 6, updatedReplicas: 6, readyReplicas: 6, availableReplicas: 6}
