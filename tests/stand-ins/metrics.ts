// The lab runs no containers to measure, so two definitions stand in for the metrics server at its own paths.
// Unlike it they can be watched, so a test need not wait for a poll. metrics-server.test.ts runs the real one.

const definition = (kind: string, plural: string, scope: string) => ({
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: {
    name: `${plural}.metrics.k8s.io`,
    annotations: { "api-approved.kubernetes.io": "unapproved, a stand-in" },
  },
  spec: {
    group: "metrics.k8s.io",
    scope,
    names: { kind, plural },
    versions: [
      {
        name: "v1beta1",
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } },
      },
    ],
  },
});

export const metricsDefinitions = [
  definition("NodeMetrics", "nodes", "Cluster"),
  definition("PodMetrics", "pods", "Namespaced"),
];

/** A usage as the metrics server writes it: nanocores that are seldom whole millicores, and kibibytes. */
export const measured = (millicores: number, mebibytes: number) => ({
  cpu: millicores ? `${millicores * 1e6 - 4321}n` : "0",
  memory: `${mebibytes * 1024}Ki`,
});
