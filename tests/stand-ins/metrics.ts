// The lab runs no containers to measure, so two definitions stand in for the metrics server at its own paths.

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
