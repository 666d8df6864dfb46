# What applying the cluster `shares` made, and a claim on one of its volumes.
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: storage.shares
  creationTimestamp: "2026-10-02T09:30:00Z"
  labels: {quarterdeck.dev/storage-cluster: shares}
provisioner: quarterdeck.dev/storage
reclaimPolicy: Retain
---
apiVersion: storage.coreos.com/v1alpha1
kind: StorageNode
metadata:
  name: shares-worker-a1
  namespace: storage
  creationTimestamp: "2026-10-02T09:30:00Z"
  labels: {quarterdeck.dev/storage-cluster: shares}
spec:
  type: nfs
  image: registry.example.com/nfs-ganesha:6.5
  clusterRef: {name: shares}
  nodeName: worker-a1
  directories: [/exports/models]
  nfs: {size: 500Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shares-worker-a1
  namespace: storage
  creationTimestamp: "2026-10-02T09:30:00Z"
  labels: {quartermaster: shares-worker-a1}
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector: {matchLabels: {quartermaster: shares-worker-a1}}
  template:
    metadata:
      labels: {quartermaster: shares-worker-a1}
    spec:
      nodeName: worker-a1
      containers:
        - name: nfs
          image: registry.example.com/nfs-ganesha:6.5
          resources: {requests: {cpu: 100m, memory: 256Mi}}
          securityContext: {privileged: true}
          ports:
            - {name: nfs, containerPort: 2049}
            - {name: mountd, containerPort: 20048}
            - {name: rpcbind, containerPort: 111}
          volumeMounts:
            - {name: export-0, mountPath: /exports}
      volumes:
        - {name: export-0, hostPath: {path: /exports/models, type: DirectoryOrCreate}}
status: {replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1}
---
apiVersion: v1
kind: Service
metadata:
  name: shares-worker-a1
  namespace: storage
  creationTimestamp: "2026-10-02T09:30:00Z"
  labels: {quartermaster: shares-worker-a1}
spec:
  type: ClusterIP
  clusterIP: 10.96.40.11
  selector: {quartermaster: shares-worker-a1}
  ports: [{name: nfs, port: 2049}, {name: mountd, port: 20048}, {name: rpcbind, port: 111}]
---
apiVersion: v1
kind: PersistentVolume
metadata:
  name: storage.shares-worker-a1
  creationTimestamp: "2026-10-02T09:30:00Z"
  labels: {quartermaster: shares-worker-a1}
spec:
  capacity: {storage: 500Gi}
  accessModes: [ReadWriteMany]
  persistentVolumeReclaimPolicy: Retain
  nfs: {server: 10.96.40.11, path: /exports}
  claimRef: {namespace: ml, name: models}
status:
  phase: Bound
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: models
  namespace: ml
  creationTimestamp: "2026-10-02T09:30:00Z"
spec:
  accessModes: [ReadWriteMany]
  storageClassName: ""
  volumeName: storage.shares-worker-a1
  resources: {requests: {storage: 500Gi}}
status:
  phase: Bound
  accessModes: [ReadWriteMany]
  capacity: {storage: 500Gi}
---
apiVersion: storage.coreos.com/v1alpha1
kind: StorageNode
metadata:
  name: shares-worker-c1
  namespace: storage
  creationTimestamp: "2026-10-02T09:30:00Z"
  labels: {quarterdeck.dev/storage-cluster: shares}
spec:
  type: nfs
  image: registry.example.com/nfs-ganesha:6.5
  clusterRef: {name: shares}
  nodeName: worker-c1
  directories: [/exports/archive]
  nfs: {size: 2Ti}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shares-worker-c1
  namespace: storage
  creationTimestamp: "2026-10-02T09:30:00Z"
  labels: {quartermaster: shares-worker-c1}
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector: {matchLabels: {quartermaster: shares-worker-c1}}
  template:
    metadata:
      labels: {quartermaster: shares-worker-c1}
    spec:
      nodeName: worker-c1
      containers:
        - name: nfs
          image: registry.example.com/nfs-ganesha:6.5
          resources: {requests: {cpu: 100m, memory: 256Mi}}
          securityContext: {privileged: true}
          ports:
            - {name: nfs, containerPort: 2049}
            - {name: mountd, containerPort: 20048}
            - {name: rpcbind, containerPort: 111}
          volumeMounts:
            - {name: export-0, mountPath: /exports}
      volumes:
        - {name: export-0, hostPath: {path: /exports/archive, type: DirectoryOrCreate}}
status: {replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1}
---
apiVersion: v1
kind: Service
metadata:
  name: shares-worker-c1
  namespace: storage
  creationTimestamp: "2026-10-02T09:30:00Z"
  labels: {quartermaster: shares-worker-c1}
spec:
  type: ClusterIP
  clusterIP: 10.96.40.12
  selector: {quartermaster: shares-worker-c1}
  ports: [{name: nfs, port: 2049}, {name: mountd, port: 20048}, {name: rpcbind, port: 111}]
---
apiVersion: v1
kind: PersistentVolume
metadata:
  name: storage.shares-worker-c1
  creationTimestamp: "2026-10-02T09:30:00Z"
  labels: {quartermaster: shares-worker-c1}
spec:
  capacity: {storage: 2Ti}
  accessModes: [ReadWriteMany]
  persistentVolumeReclaimPolicy: Retain
  nfs: {server: 10.96.40.12, path: /exports}
status:
  phase: Available
