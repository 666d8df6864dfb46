# Each disk can be attached only in its own zone.
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: zonal-ssd
  creationTimestamp: "2026-09-14T08:12:00Z"
provisioner: disk.example.com
reclaimPolicy: Retain
volumeBindingMode: WaitForFirstConsumer
---
apiVersion: v1
kind: PersistentVolume
metadata:
  name: ssd-a-01
  creationTimestamp: "2026-09-14T08:12:00Z"
spec:
  capacity: {storage: 200Gi}
  accessModes: [ReadWriteOnce]
  storageClassName: zonal-ssd
  persistentVolumeReclaimPolicy: Retain
  csi: {driver: disk.example.com, volumeHandle: ssd-a-01}
  claimRef: {namespace: data, name: data-postgres-0}
  nodeAffinity:
    required:
      nodeSelectorTerms: [{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [eu-west-a]}]}]
status:
  phase: Bound
---
apiVersion: v1
kind: PersistentVolume
metadata:
  name: ssd-c-01
  creationTimestamp: "2026-09-14T08:12:00Z"
spec:
  capacity: {storage: 200Gi}
  accessModes: [ReadWriteOnce]
  storageClassName: zonal-ssd
  persistentVolumeReclaimPolicy: Retain
  csi: {driver: disk.example.com, volumeHandle: ssd-c-01}
  claimRef: {namespace: data, name: data-postgres-1}
  nodeAffinity:
    required:
      nodeSelectorTerms: [{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [eu-west-c]}]}]
status:
  phase: Bound
