# The events of the last hour before the estate was saved.
apiVersion: v1
kind: Event
metadata:
  name: payments.c206ec41ad
  namespace: shop
  creationTimestamp: "2026-12-24T15:31:00Z"
involvedObject: {apiVersion: apps/v1, kind: Deployment, namespace: shop, name: payments}
type: Normal
reason: ScalingReplicaSet
message: Scaled up replica set payments-d749cc86d from 0 to 1
source: {component: deployment-controller}
count: 1
firstTimestamp: "2026-12-24T15:31:00Z"
lastTimestamp: "2026-12-24T15:31:00Z"
---
apiVersion: v1
kind: Event
metadata:
  name: payments-d749cc86d-sd9dl.4c87322e25
  namespace: shop
  creationTimestamp: "2026-12-24T15:31:00Z"
involvedObject: {apiVersion: v1, kind: Pod, namespace: shop, name: payments-d749cc86d-sd9dl}
type: Normal
reason: Started
message: Started container payments
source: {component: kubelet}
count: 15
firstTimestamp: "2026-12-24T15:31:00Z"
lastTimestamp: "2026-12-24T16:20:00Z"
---
apiVersion: v1
kind: Event
metadata:
  name: payments-d749cc86d-sd9dl.a4fa7f0eab
  namespace: shop
  creationTimestamp: "2026-12-24T15:31:00Z"
involvedObject: {apiVersion: v1, kind: Pod, namespace: shop, name: payments-d749cc86d-sd9dl}
type: Warning
reason: BackOff
message: Back-off restarting failed container payments
source: {component: kubelet}
count: 212
firstTimestamp: "2026-12-24T15:31:00Z"
lastTimestamp: "2026-12-24T16:20:00Z"
---
apiVersion: v1
kind: Event
metadata:
  name: train-embeddings.17dd02de92
  namespace: ml
  creationTimestamp: "2026-12-24T15:48:00Z"
involvedObject: {apiVersion: v1, kind: Pod, namespace: ml, name: train-embeddings}
type: Warning
reason: FailedScheduling
message: "0/8 nodes are available: 1 Insufficient nvidia.com/gpu, 1 node(s) were unschedulable, 2 node(s) had untolerated taint(s), 4 node(s) didn't match Pod's node affinity/selector."
source: {component: default-scheduler}
count: 7
firstTimestamp: "2026-12-24T15:48:00Z"
lastTimestamp: "2026-12-24T16:20:00Z"
---
apiVersion: v1
kind: Event
metadata:
  name: worker-b2.d8b239f3c7
  namespace: default
  creationTimestamp: "2026-12-24T16:02:00Z"
involvedObject: {apiVersion: v1, kind: Node, name: worker-b2}
type: Normal
reason: NodeNotSchedulable
message: "Node worker-b2 status is now: NodeNotSchedulable"
source: {component: kubelet}
count: 1
firstTimestamp: "2026-12-24T16:02:00Z"
lastTimestamp: "2026-12-24T16:02:00Z"
---
apiVersion: v1
kind: Event
metadata:
  name: worker-c2.8442d87208
  namespace: default
  creationTimestamp: "2026-12-24T16:20:00Z"
involvedObject: {apiVersion: v1, kind: Node, name: worker-c2}
type: Normal
reason: NodeNotReady
message: "Node worker-c2 status is now: NodeNotReady"
source: {component: kubelet}
count: 1
firstTimestamp: "2026-12-24T16:20:00Z"
lastTimestamp: "2026-12-24T16:20:00Z"
