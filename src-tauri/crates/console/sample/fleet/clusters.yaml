# The member clusters of a KubeAdmiral fleet.
apiVersion: core.kubeadmiral.io/v1alpha1
kind: FederatedCluster
metadata:
  name: eu-west
  creationTimestamp: "2026-11-03T09:30:00Z"
  labels: {region: eu, tier: core}
spec:
  apiEndpoint: https://eu-west.fleet.example.com:6443
  secretRef: {name: eu-west}
  useServiceAccount: true
status:
  conditions:
    - type: Joined
      status: "True"
      reason: ClusterJoined
      message: The cluster has joined the fleet
      lastProbeTime: "2026-11-03T09:30:00Z"
      lastTransitionTime: "2026-11-03T09:30:00Z"
    - type: Ready
      status: "True"
      reason: ClusterReady
      message: The API server answers
      lastProbeTime: "2026-11-03T09:30:00Z"
      lastTransitionTime: "2026-11-03T09:30:00Z"
  resources:
    schedulableNodes: 40
    allocatable: {cpu: "640", memory: 2560Gi}
    available: {cpu: "212", memory: 900Gi}
  apiResourceTypes:
    - {group: apps, version: v1, kind: Deployment, pluralName: deployments, scope: Namespaced}
    - {group: apps, version: v1, kind: StatefulSet, pluralName: statefulsets, scope: Namespaced}
---
apiVersion: core.kubeadmiral.io/v1alpha1
kind: FederatedCluster
metadata:
  name: eu-north
  creationTimestamp: "2026-11-03T09:30:00Z"
  labels: {region: eu, tier: core, accelerator: gpu}
spec:
  apiEndpoint: https://eu-north.fleet.example.com:6443
  secretRef: {name: eu-north}
  useServiceAccount: true
status:
  conditions:
    - type: Joined
      status: "True"
      reason: ClusterJoined
      message: The cluster has joined the fleet
      lastProbeTime: "2026-11-03T09:30:00Z"
      lastTransitionTime: "2026-11-03T09:30:00Z"
    - type: Ready
      status: "True"
      reason: ClusterReady
      message: The API server answers
      lastProbeTime: "2026-11-03T09:30:00Z"
      lastTransitionTime: "2026-11-03T09:30:00Z"
  resources:
    schedulableNodes: 24
    allocatable: {cpu: "384", memory: 1536Gi, nvidia.com/gpu: "8"}
    available: {cpu: "260", memory: 1100Gi, nvidia.com/gpu: "0"}
  apiResourceTypes:
    - {group: apps, version: v1, kind: Deployment, pluralName: deployments, scope: Namespaced}
    - {group: apps, version: v1, kind: StatefulSet, pluralName: statefulsets, scope: Namespaced}
---
apiVersion: core.kubeadmiral.io/v1alpha1
kind: FederatedCluster
metadata:
  name: us-east
  creationTimestamp: "2026-11-03T09:30:00Z"
  labels: {region: us, tier: core, accelerator: gpu}
spec:
  apiEndpoint: https://us-east.fleet.example.com:6443
  secretRef: {name: us-east}
  useServiceAccount: true
status:
  conditions:
    - type: Joined
      status: "True"
      reason: ClusterJoined
      message: The cluster has joined the fleet
      lastProbeTime: "2026-11-03T09:30:00Z"
      lastTransitionTime: "2026-11-03T09:30:00Z"
    - type: Ready
      status: "True"
      reason: ClusterReady
      message: The API server answers
      lastProbeTime: "2026-11-03T09:30:00Z"
      lastTransitionTime: "2026-11-03T09:30:00Z"
  resources:
    schedulableNodes: 56
    allocatable: {cpu: "896", memory: 3584Gi, nvidia.com/gpu: "32"}
    available: {cpu: "310", memory: 1200Gi, nvidia.com/gpu: "18"}
  apiResourceTypes:
    - {group: apps, version: v1, kind: Deployment, pluralName: deployments, scope: Namespaced}
    - {group: apps, version: v1, kind: StatefulSet, pluralName: statefulsets, scope: Namespaced}
---
apiVersion: core.kubeadmiral.io/v1alpha1
kind: FederatedCluster
metadata:
  name: us-west
  creationTimestamp: "2026-11-03T09:30:00Z"
  labels: {region: us, tier: core}
spec:
  apiEndpoint: https://us-west.fleet.example.com:6443
  secretRef: {name: us-west}
  useServiceAccount: true
  taints: [{key: maintenance, value: upgrade, effect: NoSchedule}]
status:
  conditions:
    - type: Joined
      status: "True"
      reason: ClusterJoined
      message: The cluster has joined the fleet
      lastProbeTime: "2026-11-03T09:30:00Z"
      lastTransitionTime: "2026-11-03T09:30:00Z"
    - type: Ready
      status: "True"
      reason: ClusterReady
      message: The API server answers
      lastProbeTime: "2026-11-03T09:30:00Z"
      lastTransitionTime: "2026-11-03T09:30:00Z"
  resources:
    schedulableNodes: 20
    allocatable: {cpu: "320", memory: 1280Gi}
    available: {cpu: "41", memory: 190Gi}
  apiResourceTypes:
    - {group: apps, version: v1, kind: Deployment, pluralName: deployments, scope: Namespaced}
    - {group: apps, version: v1, kind: StatefulSet, pluralName: statefulsets, scope: Namespaced}
---
apiVersion: core.kubeadmiral.io/v1alpha1
kind: FederatedCluster
metadata:
  name: ap-south
  creationTimestamp: "2026-11-03T09:30:00Z"
  labels: {region: ap, tier: edge}
spec:
  apiEndpoint: https://ap-south.fleet.example.com:6443
  secretRef: {name: ap-south}
  useServiceAccount: true
status:
  conditions:
    - type: Joined
      status: "True"
      reason: ClusterJoined
      message: The cluster has joined the fleet
      lastProbeTime: "2026-11-03T09:30:00Z"
      lastTransitionTime: "2026-11-03T09:30:00Z"
    - type: Ready
      status: "False"
      reason: ClusterNotReachable
      message: The API server did not answer its health check
      lastProbeTime: "2026-11-03T09:30:00Z"
      lastTransitionTime: "2026-11-03T09:30:00Z"
  resources:
    schedulableNodes: 8
    allocatable: {cpu: "64", memory: 256Gi}
    available: {cpu: "38", memory: 150Gi}
  apiResourceTypes:
    - {group: apps, version: v1, kind: Deployment, pluralName: deployments, scope: Namespaced}
    - {group: apps, version: v1, kind: StatefulSet, pluralName: statefulsets, scope: Namespaced}
---
apiVersion: core.kubeadmiral.io/v1alpha1
kind: FederatedCluster
metadata:
  name: sa-east
  creationTimestamp: "2026-11-03T09:30:00Z"
  labels: {region: sa, tier: edge}
spec:
  apiEndpoint: https://sa-east.fleet.example.com:6443
  secretRef: {name: sa-east}
  useServiceAccount: true
status:
  conditions:
    - type: Joined
      status: "False"
      reason: TokenNotObtained
      message: Waiting for the member's service account token
      lastProbeTime: "2026-11-03T09:30:00Z"
      lastTransitionTime: "2026-11-03T09:30:00Z"
