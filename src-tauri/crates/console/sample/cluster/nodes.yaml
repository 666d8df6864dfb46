# Three zones. worker-b2 is cordoned for maintenance and worker-c2 is not ready.
apiVersion: v1
kind: Node
metadata:
  name: control-a1
  creationTimestamp: "2026-09-14T08:12:00Z"
  labels:
    kubernetes.io/hostname: control-a1
    kubernetes.io/os: linux
    kubernetes.io/arch: amd64
    node-role.kubernetes.io/control-plane: ""
    node.kubernetes.io/instance-type: standard-2x8
    topology.kubernetes.io/region: eu-west
    topology.kubernetes.io/zone: eu-west-a
spec:
  podCIDR: "10.244.0.0/24"
  taints: [{key: node-role.kubernetes.io/control-plane, effect: NoSchedule}]
status:
  capacity: {cpu: "2", memory: 8Gi, ephemeral-storage: 100Gi, pods: "110"}
  allocatable: {cpu: 1800m, memory: 7Gi, ephemeral-storage: 90Gi, pods: "110"}
  addresses: [{type: InternalIP, address: 10.0.1.10}]
  conditions:
    - {type: MemoryPressure, status: "False", reason: KubeletHasSufficientMemory}
    - {type: DiskPressure, status: "False", reason: KubeletHasNoDiskPressure}
    - {type: Ready, status: "True", reason: KubeletReady, lastTransitionTime: "2026-09-14T08:12:00Z"}
  nodeInfo:
    kubeletVersion: v1.34.3
    containerRuntimeVersion: "containerd://2.1.4"
    osImage: Debian GNU/Linux 13
    operatingSystem: linux
    architecture: amd64
---
apiVersion: v1
kind: Node
metadata:
  name: worker-a1
  creationTimestamp: "2026-09-14T08:12:00Z"
  labels:
    kubernetes.io/hostname: worker-a1
    kubernetes.io/os: linux
    kubernetes.io/arch: amd64
    node-role.kubernetes.io/worker: ""
    node.kubernetes.io/instance-type: standard-4x16
    topology.kubernetes.io/region: eu-west
    topology.kubernetes.io/zone: eu-west-a
spec:
  podCIDR: "10.244.1.0/24"
status:
  capacity: {cpu: "4", memory: 16Gi, ephemeral-storage: 100Gi, pods: "110"}
  allocatable: {cpu: 3800m, memory: 15Gi, ephemeral-storage: 90Gi, pods: "110"}
  addresses: [{type: InternalIP, address: 10.0.1.11}]
  conditions:
    - {type: MemoryPressure, status: "False", reason: KubeletHasSufficientMemory}
    - {type: DiskPressure, status: "False", reason: KubeletHasNoDiskPressure}
    - {type: Ready, status: "True", reason: KubeletReady, lastTransitionTime: "2026-09-14T08:12:00Z"}
  nodeInfo:
    kubeletVersion: v1.34.3
    containerRuntimeVersion: "containerd://2.1.4"
    osImage: Debian GNU/Linux 13
    operatingSystem: linux
    architecture: amd64
---
apiVersion: v1
kind: Node
metadata:
  name: worker-a2
  creationTimestamp: "2026-09-14T08:12:00Z"
  labels:
    kubernetes.io/hostname: worker-a2
    kubernetes.io/os: linux
    kubernetes.io/arch: amd64
    node-role.kubernetes.io/worker: ""
    node.kubernetes.io/instance-type: standard-4x16
    topology.kubernetes.io/region: eu-west
    topology.kubernetes.io/zone: eu-west-a
spec:
  podCIDR: "10.244.2.0/24"
