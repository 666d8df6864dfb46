import { dirname, join } from "node:path";
import type { Lab } from "./lab";
import { Daemon, freePort } from "./process";

/** Kubernetes' metrics server. */
export const METRICS_SERVER = process.env.QD_METRICS_SERVER;

const RBAC = "rbac.authorization.k8s.io";

/** Registers the metrics API with a lab's aggregation layer. It answers 503 until `start`, and again after `stop`. */
export async function registerMetricsServer(lab: Lab, program: string) {
  const [port, name, namespace] = [await freePort(), "metrics-server", "kube-system"];
  await lab.apply(
    {
      apiVersion: "v1",
      kind: "Service",
      metadata: { name, namespace },
      spec: { type: "ExternalName", externalName: "localhost" },
    },
    {
      apiVersion: "apiregistration.k8s.io/v1",
      kind: "APIService",
      metadata: { name: "v1beta1.metrics.k8s.io" },
      spec: {
        group: "metrics.k8s.io",
        version: "v1beta1",
        service: { name, namespace, port },
        insecureSkipTLSVerify: true,
        groupPriorityMinimum: 100,
        versionPriority: 100,
      },
    },
    // A lab's API server has no certificate to vouch for its users with, so what it passes on arrives as anonymous.
    {
      apiVersion: `${RBAC}/v1`,
      kind: "ClusterRole",
      metadata: { name },
      rules: [
        { apiGroups: ["metrics.k8s.io"], resources: ["*"], verbs: ["get", "list"] },
        { nonResourceURLs: ["/apis", "/apis/*", "/openapi/*"], verbs: ["get"] },
      ],
    },
    {
      apiVersion: `${RBAC}/v1`,
      kind: "ClusterRoleBinding",
      metadata: { name },
      roleRef: { apiGroup: RBAC, kind: "ClusterRole", name },
      subjects: [{ apiGroup: RBAC, kind: "User", name: "system:anonymous" }],
    },
  );
  const command = [
    program,
    ...["", "authentication-", "authorization-"].map((use) => `--${use}kubeconfig=${lab.kubeconfig}`),
    "--authentication-skip-lookup",
    "--bind-address=127.0.0.1",
    `--secure-port=${port}`,
    `--cert-dir=${join(dirname(lab.kubeconfig), name)}`,
    "--metric-resolution=10s",
    "--kubelet-request-timeout=8s",
    "--kubelet-preferred-address-types=None",
    "--kubelet-use-node-status-port",
    "--kubelet-insecure-tls",
  ];
  let daemon: Daemon | undefined;
  return {
    start() {
      daemon = new Daemon(command);
    },
    stop: () => daemon?.stop("SIGKILL"),
  };
}
