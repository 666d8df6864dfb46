# What KubeAdmiral has recorded. No controller runs in a folder, so edits elsewhere leave these as they are.
apiVersion: core.kubeadmiral.io/v1alpha1
kind: FederatedObject
metadata:
  name: api-deployments.apps
  namespace: global
  creationTimestamp: "2026-11-03T09:30:00Z"
  labels:
    kubeadmiral.io/propagation-policy-name: by-traffic
    kubeadmiral.io/override-policy-name: eu-mirror
spec:
  template:
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: api, namespace: global}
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
  placements:
    - controller: kubeadmiral.io/global-scheduler
      placement: [{cluster: eu-north}, {cluster: eu-west}, {cluster: us-east}]
  overrides:
    - controller: kubeadmiral.io/global-scheduler
      clusters:
        - {cluster: eu-north, patches: [{op: replace, path: /spec/replicas, value: 4}]}
        - {cluster: eu-west, patches: [{op: replace, path: /spec/replicas, value: 8}]}
        - {cluster: us-east, patches: [{op: replace, path: /spec/replicas, value: 8}]}
    - controller: kubeadmiral.io/overridepolicy-controller
      clusters:
        - cluster: eu-north
          patches: [{op: replace, path: /spec/template/spec/containers/0/image, value: "eu.example.com/global/api:3.2.0"}]
        - cluster: eu-west
          patches: [{op: replace, path: /spec/template/spec/containers/0/image, value: "eu.example.com/global/api:3.2.0"}]
status:
  syncedGeneration: 1
  conditions: [{type: Propagated, status: "True"}]
  clusters:
    - {cluster: eu-north, status: OK}
    - {cluster: eu-west, status: OK}
    - {cluster: us-east, status: OK}
---
apiVersion: core.kubeadmiral.io/v1alpha1
kind: CollectedStatus
metadata:
  name: api-deployments.apps
  namespace: global
  creationTimestamp: "2026-11-03T09:30:00Z"
lastUpdateTime: "2026-11-03T09:30:00Z"
clusters:
  - {cluster: eu-north, collectedFields: {spec: {replicas: 4}, status: {replicas: 4, updatedReplicas: 4, readyReplicas: 4}}}
  - {cluster: eu-west, collectedFields: {spec: {replicas: 8}, status: {replicas: 8, updatedReplicas: 8, readyReplicas: 8}}}
  - {cluster: us-east, collectedFields: {spec: {replicas: 8}, status: {replicas: 8, updatedReplicas: 8, readyReplicas: 8}}}
---
apiVersion: core.kubeadmiral.io/v1alpha1
kind: FederatedObject
metadata:
  name: sessions-deployments.apps
  namespace: global
  creationTimestamp: "2026-11-03T09:30:00Z"
  labels:
    kubeadmiral.io/propagation-policy-name: by-traffic
spec:
  template:
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: sessions, namespace: global}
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
  placements:
    - controller: kubeadmiral.io/global-scheduler
      placement: [{cluster: eu-north}, {cluster: eu-west}, {cluster: us-east}]
  overrides:
    - controller: kubeadmiral.io/global-scheduler
      clusters:
        - {cluster: eu-north, patches: [{op: replace, path: /spec/replicas, value: 1}]}
        - {cluster: eu-west, patches: [{op: replace, path: /spec/replicas, value: 4}]}
        - {cluster: us-east, patches: [{op: replace, path: /spec/replicas, value: 4}]}
status:
  syncedGeneration: 1
  conditions: [{type: Propagated, status: "True"}]
  clusters:
    - {cluster: eu-north, status: OK}
    - {cluster: eu-west, status: OK}
    - {cluster: us-east, status: OK}
---
apiVersion: core.kubeadmiral.io/v1alpha1
kind: CollectedStatus
metadata:
  name: sessions-deployments.apps
  namespace: global
  creationTimestamp: "2026-11-03T09:30:00Z"
lastUpdateTime: "2026-11-03T09:30:00Z"
clusters:
  - {cluster: eu-north, collectedFields: {spec: {replicas: 1}, status: {replicas: 1, updatedReplicas: 1, readyReplicas: 1}}}
  - {cluster: eu-west, collectedFields: {spec: {replicas: 4}, status: {replicas: 4, updatedReplicas: 4, readyReplicas: 4}}}
  - {cluster: us-east, collectedFields: {spec: {replicas: 4}, status: {replicas: 4, updatedReplicas: 4, readyReplicas: 4}}}
---
apiVersion: core.kubeadmiral.io/v1alpha1
kind: FederatedObject
metadata:
  name: search-deployments.apps
  namespace: global
  creationTimestamp: "2026-11-03T09:30:00Z"
  labels:
    kubeadmiral.io/propagation-policy-name: by-capacity
spec:
  template:
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: search, namespace: global}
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
  placements:
    - controller: kubeadmiral.io/global-scheduler
      placement: [{cluster: eu-west}, {cluster: us-east}, {cluster: us-west}]
  overrides:
    - controller: kubeadmiral.io/global-scheduler
      clusters:
        - {cluster: eu-west, patches: [{op: replace, path: /spec/replicas, value: 4}]}
        - {cluster: us-east, patches: [{op: replace, path: /spec/replicas, value: 6}]}
        - {cluster: us-west, patches: [{op: replace, path: /spec/replicas, value: 2}]}
status:
  syncedGeneration: 1
  conditions: [{type: Propagated, status: "True"}]
  clusters:
    - {cluster: eu-west, status: OK}
    - {cluster: us-east, status: OK}
    - {cluster: us-west, status: OK}
