// Pod templates, which differ in their containers, variables, volumes, probes and rules for placement.
import type { WorkloadTraits } from "./traits";

export const TEMPLATES = 300;
const WORDS = "api billing cart catalog checkout gateway indexer ledger mailer search session".split(" ");
const SETTINGS = "LOG_LEVEL HTTP_TIMEOUT POOL_SIZE CACHE_TTL QUEUE_NAME REGION RETRY_LIMIT BATCH_SIZE".split(" ");

export const appName = (template: number, { serial }: WorkloadTraits) => `${WORDS[template % WORDS.length]}-${serial}`;

interface Mount {
  name: string;
  mountPath: string;
  readOnly?: boolean;
}

function container(name: string, image: string, cpu: number, memory: number, volumeMounts: Mount[]) {
  return {
    name,
    image,
    resources: { requests: { cpu: `${cpu}m`, memory: `${memory}Mi` }, limits: { memory: `${memory * 2}Mi` } },
    volumeMounts,
    terminationMessagePath: "/dev/termination-log",
    terminationMessagePolicy: "File",
    imagePullPolicy: "IfNotPresent",
  };
}

export type Container = ReturnType<typeof container>;

function probe(path: string, initialDelaySeconds: number) {
  const httpGet = { path, port: "http", scheme: "HTTP" };
  return {
    httpGet,
    initialDelaySeconds,
    timeoutSeconds: 1,
    periodSeconds: 10,
    successThreshold: 1,
    failureThreshold: 3,
  };
}

export function podTemplate(template: number, traits: WorkloadTraits) {
  const app = appName(template, traits);
  const oneIn = (count: number) => template % count === count - 1;
  const config = { name: "config", mountPath: "/etc/service", readOnly: true };
  const scratch = { name: "scratch", mountPath: "/tmp" };
  const image = `registry.example/${traits.namespace}/${app}:2.${template % 23}.${template % 7}`;
  const settings = SETTINGS.slice(0, 2 + (template % 7));
  const main = {
    ...container("app", image, 50 + (template % 9) * 25, 100 + (template % 8) * 50, [config, scratch]),
    args: ["--listen=:8080", "--config=/etc/service/config.yaml", `--workers=${2 + template}`],
    ports: [{ name: "http", containerPort: 8080, protocol: "TCP" }],
    env: [
      { name: "POD_NAME", valueFrom: { fieldRef: { apiVersion: "v1", fieldPath: "metadata.name" } } },
      { name: "SERVICE_NAME", value: app },
      ...settings.map((name, at) => ({ name, value: `setting-${template}-${at}` })),
    ],
    livenessProbe: oneIn(7) ? undefined : probe("/healthz", 15),
    readinessProbe: probe("/ready", 5),
    securityContext: oneIn(2) ? { allowPrivilegeEscalation: false, capabilities: { drop: ["ALL"] } } : undefined,
  };
  const proxy = {
    ...container("proxy", "registry.example/platform/proxy:1.31.2", 20, 64, [scratch]),
    ports: [{ name: "admin", containerPort: 15000, protocol: "TCP" }],
  };
  const logs = container("logs", "registry.example/platform/log-shipper:3.2.0", 10, 32, [scratch]);
  const migrate = { ...container("migrate", image, 50, 100, [config]), args: ["migrate"] };
  const containers: Container[] = [main, ...(oneIn(4) ? [proxy] : []), ...(oneIn(12) ? [logs] : [])];
  const initContainers: Container[] | undefined = oneIn(10) ? [migrate] : undefined;
  const labelSelector = { matchLabels: { app } };
  const spread = { maxSkew: 1, topologyKey: "topology.kubernetes.io/zone", whenUnsatisfiable: "ScheduleAnyway" };
  const apart = { weight: 100, podAffinityTerm: { labelSelector, topologyKey: "kubernetes.io/hostname" } };
  return {
    metadata: {
      labels: { app, "app.kubernetes.io/part-of": traits.namespace, tier: oneIn(3) ? "frontend" : "backend" },
      annotations: { "checksum/config": traits.checksum, "prometheus.io/scrape": "true" },
    },
    spec: {
      volumes: [
        { name: "config", configMap: { name: app, defaultMode: 420 } },
        { name: "scratch", emptyDir: {} },
      ],
      initContainers,
      containers,
      restartPolicy: "Always",
      terminationGracePeriodSeconds: 30,
      dnsPolicy: "ClusterFirst",
      nodeSelector: oneIn(5) ? { "kubernetes.io/os": "linux" } : undefined,
      securityContext: oneIn(2) ? { runAsNonRoot: true, runAsUser: 10001 } : {},
      affinity: oneIn(13)
        ? { podAntiAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [apart] } }
        : undefined,
      schedulerName: "default-scheduler",
      topologySpreadConstraints: oneIn(9) ? [{ ...spread, labelSelector }] : undefined,
    },
  };
}
