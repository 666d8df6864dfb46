apiVersion: v1
kind: Namespace
metadata:
  name: global
  creationTimestamp: "2026-11-03T09:30:00Z"
status: {phase: Active}
---
# Fixed shares, after where the customers are.
apiVersion: core.kubeadmiral.io/v1alpha1
kind: PropagationPolicy
metadata:
  name: by-traffic
  namespace: global
  creationTimestamp: "2026-11-03T09:30:00Z"
spec:
  schedulingMode: Divide
  placement:
    - {cluster: eu-west, preferences: {weight: 4}}
    - {cluster: us-east, preferences: {weight: 4}}
    - {cluster: eu-north, preferences: {weight: 2}}
  reschedulePolicy:
    rescheduleWhen: {policyContentChanged: true}
    replicaRescheduling: {avoidDisruption: false}
---
# No weights, so free capacity decides.
apiVersion: core.kubeadmiral.io/v1alpha1
kind: PropagationPolicy
metadata:
  name: by-capacity
  namespace: global
  creationTimestamp: "2026-11-03T09:30:00Z"
spec:
  schedulingMode: Divide
  clusterSelector: {tier: core}
---
# Customer records stay in Europe.
apiVersion: core.kubeadmiral.io/v1alpha1
kind: PropagationPolicy
metadata:
  name: europe-only
  namespace: global
  creationTimestamp: "2026-11-03T09:30:00Z"
spec:
  schedulingMode: Divide
  clusterAffinity:
    - matchExpressions: [{key: region, operator: In, values: [eu]}]
---
# Fills the cheaper GPUs first, and moves what does not fit.
apiVersion: core.kubeadmiral.io/v1alpha1
kind: PropagationPolicy
metadata:
  name: fill-gpus
  namespace: global
  creationTimestamp: "2026-11-03T09:30:00Z"
spec:
  schedulingMode: Divide
  replicasStrategy: Binpack
  schedulingProfile: must-fit
  placement:
    - {cluster: eu-north, preferences: {priority: 2}}
    - {cluster: us-east, preferences: {priority: 1}}
  autoMigration:
    when: {podUnschedulableFor: 2m}
---
# A copy in every member, under maintenance or not.
apiVersion: core.kubeadmiral.io/v1alpha1
kind: ClusterPropagationPolicy
metadata:
  name: everywhere
  creationTimestamp: "2026-11-03T09:30:00Z"
spec:
  schedulingMode: Duplicate
  tolerations: [{key: maintenance, operator: Exists}]
---
# By default nothing checks that a pod fits its cluster.
apiVersion: core.kubeadmiral.io/v1alpha1
kind: SchedulingProfile
metadata:
  name: must-fit
  creationTimestamp: "2026-11-03T09:30:00Z"
spec:
  plugins:
    filter:
      enabled: [{name: ClusterResourcesFit}]
---
# European members pull from a mirror.
apiVersion: core.kubeadmiral.io/v1alpha1
kind: OverridePolicy
metadata:
  name: eu-mirror
  namespace: global
  creationTimestamp: "2026-11-03T09:30:00Z"
spec:
  overrideRules:
    - targetClusters: {clusterSelector: {region: eu}}
      overriders:
        image:
          - operations: [{imageComponent: Registry, operator: overwrite, value: eu.example.com}]
