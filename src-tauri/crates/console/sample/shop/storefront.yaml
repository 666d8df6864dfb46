# The public web shop, spread over the zones.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: storefront
  namespace: shop
  uid: 6513270e-269e-4d37-b2a7-4de452e6b438
  creationTimestamp: "2026-09-14T08:12:00Z"
  labels: {app: storefront}
  annotations: {deployment.kubernetes.io/revision: "2"}
spec:
  replicas: 3
  selector: {matchLabels: {app: storefront}}
  template:
    metadata:
      labels: {app: storefront}
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {app: storefront}}
      containers:
        - name: storefront
          image: example.com/shop/storefront:2.14.1
          ports: [{name: http, containerPort: 8080}]
          resources: {requests: {cpu: 750m, memory: 1536Mi}, limits: {memory: 1536Mi}}
          envFrom: [{configMapRef: {name: storefront}}]
          readinessProbe: {httpGet: {path: /healthz, port: http}}
status:
  replicas: 3
  updatedReplicas: 3
  readyReplicas: 3
  availableReplicas: 3
  conditions:
    - {type: Available, status: "True", reason: MinimumReplicasAvailable, lastTransitionTime: "2026-12-22T14:05:00Z"}
---
apiVersion: v1
kind: Service
metadata:
  name: storefront
  namespace: shop
  creationTimestamp: "2026-09-14T08:12:00Z"
  labels: {app: storefront}
spec:
  type: ClusterIP
  clusterIP: 10.96.175.48
  selector: {app: storefront}
  ports: [{name: http, port: 80, targetPort: http}]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: storefront
  namespace: shop
  creationTimestamp: "2026-09-14T08:12:00Z"
spec:
  rules:
    - host: shop.example.com
      http:
        paths:
          - {path: /, pathType: Prefix, backend: {service: {name: storefront, port: {name: http}}}}
          - {path: /checkout, pathType: Prefix, backend: {service: {name: checkout, port: {name: http}}}}
status:
  loadBalancer: {ingress: [{ip: 203.0.113.24}]}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: storefront
  namespace: shop
  creationTimestamp: "2026-09-14T08:12:00Z"
data:
  CURRENCY: EUR
  CHECKOUT_URL: "http://checkout.shop"
  CACHE_URL: "redis://cache.data:6379"
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: storefront
  namespace: shop
  creationTimestamp: "2026-09-14T08:12:00Z"
spec:
  minAvailable: 2
  selector: {matchLabels: {app: storefront}}
status:
  expectedPods: 3
  currentHealthy: 3
  desiredHealthy: 2
  disruptionsAllowed: 1
