# What the controllers made of the files beside this one.
apiVersion: v1
kind: Pod
metadata:
  name: postgres-0
  namespace: data
  creationTimestamp: "2026-09-14T08:12:00Z"
  labels: {app: postgres}
  ownerReferences:
    - apiVersion: apps/v1
      kind: StatefulSet
      name: postgres
      uid: b394fb36-bb2d-420f-8f88-080b10a3d6b2
      controller: true
spec:
  nodeName: worker-a2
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
  volumes: [{name: data, persistentVolumeClaim: {claimName: data-postgres-0}}]
status:
  phase: Running
  podIP: 10.244.2.228
  qosClass: Burstable
  conditions:
    - {type: PodScheduled, status: "True"}
    - {type: Ready, status: "True", lastTransitionTime: "2026-09-14T08:12:00Z"}
  containerStatuses:
    - name: postgres
      image: postgres:17.6
      ready: true
      restartCount: 0
      state: {running: {startedAt: "2026-09-14T08:12:00Z"}}
---
apiVersion: v1
kind: Pod
metadata:
  name: postgres-1
  namespace: data
  creationTimestamp: "2026-09-14T08:12:00Z"
  labels: {app: postgres}
  ownerReferences:
    - apiVersion: apps/v1
      kind: StatefulSet
      name: postgres
      uid: b394fb36-bb2d-420f-8f88-080b10a3d6b2
      controller: true
spec:
  nodeName: worker-c1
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
  volumes: [{name: data, persistentVolumeClaim: {claimName: data-postgres-1}}]
status:
  phase: Running
  podIP: 10.244.5.37
  qosClass: Burstable
  conditions:
    - {type: PodScheduled, status: "True"}
    - {type: Ready, status: "True", lastTransitionTime: "2026-09-14T08:12:00Z"}
  containerStatuses:
    - name: postgres
      image: postgres:17.6
      ready: true
      restartCount: 0
      state: {running: {startedAt: "2026-09-14T08:12:00Z"}}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: cache-f465b75d9
  namespace: data
  uid: 37dc76fb-0f17-4300-be62-aa0a1df9fd78
  creationTimestamp: "2026-12-03T10:41:00Z"
  labels: {app: cache, pod-template-hash: f465b75d9}
  annotations: {deployment.kubernetes.io/revision: "1"}
  ownerReferences:
    - {apiVersion: apps/v1, kind: Deployment, name: cache, uid: d269a9a5-ae65-4f33-be3b-890b93f448b3, controller: true}
spec:
  replicas: 1
  selector: {matchLabels: {app: cache, pod-template-hash: f465b75d9}}
  template:
    metadata:
      labels: {app: cache, pod-template-hash: f465b75d9}
    spec:
      containers:
        - name: redis
          image: redis:8.2
          ports: [{name: redis, containerPort: 6379}]
          resources: {requests: {cpu: 500m, memory: 4Gi}, limits: {memory: 4Gi}}
status:
  replicas: 1
  readyReplicas: 1
  availableReplicas: 1
---
apiVersion: v1
kind: Pod
metadata:
  name: cache-f465b75d9-7mg6k
  namespace: data
  creationTimestamp: "2026-12-03T10:41:00Z"
  labels: {app: cache, pod-template-hash: f465b75d9}
  ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: cache-f465b75d9
      uid: 37dc76fb-0f17-4300-be62-aa0a1df9fd78
      controller: true
spec:
  nodeName: worker-b1
  containers:
    - name: redis
      image: redis:8.2
      ports: [{name: redis, containerPort: 6379}]
      resources: {requests: {cpu: 500m, memory: 4Gi}, limits: {memory: 4Gi}}
status:
  phase: Running
  podIP: 10.244.3.103
  qosClass: Burstable
  conditions:
    - {type: PodScheduled, status: "True"}
    - {type: Ready, status: "True", lastTransitionTime: "2026-12-03T10:41:00Z"}
  containerStatuses:
    - name: redis
      image: redis:8.2
      ready: true
      restartCount: 1
      state: {running: {startedAt: "2026-12-03T10:41:00Z"}}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: nightly-backup-29967960
  namespace: data
  uid: 4720771f-8ca8-4811-a6d2-287672fdf202
  creationTimestamp: "2026-12-24T02:00:00Z"
  labels: {job-name: nightly-backup-29967960}
  ownerReferences:
    - apiVersion: batch/v1
      kind: CronJob
      name: nightly-backup
      uid: 2a96fb1a-14a0-49e7-bf1b-103cdf1582b0
      controller: true
spec:
  completions: 1
  template:
    metadata:
      labels: {job-name: nightly-backup-29967960}
    spec:
      restartPolicy: Never
      containers:
        - name: dump
          image: postgres:17.6
          resources: {requests: {cpu: 500m, memory: 512Mi}, limits: {memory: 512Mi}}
          command: [pg_dumpall, "--host=postgres"]
status:
  succeeded: 1
  startTime: "2026-12-24T02:00:00Z"
  completionTime: "2026-12-24T02:04:12Z"
  conditions:
    - {type: Complete, status: "True"}
---
apiVersion: v1
kind: Pod
metadata:
  name: nightly-backup-29967960-9rwl5
  namespace: data
  creationTimestamp: "2026-12-24T02:00:00Z"
  labels: {job-name: nightly-backup-29967960}
  ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: nightly-backup-29967960
      uid: 4720771f-8ca8-4811-a6d2-287672fdf202
      controller: true
spec:
  nodeName: worker-b1
  restartPolicy: Never
  containers:
    - name: dump
      image: postgres:17.6
      resources: {requests: {cpu: 500m, memory: 512Mi}, limits: {memory: 512Mi}}
      command: [pg_dumpall, "--host=postgres"]
status:
  phase: Succeeded
  podIP: 10.244.3.108
  qosClass: Burstable
  conditions:
    - {type: PodScheduled, status: "True"}
    - {type: Ready, status: "False", lastTransitionTime: "2026-12-24T02:00:00Z", reason: PodCompleted}
  containerStatuses:
    - name: dump
      image: postgres:17.6
      ready: false
      restartCount: 0
      state:
        terminated:
          exitCode: 0
          reason: Completed
          startedAt: "2026-12-24T02:00:00Z"
          finishedAt: "2026-12-24T02:04:12Z"
