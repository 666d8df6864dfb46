export const NODES = 500;
const NAMESPACES = 20;
const STARTED = "2026-01-05T08:00:00Z";

export const nodeName = (index: number) => `node-${(index % NODES) + 1}`;

/** All that tells one pod from another. */
export function traits(index: number) {
  const app = `service-${Math.floor(index / 25)}`;
  const id = index.toString(16).padStart(12, "0");
  return {
    name: `${app}-7d9f6c5b8d-${id.slice(-5)}`,
    app,
    id,
    namespace: `team-${Math.floor(index / 25) % NAMESPACES}`,
    node: nodeName(index),
    podIP: `10.${64 + (index >> 16)}.${(index >> 8) & 255}.${index & 255}`,
  };
}

/** A running pod as a Deployment and a kubelet would leave it: about 4 KB of JSON. */
export function pod(index: number, restartCount = 0) {
  const { name, app, id, namespace, node, podIP } = traits(index);
  const image = `registry.example/team/${app}:2.14.1`;
  const probe = (path: string) => ({
    httpGet: { path, port: "http", scheme: "HTTP" },
    timeoutSeconds: 1,
    periodSeconds: 10,
    successThreshold: 1,
    failureThreshold: 3,
  });
  const mounts = [
    { name: "config", mountPath: "/etc/service", readOnly: true },
    { name: "scratch", mountPath: "/tmp" },
  ];
  const resources = { requests: { cpu: "50m", memory: "128Mi" }, limits: { memory: "256Mi" } };
  const tolerated = (key: string) => ({ key, operator: "Exists", effect: "NoExecute", tolerationSeconds: 300 });
  const conditions = ["PodReadyToStartContainers", "Initialized", "Ready", "ContainersReady", "PodScheduled"];
  return {
    apiVersion: "v1",
    kind: "Pod",
    metadata: {
      name,
      generateName: `${app}-7d9f6c5b8d-`,
      namespace,
      uid: `00000000-0000-4000-8000-${id}`,
      creationTimestamp: STARTED,
      labels: { app, tier: "backend", "pod-template-hash": "7d9f6c5b8d" },
      annotations: { "prometheus.io/scrape": "true", "prometheus.io/port": "9090", "checksum/config": id.repeat(5) },
      ownerReferences: [
        {
          apiVersion: "apps/v1",
          kind: "ReplicaSet",
          name: `${app}-7d9f6c5b8d`,
          uid: `${app}-uid`,
          controller: true,
          blockOwnerDeletion: true,
        },
      ],
    },
    spec: {
      nodeName: node,
      containers: [
        {
          name: "app",
          image,
          args: ["--listen=:8080", "--metrics=:9090", "--config=/etc/service/config.yaml"],
          ports: [
            { name: "http", containerPort: 8080, protocol: "TCP" },
            { name: "metrics", containerPort: 9090, protocol: "TCP" },
          ],
          env: Array.from({ length: 12 }, (_, n) => ({ name: `SERVICE_SETTING_${n}`, value: `value-of-setting-${n}` })),
          resources,
          volumeMounts: mounts,
          livenessProbe: probe("/healthz"),
          readinessProbe: probe("/ready"),
        },
      ],
      volumes: [
        { name: "config", configMap: { name: app, defaultMode: 420 } },
        { name: "scratch", emptyDir: {} },
      ],
      tolerations: [tolerated("node.kubernetes.io/not-ready"), tolerated("node.kubernetes.io/unreachable")],
    },
    status: {
      phase: "Running",
      conditions: conditions.map((type) => ({ type, status: "True", lastTransitionTime: STARTED })),
      hostIP: "10.0.0.1",
      podIP,
      podIPs: [{ ip: podIP }],
      startTime: STARTED,
      qosClass: "Burstable",
      containerStatuses: [
        {
          name: "app",
          state: { running: { startedAt: STARTED } },
          ready: true,
          started: true,
          restartCount,
          image,
          imageID: `registry.example/team/${app}@sha256:${"3f".repeat(32)}`,
          containerID: `containerd://${id.repeat(5)}`,
          resources,
        },
      ],
    },
  };
}
