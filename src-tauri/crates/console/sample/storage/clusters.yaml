# Two NFS shares, and GlusterFS over three zones. Storage pods are privileged, so they have a namespace of their own.
apiVersion: v1
kind: Namespace
metadata:
  name: storage
  creationTimestamp: "2026-10-02T09:30:00Z"
  labels: {kubernetes.io/metadata.name: storage, pod-security.kubernetes.io/enforce: privileged}
status:
  phase: Active
---
apiVersion: storage.coreos.com/v1alpha1
kind: StorageCluster
metadata:
  name: shares
  namespace: storage
  creationTimestamp: "2026-10-02T09:30:00Z"
spec:
  type: nfs
  image: registry.example.com/nfs-ganesha:6.5
  storageNodes:
    - nodeName: worker-a1
      directories: [/exports/models]
      nfs: {size: 500Gi}
    - nodeName: worker-c1
      directories: [/exports/archive]
      nfs: {size: 2Ti}
---
apiVersion: storage.coreos.com/v1alpha1
kind: StorageCluster
metadata:
  name: bricks
  namespace: storage
  creationTimestamp: "2026-10-02T09:30:00Z"
spec:
  type: glusterfs
  storageNodes:
    - nodeName: worker-a2
      storageNetwork: {ips: [10.0.1.12]}
      devices: [/dev/nvme1n1, /dev/nvme2n1]
      glusterfs: {zone: 1}
    - nodeName: worker-b1
      storageNetwork: {ips: [10.0.2.13]}
      devices: [/dev/nvme1n1, /dev/nvme2n1]
      glusterfs: {zone: 2}
    - nodeName: worker-c2
      storageNetwork: {ips: [10.0.3.16]}
      devices: [/dev/nvme1n1, /dev/nvme2n1]
      glusterfs: {zone: 3}
