import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { look, suiteApp } from "../support/suite";

const PLACEMENT = ["region", "Where it would run"];
const CONSEQUENCES = ["list", "Consequences"];

const workload = (kind: string, name: string, fields: string, pod: string) => `apiVersion: apps/v1
kind: ${kind}
metadata: {name: ${name}, namespace: shop}
spec:
  ${fields}
  selector: {matchLabels: {app: ${name}}}
  template:
    metadata: {labels: {app: ${name}}}
    spec:
      ${pod}
      containers: [{name: main, image: "${name}:1"}]
`;

const folder = mkdtempSync(join(tmpdir(), "admission-"));
afterAll(() => rmSync(folder, { recursive: true }));
writeFileSync(
  join(folder, "shop.yaml"),
  [
    `apiVersion: v1
kind: Node
metadata: {name: roomy}
status: {allocatable: {cpu: "64", memory: 64Gi, pods: "110"}}
`,
    `apiVersion: v1
kind: Namespace
metadata:
  name: shop
  labels:
    pod-security.kubernetes.io/enforce: privileged
`,
    `apiVersion: v1
kind: ResourceQuota
metadata: {name: team-a, namespace: shop}
spec: {hard: {requests.cpu: "4"}}
`,
    `apiVersion: v1
kind: LimitRange
metadata: {name: defaults, namespace: shop}
spec: {limits: [{type: Container, defaultRequest: {cpu: 500m}}]}
`,
    workload("Deployment", "proxy", "replicas: 5", "hostNetwork: true"),
    workload("Deployment", "web", "replicas: 1", "restartPolicy: Always"),
    workload("DaemonSet", "logs", "minReadySeconds: 0", "volumes: [{name: logs, hostPath: {path: /var/log}}]"),
  ].join("---\n"),
);

const app = suiteApp({ args: ["--folder", folder] });

test("a quota limits a draft's replicas as they are typed", async () => {
  await app.goToObject("Deployment.apps", "shop/web");
  await app.click("button", "Edit");
  await app.fill("Replicas", "3");
  await app.waitForText("3 pods would run", PLACEMENT);
  await app.waitForText(/The limit range .?defaults.? gives container .?main.? requests\.cpu 500m/, PLACEMENT);

  await app.fill("Replicas", "5");
  await app.waitForText(/3 of 5 replicas fit the quota .?team-a.?: requests\.cpu, 4 of 4 used/, PLACEMENT);
  await app.screenshot("quota-form");
  await look(app, "admission-quota");
});

test("raising the Pod Security level lists the workloads that could no longer start", async () => {
  await app.goToObject("Namespace", "shop");
  await app.click("button", "Edit");
  await app.choose("Enforce", "Baseline: No host access or privileged containers");
  await app.click("button", "Review");
  await app.waitForText("2 workloads could no longer start pods", CONSEQUENCES);
  await app.screenshot("pod-security-review");
  const listed = await app.text(CONSEQUENCES);
  expect(listed).toMatch(/proxy\s+Deployment\s+Host namespaces\s+logs\s+DaemonSet\s+HostPath volumes/);
  expect(listed).not.toContain("web");
  await look(app, "admission-security");
});
