# Each replica is tied to its disk's zone, so it may push out pods that can run anywhere.
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: database
  creationTimestamp: "2026-09-14T08:12:00Z"
value: 1000
---
# A primary and a standby, never in one zone.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: postgres
  namespace: data
  uid: b394fb36-bb2d-420f-8f88-080b10a3d6b2
  creationTimestamp: "2026-09-14T08:12:00Z"
  labels: {app: postgres}
spec:
  replicas: 2
  serviceName: postgres
  selector: {matchLabels: {app: postgres}}
  template:
    metadata:
      labels: {app: postgres}
    spec:
      priorityClassName: database
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: topology.kubernetes.io/zone, labelSelector: {matchLabels: {app: postgres}}}
      containers:
        - name: postgres
          image: postgres:17.6
          ports: [{name: sql, containerPort: 5432}]
          resources: {requests: {cpu: 1500m, memory: 8Gi}, limits: {memory: 8Gi}}
          volumeMounts: [{name: data, mountPath: /var/lib/postgresql/data}]
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        storageClassName: zonal-ssd
        resources: {requests: {storage: 200Gi}}
status:
  replicas: 2
  readyReplicas: 2
  updatedReplicas: 2
  availableReplicas: 2
---
apiVersion: v1
kind: Service
metadata:
  name: postgres
  namespace: data
  creationTimestamp: "2026-09-14T08:12:00Z"
  labels: {app: postgres}
spec:
  type: ClusterIP
  clusterIP: None
  selector: {app: postgres}
  ports: [{name: sql, port: 5432, targetPort: sql}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: data-postgres-0
  namespace: data
  creationTimestamp: "2026-09-14T08:12:00Z"
  labels: {app: postgres}
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: zonal-ssd
  resources: {requests: {storage: 200Gi}}
  volumeName: ssd-a-01
status:
  phase: Bound
  accessModes: [ReadWriteOnce]
  capacity: {storage: 200Gi}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: data-postgres-1
  namespace: data
  creationTimestamp: "2026-09-14T08:12:00Z"
  labels: {app: postgres}
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: zonal-ssd
  resources: {requests: {storage: 200Gi}}
  volumeName: ssd-c-01
status:
  phase: Bound
  accessModes: [ReadWriteOnce]
  capacity: {storage: 200Gi}
