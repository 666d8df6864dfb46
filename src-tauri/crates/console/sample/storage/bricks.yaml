# What applying the cluster `bricks` made. worker-c2 is down, whatever its node's recorded status says.
apiVersion: storage.coreos.com/v1alpha1
kind: StorageNode
metadata:
  name: bricks-worker-a2
  namespace: storage
  creationTimestamp: "2026-10-02T09:30:00Z"
  labels: {quarterdeck.dev/storage-cluster: bricks}
spec:
  type: glusterfs
  clusterRef: {name: bricks}
  nodeName: worker-a2
  storageNetwork: {ips: [10.0.1.12]}
  devices: [/dev/nvme1n1, /dev/nvme2n1]
  glusterfs: {zone: 1}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: bricks-worker-a2
  namespace: storage
  creationTimestamp: "2026-10-02T09:30:00Z"
  labels: {quartermaster: bricks-worker-a2}
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector: {matchLabels: {quartermaster: bricks-worker-a2}}
  template:
    metadata:
      labels: {quartermaster: bricks-worker-a2, glusterfs-node: worker-a2}
    spec:
      nodeName: worker-a2
      hostNetwork: true
      containers:
        - name: glusterfs
          image: gluster/gluster-centos:latest
          resources: {requests: {cpu: 100m, memory: 256Mi}}
          securityContext: {privileged: true}
          livenessProbe:
            exec: {command: [/bin/bash, -c, systemctl status glusterd.service]}
            initialDelaySeconds: 60
            timeoutSeconds: 3
          readinessProbe:
            exec: {command: [/bin/bash, -c, systemctl status glusterd.service]}
            initialDelaySeconds: 60
            timeoutSeconds: 3
          volumeMounts:
            - {name: run, mountPath: /run}
            - {name: heketi, mountPath: /var/lib/heketi}
            - {name: etc, mountPath: /etc/glusterfs}
            - {name: logs, mountPath: /var/log/glusterfs}
            - {name: glusterd, mountPath: /var/lib/glusterd}
            - {name: misc, mountPath: /var/lib/misc/glusterfsd}
            - {name: dev, mountPath: /dev}
            - {name: lvm, mountPath: /run/lvm}
            - {name: cgroup, mountPath: /sys/fs/cgroup}
      volumes:
        - {name: run, emptyDir: {}}
        - {name: heketi, hostPath: {path: /var/lib/glusterfs-container/heketi}}
        - {name: etc, hostPath: {path: /var/lib/glusterfs-container/etc}}
        - {name: logs, hostPath: {path: /var/lib/glusterfs-container/logs}}
        - {name: glusterd, hostPath: {path: /var/lib/glusterfs-container/glusterd}}
        - {name: misc, hostPath: {path: /var/lib/glusterfs-container/glusterfsd-misc}}
        - {name: dev, hostPath: {path: /dev}}
        - {name: lvm, hostPath: {path: /run/lvm}}
        - {name: cgroup, hostPath: {path: /sys/fs/cgroup}}
status: {replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1}
---
apiVersion: storage.coreos.com/v1alpha1
kind: StorageNode
metadata:
  name: bricks-worker-b1
  namespace: storage
  creationTimestamp: "2026-10-02T09:30:00Z"
  labels: {quarterdeck.dev/storage-cluster: bricks}
