# Who may do what: an aggregated role for people, and an account for the shop's releases.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: observer
aggregationRule:
  clusterRoleSelectors:
    - matchLabels: {example.org/aggregate-to-observer: "true"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: workload-reader
  labels: {example.org/aggregate-to-observer: "true"}
rules:
  - apiGroups: [""]
    resources: [pods, pods/log, services, configmaps, events]
    verbs: [get, list, watch]
  - apiGroups: [apps]
    resources: [deployments, statefulsets, daemonsets]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: platform-admin
rules:
  - apiGroups: ["*"]
    resources: ["*"]
    verbs: ["*"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: observers
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: observer}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: developers}
  - {kind: ServiceAccount, namespace: shop, name: releaser}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: platform-admins
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: platform-admin}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: platform}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: releaser
  namespace: shop
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: release
  namespace: shop
rules:
  - apiGroups: [apps]
    resources: [deployments, deployments/scale]
    verbs: [get, update, patch]
  - apiGroups: [""]
    resources: [configmaps, secrets]
    verbs: [get, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: releasers
  namespace: shop
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: release}
subjects:
  - {kind: ServiceAccount, name: releaser}
  - {apiGroup: rbac.authorization.k8s.io, kind: User, name: ada@example.org}