---
apiVersion: core.kubeadmiral.io/v1alpha1
kind: CollectedStatus
metadata:
  name: search-deployments.apps
  namespace: global
  creationTimestamp: "2026-11-03T09:30:00Z"
lastUpdateTime: "2026-11-03T09:30:00Z"
clusters:
  - {cluster: eu-west, collectedFields: {spec: {replicas: 4}, status: {replicas: 4, updatedReplicas: 4, readyReplicas: 4}}}
  - {cluster: us-east, collectedFields: {spec: {replicas: 6}, status: {replicas: 6, updatedReplicas: 6, readyReplicas: 6}}}
  - {cluster: us-west, collectedFields: {spec: {replicas: 2}, status: {replicas: 2, updatedReplicas: 2, readyReplicas: 1}}}
---
apiVersion: core.kubeadmiral.io/v1alpha1
kind: FederatedObject
metadata:
  name: inference-deployments.apps
  namespace: global
  creationTimestamp: "2026-11-03T09:30:00Z"
  labels:
    kubeadmiral.io/propagation-policy-name: fill-gpus
  annotations:
    kubeadmiral.io/auto-migration-info: '{"estimatedCapacity":{"eu-north":8},"scheduledReplicas":{"eu-north":8,"us-east":4}}'
spec:
  template:
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: inference, namespace: global}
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
  placements:
    - controller: kubeadmiral.io/global-scheduler
      placement: [{cluster: eu-north}, {cluster: us-east}]
  overrides:
    - controller: kubeadmiral.io/global-scheduler
      clusters:
        - {cluster: eu-north, patches: [{op: replace, path: /spec/replicas, value: 8}]}
        - {cluster: us-east, patches: [{op: replace, path: /spec/replicas, value: 4}]}
status:
  syncedGeneration: 1
  conditions: [{type: Propagated, status: "True"}]
  clusters:
    - {cluster: eu-north, status: OK}
    - {cluster: us-east, status: OK}
---
apiVersion: core.kubeadmiral.io/v1alpha1
kind: CollectedStatus
metadata:
  name: inference-deployments.apps
  namespace: global
  creationTimestamp: "2026-11-03T09:30:00Z"
lastUpdateTime: "2026-11-03T09:30:00Z"
clusters:
  - {cluster: eu-north, collectedFields: {spec: {replicas: 8}, status: {replicas: 8, updatedReplicas: 8, readyReplicas: 8}}}
  - {cluster: us-east, collectedFields: {spec: {replicas: 4}, status: {replicas: 4, updatedReplicas: 4, readyReplicas: 4}}}
---
apiVersion: core.kubeadmiral.io/v1alpha1
kind: FederatedObject
metadata:
  name: edge-proxy-deployments.apps
  namespace: global
  creationTimestamp: "2026-11-03T09:30:00Z"
  labels:
    kubeadmiral.io/cluster-propagation-policy-name: everywhere
spec:
  template:
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: edge-proxy, namespace: global}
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
  placements:
    - controller: kubeadmiral.io/global-scheduler
      placement: [{cluster: ap-south}, {cluster: eu-west}, {cluster: us-east}, {cluster: us-west}]
status:
  syncedGeneration: 1
  conditions: [{type: Propagated, status: "False", reason: CheckClusters}]
  clusters:
    - {cluster: ap-south, status: ClusterNotReady}
    - {cluster: eu-west, status: OK}
    - {cluster: us-east, status: OK}
    - {cluster: us-west, status: OK}
---
apiVersion: core.kubeadmiral.io/v1alpha1
kind: CollectedStatus
metadata:
  name: edge-proxy-deployments.apps
  namespace: global
  creationTimestamp: "2026-11-03T09:30:00Z"
lastUpdateTime: "2026-11-03T09:30:00Z"
clusters:
  - {cluster: ap-south, collectedFields: {spec: {replicas: 2}, status: {replicas: 2, updatedReplicas: 2, readyReplicas: 2}}}
  - {cluster: eu-west, collectedFields: {spec: {replicas: 2}, status: {replicas: 2, updatedReplicas: 2, readyReplicas: 2}}}
  - {cluster: us-east, collectedFields: {spec: {replicas: 2}, status: {replicas: 2, updatedReplicas: 2, readyReplicas: 2}}}
  - {cluster: us-west, collectedFields: {spec: {replicas: 2}, status: {replicas: 2, updatedReplicas: 2, readyReplicas: 2}}}
---
apiVersion: core.kubeadmiral.io/v1alpha1
kind: FederatedObject
metadata:
  name: ledger-statefulsets.apps
  namespace: global
  creationTimestamp: "2026-11-03T09:30:00Z"
  labels:
    kubeadmiral.io/propagation-policy-name: europe-only
spec:
  template:
    apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: ledger, namespace: global}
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
  placements:
    - controller: kubeadmiral.io/global-scheduler
      placement: [{cluster: eu-north}, {cluster: eu-west}]
status:
  syncedGeneration: 1
  conditions: [{type: Propagated, status: "True"}]
  clusters:
    - {cluster: eu-north, status: OK}
    - {cluster: eu-west, status: OK}
---
apiVersion: core.kubeadmiral.io/v1alpha1
kind: CollectedStatus
metadata:
  name: ledger-statefulsets.apps
  namespace: global
  creationTimestamp: "2026-11-03T09:30:00Z"
lastUpdateTime: "2026-11-03T09:30:00Z"
clusters:
  - {cluster: eu-north, collectedFields: {spec: {replicas: 3}, status: {replicas: 3, updatedReplicas: 3, readyReplicas: 3}}}
  - {cluster: eu-west, collectedFields: {spec: {replicas: 3}, status: {replicas: 3, updatedReplicas: 3, readyReplicas: 3}}}