spec:
  type: glusterfs
  clusterRef: {name: bricks}
  nodeName: worker-b1
  storageNetwork: {ips: [10.0.2.13]}
  devices: [/dev/nvme1n1, /dev/nvme2n1]
  glusterfs: {zone: 2}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: bricks-worker-b1
  namespace: storage
  creationTimestamp: "2026-10-02T09:30:00Z"
  labels: {quartermaster: bricks-worker-b1}
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector: {matchLabels: {quartermaster: bricks-worker-b1}}
  template:
    metadata:
      labels: {quartermaster: bricks-worker-b1, glusterfs-node: worker-b1}
    spec:
      nodeName: worker-b1
      hostNetwork: true
      containers:
        - name: glusterfs
          image: gluster/gluster-centos:latest
          resources: {requests: {cpu: 100m, memory: 256Mi}}
          securityContext: {privileged: true}
          livenessProbe:
            exec: {command: [/bin/bash, -c, systemctl status glusterd.service]}
            initialDelaySeconds: 60
            timeoutSeconds: 3
          readinessProbe:
            exec: {command: [/bin/bash, -c, systemctl status glusterd.service]}
            initialDelaySeconds: 60
            timeoutSeconds: 3
          volumeMounts:
            - {name: run, mountPath: /run}
            - {name: heketi, mountPath: /var/lib/heketi}
            - {name: etc, mountPath: /etc/glusterfs}
            - {name: logs, mountPath: /var/log/glusterfs}
            - {name: glusterd, mountPath: /var/lib/glusterd}
            - {name: misc, mountPath: /var/lib/misc/glusterfsd}
            - {name: dev, mountPath: /dev}
            - {name: lvm, mountPath: /run/lvm}
            - {name: cgroup, mountPath: /sys/fs/cgroup}
      volumes:
        - {name: run, emptyDir: {}}
        - {name: heketi, hostPath: {path: /var/lib/glusterfs-container/heketi}}
        - {name: etc, hostPath: {path: /var/lib/glusterfs-container/etc}}
        - {name: logs, hostPath: {path: /var/lib/glusterfs-container/logs}}
        - {name: glusterd, hostPath: {path: /var/lib/glusterfs-container/glusterd}}
        - {name: misc, hostPath: {path: /var/lib/glusterfs-container/glusterfsd-misc}}
        - {name: dev, hostPath: {path: /dev}}
        - {name: lvm, hostPath: {path: /run/lvm}}
        - {name: cgroup, hostPath: {path: /sys/fs/cgroup}}
status: {replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1}
---
apiVersion: storage.coreos.com/v1alpha1
kind: StorageNode
metadata:
  name: bricks-worker-c2
  namespace: storage
  creationTimestamp: "2026-10-02T09:30:00Z"
  labels: {quarterdeck.dev/storage-cluster: bricks}
spec:
  type: glusterfs
  clusterRef: {name: bricks}
  nodeName: worker-c2
  storageNetwork: {ips: [10.0.3.16]}
  devices: [/dev/nvme1n1, /dev/nvme2n1]
  glusterfs: {zone: 3}
status: {ready: true, added: true}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: bricks-worker-c2
  namespace: storage
  creationTimestamp: "2026-10-02T09:30:00Z"
  labels: {quartermaster: bricks-worker-c2}
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector: {matchLabels: {quartermaster: bricks-worker-c2}}
  template:
    metadata:
      labels: {quartermaster: bricks-worker-c2, glusterfs-node: worker-c2}
    spec:
      nodeName: worker-c2
      hostNetwork: true
      containers:
        - name: glusterfs
          image: gluster/gluster-centos:latest
          resources: {requests: {cpu: 100m, memory: 256Mi}}
          securityContext: {privileged: true}
          livenessProbe:
            exec: {command: [/bin/bash, -c, systemctl status glusterd.service]}
            initialDelaySeconds: 60
            timeoutSeconds: 3
          readinessProbe:
            exec: {command: [/bin/bash, -c, systemctl status glusterd.service]}
            initialDelaySeconds: 60
            timeoutSeconds: 3
          volumeMounts:
            - {name: run, mountPath: /run}
            - {name: heketi, mountPath: /var/lib/heketi}
            - {name: etc, mountPath: /etc/glusterfs}
            - {name: logs, mountPath: /var/log/glusterfs}
            - {name: glusterd, mountPath: /var/lib/glusterd}
            - {name: misc, mountPath: /var/lib/misc/glusterfsd}
            - {name: dev, mountPath: /dev}
            - {name: lvm, mountPath: /run/lvm}
            - {name: cgroup, mountPath: /sys/fs/cgroup}
      volumes:
        - {name: run, emptyDir: {}}
        - {name: heketi, hostPath: {path: /var/lib/glusterfs-container/heketi}}
        - {name: etc, hostPath: {path: /var/lib/glusterfs-container/etc}}
        - {name: logs, hostPath: {path: /var/lib/glusterfs-container/logs}}
        - {name: glusterd, hostPath: {path: /var/lib/glusterfs-container/glusterd}}
        - {name: misc, hostPath: {path: /var/lib/glusterfs-container/glusterfsd-misc}}
        - {name: dev, hostPath: {path: /dev}}
        - {name: lvm, hostPath: {path: /run/lvm}}
        - {name: cgroup, hostPath: {path: /sys/fs/cgroup}}
status: {replicas: 1, updatedReplicas: 1, readyReplicas: 0, availableReplicas: 0}
