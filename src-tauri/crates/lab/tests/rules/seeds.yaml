# Valid objects that use many fields. The tests damage them at random.
apiVersion: v1
kind: Pod
metadata:
  name: web
  labels: {app: web, example.com/tier: front}
  annotations: {note: hello, controller.kubernetes.io/pod-deletion-cost: "5"}
  finalizers: [example.com/keep]
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: "1", controller: true}]
spec:
  restartPolicy: Always
  containers:
    - name: app
      image: nginx
      ports: [{name: http, containerPort: 80, hostPort: 8080}, {name: dns, containerPort: 53, protocol: UDP}]
      env:
        - {name: A, value: a}
        - {name: B, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
        - {name: C, valueFrom: {secretKeyRef: {name: a, key: a}}}
        - {name: D, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1m}}}
      envFrom: [{configMapRef: {name: a}, prefix: A_}]
      resources:
        requests: {cpu: 250m, memory: 128Mi}
        limits: {cpu: 1, memory: 1Gi, example.com/gpu: 1, hugepages-2Mi: 4Mi}
      readinessProbe: {httpGet: {port: http, httpHeaders: [{name: X-A, value: a}]}, periodSeconds: 5}
      livenessProbe: {exec: {command: [ok]}}
      startupProbe: {grpc: {port: 80}}
      lifecycle: {preStop: {sleep: {seconds: 5}}}
      resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]
---
apiVersion: v1
kind: Pod
metadata: {generateName: store-}
spec:
  serviceAccountName: default
  containers:
    - name: app
      image: nginx
      volumeMounts:
        - {name: data, mountPath: /data, subPath: a}
        - {name: conf, mountPath: /conf, readOnly: true, recursiveReadOnly: IfPossible}
      volumeDevices: [{name: claim, devicePath: /dev/a}]
  volumes:
    - {name: data, emptyDir: {sizeLimit: 1Gi}}
    - {name: conf, configMap: {name: a, defaultMode: 0644, items: [{key: a, path: a}]}}
    - {name: claim, persistentVolumeClaim: {claimName: a}}
    - {name: host, hostPath: {path: /var, type: Directory}}
    - {name: nfs, nfs: {server: a, path: /a}}
    - {name: csi, csi: {driver: a.example.com}}
    - name: own
      ephemeral:
        volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
    - name: all
      projected:
        sources:
          - secret: {name: a, items: [{key: a, path: a}]}
          - serviceAccountToken: {path: token, expirationSeconds: 3600}
          - downwardAPI:
              items:
                - {path: labels, fieldRef: {fieldPath: metadata.labels}}
                - {path: memory, resourceFieldRef: {containerName: app, resource: limits.memory, divisor: 1Mi}}
---
apiVersion: v1
kind: Pod
metadata: {name: placed, labels: {app: web, track: a}}
spec:
  containers: [{name: app, image: nginx}]
  nodeSelector: {disk: ssd}
  tolerations: [{key: a, value: a, effect: NoExecute, tolerationSeconds: 5}, {operator: Exists}]
  schedulingGates: [{name: example.com/a}]
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
          - matchExpressions: [{key: a, operator: In, values: [a]}, {key: b, operator: Gt, values: ["1"]}]
            matchFields: [{key: metadata.name, operator: In, values: [a]}]
      preferredDuringSchedulingIgnoredDuringExecution:
        - {weight: 1, preference: {matchExpressions: [{key: a, operator: NotIn, values: [a]}]}}
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - {topologyKey: zone, labelSelector: {matchLabels: {app: web}}, matchLabelKeys: [track], namespaces: [a]}
      preferredDuringSchedulingIgnoredDuringExecution:
        - {weight: 5, podAffinityTerm: {topologyKey: a, labelSelector: {matchExpressions: [{key: app, operator: Exists}]}}}
  topologySpreadConstraints:
    - maxSkew: 1
      topologyKey: zone
      whenUnsatisfiable: DoNotSchedule
      minDomains: 2
      labelSelector: {matchLabels: {app: web}}
      matchLabelKeys: [track]
