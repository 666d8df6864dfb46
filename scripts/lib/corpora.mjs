// Generated manifests for timing validation. Each corpus gives its files, as names and texts, for a number of documents.

const QUEUE = {
  type: "object",
  properties: {
    apiVersion: { type: "string" },
    kind: { type: "string" },
    metadata: { type: "object" },
    spec: {
      type: "object",
      required: ["low", "high"],
      "x-kubernetes-validations": [{ rule: "self.low <= self.high" }, { rule: "self.lanes.all(l, l.weight > 0)" }],
      properties: {
        low: { type: "integer" },
        high: { type: "integer" },
        every: { type: "string", format: "duration", default: "30s" },
        lanes: {
          type: "array",
          maxItems: 8,
          items: {
            type: "object",
            properties: { name: { type: "string", pattern: "^[a-z]+$" }, weight: { type: "integer" } },
          },
        },
      },
    },
  },
};

const builtin = (id) => ({ $ref: `#/definitions/io.k8s.api.${id}` });

/** The OpenAPI schema of each kind in the corpora, by its name in lower case. */
export const KINDS = {
  configmap: builtin("core.v1.ConfigMap"),
  deployment: builtin("apps.v1.Deployment"),
  ingress: builtin("networking.v1.Ingress"),
  queue: QUEUE,
  secret: builtin("core.v1.Secret"),
  service: builtin("core.v1.Service"),
};

/** Five documents. With a `slip`, every reference and the selector miss. */
function application(number, namespace, slip = "") {
  const name = `app-${number}`;
  const start = (version, kind) => `---
apiVersion: ${version}
kind: ${kind}
metadata:
  name: ${name}
  namespace: ${namespace}
  labels:
    app.kubernetes.io/part-of: shop`;
  return `${start("apps/v1", "Deployment")}
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/part-of: shop
      component: ${name}
  template:
    metadata:
      labels:
        app.kubernetes.io/part-of: shop
        component: ${name}
    spec:
      containers:
        - name: main
          image: registry.example.com/${name}:1.4.2
          ports:
            - name: http
              containerPort: 8080
          envFrom:
            - configMapRef:
                name: ${name}${slip}
          env:
            - name: TOKEN
              valueFrom:
                secretKeyRef:
                  name: ${name}${slip}
                  key: token
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
          readinessProbe:
            httpGet:
              path: /ready
              port: http
${start("v1", "Service")}
spec:
  selector:
    app.kubernetes.io/part-of: shop
    component: ${name}${slip}
  ports:
    - port: 80
      targetPort: http
${start("v1", "ConfigMap")}
data:
  LOG_LEVEL: info
${start("v1", "Secret")}
stringData:
  token: example
${start("networking.k8s.io/v1", "Ingress")}
spec:
  rules:
    - host: ${name}.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: ${name}${slip}
                port:
                  number: 80
`;
}

function queue(number) {
  return `---
apiVersion: example.com/v1
kind: Queue
metadata:
  name: queue-${number}
  namespace: shop
spec:
  low: 1
  high: ${number + 1}
  lanes:
    - name: fast
      weight: 3
    - name: slow
      weight: 1
`;
}

const DEFINITION = JSON.stringify({
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: "queues.example.com" },
  spec: {
    group: "example.com",
    scope: "Namespaced",
    names: { kind: "Queue", plural: "queues" },
    versions: [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema: QUEUE } }],
  },
});

/** One file for every five documents, a hundred files to a folder. */
function files(documents, text) {
  return Array.from({ length: documents / 5 }, (_, number) => [
    `${Math.floor(number / 100)}/${number}.yaml`,
    text(number),
  ]);
}

const together = (documents) => files(documents, (number) => application(number, "shop"));

export const CORPORA = {
  "many-namespaces": (documents) =>
    files(documents, (number) => application(number, `team-${Math.floor(number / 20)}`)),
  "one-namespace": together,
  "one-file": (documents) => [
    [
      "all.yaml",
      together(documents)
        .map(([, text]) => text)
        .join(""),
    ],
  ],
  "all-references-missing": (documents) => files(documents, (number) => application(number, "shop", "x")),
  "custom-kind": (documents) => [
    ["definition.json", DEFINITION],
    ...files(documents, (number) => [0, 1, 2, 3, 4].map((offset) => queue(number * 5 + offset)).join("")),
  ],
};