status:
  capacity: {cpu: "4", memory: 16Gi, ephemeral-storage: 100Gi, pods: "110"}
  allocatable: {cpu: 3800m, memory: 15Gi, ephemeral-storage: 90Gi, pods: "110"}
  addresses: [{type: InternalIP, address: 10.0.1.12}]
  conditions:
    - {type: MemoryPressure, status: "False", reason: KubeletHasSufficientMemory}
    - {type: DiskPressure, status: "False", reason: KubeletHasNoDiskPressure}
    - {type: Ready, status: "True", reason: KubeletReady, lastTransitionTime: "2026-09-14T08:12:00Z"}
  nodeInfo:
    kubeletVersion: v1.34.3
    containerRuntimeVersion: "containerd://2.1.4"
    osImage: Debian GNU/Linux 13
    operatingSystem: linux
    architecture: amd64
---
apiVersion: v1
kind: Node
metadata:
  name: worker-b1
  creationTimestamp: "2026-09-14T08:12:00Z"
  labels:
    kubernetes.io/hostname: worker-b1
    kubernetes.io/os: linux
    kubernetes.io/arch: amd64
    node-role.kubernetes.io/worker: ""
    node.kubernetes.io/instance-type: standard-4x16
    topology.kubernetes.io/region: eu-west
    topology.kubernetes.io/zone: eu-west-b
spec:
  podCIDR: "10.244.3.0/24"
status:
  capacity: {cpu: "4", memory: 16Gi, ephemeral-storage: 100Gi, pods: "110"}
  allocatable: {cpu: 3800m, memory: 15Gi, ephemeral-storage: 90Gi, pods: "110"}
  addresses: [{type: InternalIP, address: 10.0.2.13}]
  conditions:
    - {type: MemoryPressure, status: "False", reason: KubeletHasSufficientMemory}
    - {type: DiskPressure, status: "False", reason: KubeletHasNoDiskPressure}
    - {type: Ready, status: "True", reason: KubeletReady, lastTransitionTime: "2026-09-14T08:12:00Z"}
  nodeInfo:
    kubeletVersion: v1.34.3
    containerRuntimeVersion: "containerd://2.1.4"
    osImage: Debian GNU/Linux 13
    operatingSystem: linux
    architecture: amd64
---
apiVersion: v1
kind: Node
metadata:
  name: worker-b2
  creationTimestamp: "2026-09-14T08:12:00Z"
  labels:
    kubernetes.io/hostname: worker-b2
    kubernetes.io/os: linux
    kubernetes.io/arch: amd64
    node-role.kubernetes.io/worker: ""
    node.kubernetes.io/instance-type: standard-4x16
    topology.kubernetes.io/region: eu-west
    topology.kubernetes.io/zone: eu-west-b
spec:
  podCIDR: "10.244.4.0/24"
  unschedulable: true
  taints: [{key: node.kubernetes.io/unschedulable, effect: NoSchedule}]
status:
  capacity: {cpu: "4", memory: 16Gi, ephemeral-storage: 100Gi, pods: "110"}
  allocatable: {cpu: 3800m, memory: 15Gi, ephemeral-storage: 90Gi, pods: "110"}
  addresses: [{type: InternalIP, address: 10.0.2.14}]
  conditions:
    - {type: MemoryPressure, status: "False", reason: KubeletHasSufficientMemory}
    - {type: DiskPressure, status: "False", reason: KubeletHasNoDiskPressure}
    - {type: Ready, status: "True", reason: KubeletReady, lastTransitionTime: "2026-09-14T08:12:00Z"}
  nodeInfo:
    kubeletVersion: v1.34.3
    containerRuntimeVersion: "containerd://2.1.4"
    osImage: Debian GNU/Linux 13
    operatingSystem: linux
    architecture: amd64
---
apiVersion: v1
kind: Node
metadata:
  name: worker-c1
  creationTimestamp: "2026-09-14T08:12:00Z"
  labels:
    kubernetes.io/hostname: worker-c1
    kubernetes.io/os: linux
    kubernetes.io/arch: amd64
    node-role.kubernetes.io/worker: ""
    node.kubernetes.io/instance-type: standard-4x16
    topology.kubernetes.io/region: eu-west
    topology.kubernetes.io/zone: eu-west-c
spec:
  podCIDR: "10.244.5.0/24"