---
apiVersion: v1
kind: Pod
metadata: {name: guarded}
spec:
  hostNetwork: true
  dnsPolicy: None
  dnsConfig: {nameservers: [10.0.0.1], searches: [a.example], options: [{name: ndots}]}
  hostAliases: [{ip: 10.0.0.2, hostnames: [a]}]
  resources: {limits: {cpu: 2, memory: 1Gi}}
  resourceClaims: [{name: gpu, resourceClaimName: a}]
  securityContext:
    runAsUser: 1
    supplementalGroups: [1]
    sysctls: [{name: kernel.shm_rmid_forced, value: "1"}]
    seccompProfile: {type: Localhost, localhostProfile: a}
  initContainers:
    - {name: init, image: a, resources: {requests: {cpu: 1}}}
    - {name: side, image: a, restartPolicy: Always, startupProbe: {tcpSocket: {port: 80}}}
  containers:
    - name: app
      image: nginx
      ports: [{containerPort: 80}, {containerPort: 53}]
      resources: {limits: {cpu: 1}, claims: [{name: gpu}]}
      securityContext: {allowPrivilegeEscalation: false, capabilities: {add: [NET_ADMIN]}, appArmorProfile: {type: RuntimeDefault}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 50%}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: app, image: nginx, ports: [{containerPort: 80}]}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  serviceName: db
  selector: {matchExpressions: [{key: app, operator: In, values: [db]}]}
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}
  template:
    metadata: {labels: {app: db}}
    spec: {containers: [{name: app, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  selector: {matchLabels: {app: agent}}
  updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}
  template: {metadata: {labels: {app: agent}}, spec: {containers: [{name: app, image: a}]}}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {os: {name: windows}, containers: [{name: app, image: a, securityContext: {windowsOptions: {runAsUserName: a}}}]}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: shards}
spec:
  completionMode: Indexed
  completions: 5
  parallelism: 2
  backoffLimitPerIndex: 1
  maxFailedIndexes: 2
  successPolicy: {rules: [{succeededIndexes: "0,2-3", succeededCount: 2}]}
  podFailurePolicy:
    rules:
      - {action: FailIndex, onExitCodes: {containerName: app, operator: In, values: [1, 42]}}
      - {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}
  template: {spec: {restartPolicy: Never, containers: [{name: app, image: a}]}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: report}
spec:
  schedule: 30 2 * * mon-fri
  timeZone: Europe/Berlin
  jobTemplate: {spec: {template: {spec: {restartPolicy: OnFailure, containers: [{name: app, image: a}]}}}}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  selector: {app: web}
  ports: [{name: http, port: 80, targetPort: http}, {name: dns, port: 53, protocol: UDP}]
---
apiVersion: v1
kind: Service
metadata: {name: edge}
spec:
  type: LoadBalancer
  externalTrafficPolicy: Local
  externalIPs: [192.0.2.1]
  loadBalancerSourceRanges: [10.0.0.0/8]
  sessionAffinity: ClientIP
  sessionAffinityConfig: {clientIP: {timeoutSeconds: 60}}
  ports: [{port: 80, nodePort: 30080}]
---
apiVersion: v1
kind: Service
metadata: {name: peers}
spec: {clusterIP: None, selector: {app: db}}
---
apiVersion: v1
kind: Service
metadata: {name: alias}
spec: {type: ExternalName, externalName: db.example.com}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: web}
spec:
  ingressClassName: edge
  tls: [{hosts: [a.example.com], secretName: a}]
  defaultBackend: {resource: {apiGroup: example.com, kind: Bucket, name: a}}
  rules:
    - host: "*.example.com"
      http: {paths: [{path: /a, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {a: one, app.conf: two}
binaryData: {logo: aGk=}
---
apiVersion: v1
kind: Secret
metadata: {name: login}
type: kubernetes.io/tls
data: {tls.crt: aGk=}
stringData: {tls.key: hi}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec:
  accessModes: [ReadWriteOnce, ReadOnlyMany]
  storageClassName: fast
  resources: {requests: {storage: 1Gi}}
  dataSource: {kind: PersistentVolumeClaim, name: a}
---
apiVersion: v1
kind: Namespace
metadata: {name: shop, labels: {pod-security.kubernetes.io/enforce: baseline}}
---
apiVersion: v1
kind: Node
metadata: {name: worker, labels: {disk: ssd}}
spec:
  taints: [{key: example.com/a, value: a, effect: NoSchedule}]
---
apiVersion: example.com/v1
kind: Boat
metadata: {name: a}
spec: {hull: Wood, sail: main, length: 4, berth: 1, flags: {a: true}, crew: [a, web], cabins: [{name: a}, {name: a, deck: 2}]}
