# What the controllers made of the files beside this one.
apiVersion: v1
kind: Pod
metadata:
  name: shares-worker-a1-6c8d94f7b-k2x9q
  namespace: storage
  creationTimestamp: "2026-10-02T09:30:00Z"
  labels: {quartermaster: shares-worker-a1}
  ownerReferences:
    - {apiVersion: apps/v1, kind: ReplicaSet, name: shares-worker-a1-6c8d94f7b, uid: f3c7ac74-bbf6-4971-82e6-93bd4545bdce, controller: true}
spec:
  nodeName: worker-a1
  containers:
    - {name: nfs, image: "registry.example.com/nfs-ganesha:6.5", resources: {requests: {cpu: 100m, memory: 256Mi}}}
status:
  phase: Running
  conditions: [{type: Ready, status: "True"}]
  containerStatuses:
    - {name: nfs, image: "registry.example.com/nfs-ganesha:6.5", ready: true, restartCount: 0, state: {running: {}}}
---
apiVersion: v1
kind: Pod
metadata:
  name: shares-worker-c1-7f5b6d9c4-m8wzt
  namespace: storage
  creationTimestamp: "2026-10-02T09:30:00Z"
  labels: {quartermaster: shares-worker-c1}
  ownerReferences:
    - {apiVersion: apps/v1, kind: ReplicaSet, name: shares-worker-c1-7f5b6d9c4, uid: 5b084119-773b-4e03-9f17-2bd5c4a132de, controller: true}
spec:
  nodeName: worker-c1
  containers:
    - {name: nfs, image: "registry.example.com/nfs-ganesha:6.5", resources: {requests: {cpu: 100m, memory: 256Mi}}}
status:
  phase: Running
  conditions: [{type: Ready, status: "True"}]
  containerStatuses:
    - {name: nfs, image: "registry.example.com/nfs-ganesha:6.5", ready: true, restartCount: 0, state: {running: {}}}
---
apiVersion: v1
kind: Pod
metadata:
  name: bricks-worker-a2-5d7c8b6f9-p4hnr
  namespace: storage
  creationTimestamp: "2026-10-02T09:30:00Z"
  labels: {quartermaster: bricks-worker-a2}
  ownerReferences:
    - {apiVersion: apps/v1, kind: ReplicaSet, name: bricks-worker-a2-5d7c8b6f9, uid: 2cd1d7d7-0dfb-4d02-8225-f8a032e314c0, controller: true}
spec:
  nodeName: worker-a2
  containers:
    - {name: glusterfs, image: "gluster/gluster-centos:latest", resources: {requests: {cpu: 100m, memory: 256Mi}}}
status:
  phase: Running
  conditions: [{type: Ready, status: "True"}]
  containerStatuses:
    - {name: glusterfs, image: "gluster/gluster-centos:latest", ready: true, restartCount: 0, state: {running: {}}}
---
apiVersion: v1
kind: Pod
metadata:
  name: bricks-worker-b1-84b9f6c5d-t7vjc
  namespace: storage
  creationTimestamp: "2026-10-02T09:30:00Z"
  labels: {quartermaster: bricks-worker-b1}
  ownerReferences:
    - {apiVersion: apps/v1, kind: ReplicaSet, name: bricks-worker-b1-84b9f6c5d, uid: 4672d150-a928-4466-9060-6c4725db99e0, controller: true}
spec:
  nodeName: worker-b1
  containers:
    - {name: glusterfs, image: "gluster/gluster-centos:latest", resources: {requests: {cpu: 100m, memory: 256Mi}}}
status:
  phase: Running
  conditions: [{type: Ready, status: "True"}]
  containerStatuses:
    - {name: glusterfs, image: "gluster/gluster-centos:latest", ready: true, restartCount: 0, state: {running: {}}}
---
apiVersion: v1
kind: Pod
metadata:
  name: bricks-worker-c2-69f4d7b8c-z5lgd
  namespace: storage
  creationTimestamp: "2026-10-02T09:30:00Z"
  labels: {quartermaster: bricks-worker-c2}
  ownerReferences:
    - {apiVersion: apps/v1, kind: ReplicaSet, name: bricks-worker-c2-69f4d7b8c, uid: 21254653-b422-4eaf-9d20-9eb83f5ab9f4, controller: true}
spec:
  nodeName: worker-c2
  containers:
    - {name: glusterfs, image: "gluster/gluster-centos:latest", resources: {requests: {cpu: 100m, memory: 256Mi}}}
status:
  phase: Running
  conditions: [{type: Ready, status: "False"}]
  containerStatuses:
    - {name: glusterfs, image: "gluster/gluster-centos:latest", ready: false, restartCount: 0, state: {running: {}}}