status:
  capacity: {cpu: "4", memory: 16Gi, ephemeral-storage: 100Gi, pods: "110"}
  allocatable: {cpu: 3800m, memory: 15Gi, ephemeral-storage: 90Gi, pods: "110"}
  addresses: [{type: InternalIP, address: 10.0.3.15}]
  conditions:
    - {type: MemoryPressure, status: "False", reason: KubeletHasSufficientMemory}
    - {type: DiskPressure, status: "False", reason: KubeletHasNoDiskPressure}
    - {type: Ready, status: "True", reason: KubeletReady, lastTransitionTime: "2026-09-14T08:12:00Z"}
  nodeInfo:
    kubeletVersion: v1.34.3
    containerRuntimeVersion: "containerd://2.1.4"
    osImage: Debian GNU/Linux 13
    operatingSystem: linux
    architecture: amd64
---
apiVersion: v1
kind: Node
metadata:
  name: worker-c2
  creationTimestamp: "2026-09-14T08:12:00Z"
  labels:
    kubernetes.io/hostname: worker-c2
    kubernetes.io/os: linux
    kubernetes.io/arch: amd64
    node-role.kubernetes.io/worker: ""
    node.kubernetes.io/instance-type: standard-4x16
    topology.kubernetes.io/region: eu-west
    topology.kubernetes.io/zone: eu-west-c
spec:
  podCIDR: "10.244.6.0/24"
  taints:
    - {key: node.kubernetes.io/not-ready, effect: NoSchedule}
    - {key: node.kubernetes.io/not-ready, effect: NoExecute}
status:
  capacity: {cpu: "4", memory: 16Gi, ephemeral-storage: 100Gi, pods: "110"}
  allocatable: {cpu: 3800m, memory: 15Gi, ephemeral-storage: 90Gi, pods: "110"}
  addresses: [{type: InternalIP, address: 10.0.3.16}]
  conditions:
    - {type: MemoryPressure, status: "False", reason: KubeletHasSufficientMemory}
    - {type: DiskPressure, status: "False", reason: KubeletHasNoDiskPressure}
    - type: Ready
      status: "False"
      reason: KubeletNotReady
      message: container runtime is down
      lastTransitionTime: "2026-12-24T16:20:00Z"
  nodeInfo:
    kubeletVersion: v1.34.3
    containerRuntimeVersion: "containerd://2.1.4"
    osImage: Debian GNU/Linux 13
    operatingSystem: linux
    architecture: amd64
---
apiVersion: v1
kind: Node
metadata:
  name: gpu-b1
  creationTimestamp: "2026-09-14T08:12:00Z"
  labels:
    kubernetes.io/hostname: gpu-b1
    kubernetes.io/os: linux
    kubernetes.io/arch: amd64
    node-role.kubernetes.io/worker: ""
    node.kubernetes.io/instance-type: gpu-16x64
    topology.kubernetes.io/region: eu-west
    topology.kubernetes.io/zone: eu-west-b
spec:
  podCIDR: "10.244.7.0/24"
  taints: [{key: nvidia.com/gpu, value: present, effect: NoSchedule}]
status:
  capacity: {cpu: "16", memory: 64Gi, ephemeral-storage: 100Gi, pods: "110", nvidia.com/gpu: "2"}
  allocatable: {cpu: 15800m, memory: 63Gi, ephemeral-storage: 90Gi, pods: "110", nvidia.com/gpu: "2"}
  addresses: [{type: InternalIP, address: 10.0.2.17}]
  conditions:
    - {type: MemoryPressure, status: "False", reason: KubeletHasSufficientMemory}
    - {type: DiskPressure, status: "False", reason: KubeletHasNoDiskPressure}
    - {type: Ready, status: "True", reason: KubeletReady, lastTransitionTime: "2026-09-14T08:12:00Z"}
  nodeInfo:
    kubeletVersion: v1.34.3
    containerRuntimeVersion: "containerd://2.1.4"
    osImage: Debian GNU/Linux 13
    operatingSystem: linux
    architecture: amd64
