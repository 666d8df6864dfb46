# It asks for two GPUs while only one is free, so it waits.
apiVersion: v1
kind: Pod
metadata:
  name: train-embeddings
  namespace: ml
  creationTimestamp: "2026-12-24T15:48:00Z"
  labels: {app: train-embeddings}
spec:
  tolerations: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]
  nodeSelector: {node.kubernetes.io/instance-type: gpu-16x64}
  restartPolicy: Never
  containers:
    - name: train
      image: example.com/ml/trainer:0.9.2
      resources:
        requests: {cpu: "2", memory: 12Gi, nvidia.com/gpu: "2"}
        limits: {memory: 12Gi, nvidia.com/gpu: "2"}
status:
  phase: Pending
  qosClass: Burstable
  conditions:
    - type: PodScheduled
      status: "False"
      reason: Unschedulable
      message: "0/8 nodes are available: 1 Insufficient nvidia.com/gpu, 1 node(s) were unschedulable, 2 node(s) had untolerated taint(s), 4 node(s) didn't match Pod's node affinity/selector."
      lastTransitionTime: "2026-12-24T15:48:00Z"
