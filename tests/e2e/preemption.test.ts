import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { DIALOG, forSuite, suiteApp } from "../support/suite";

const PLACEMENT = ["region", "Where it would run"];
const EVICTED = ["list", "Evicted to make room"];

const node = (name: string, cpu: number) => `
apiVersion: v1
kind: Node
metadata: {name: ${name}}
status: {allocatable: {cpu: ${cpu}, memory: 16Gi, pods: 110}}`;

const pod = (app: string, cpu: number, owned: boolean, priority: number) => `
apiVersion: v1
kind: Pod
metadata:
  name: ${app}-0
  labels: {app: ${app}}
  ownerReferences: [${owned ? `{apiVersion: apps/v1, kind: StatefulSet, name: ${app}, uid: ${app}}` : ""}]
spec:
  nodeName: large
  priority: ${priority}
  containers: [{name: main, image: "app:1", resources: {requests: {cpu: ${cpu}}}}]`;

const CLUSTER = [
  node("large", 6),
  node("small", 2),
  pod("cache", 2, true, 0),
  pod("notebook", 2, false, 10),
  `
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: urgent}
value: 1000`,
  `
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: cache}
spec: {minAvailable: 1, selector: {matchLabels: {app: cache}}}`,
];

const folder = forSuite(() => {
  const path = mkdtempSync(join(tmpdir(), "preemption-"));
  writeFileSync(join(path, "cluster.yaml"), CLUSTER.join("\n---"));
  return { path, stop: () => rmSync(path, { recursive: true }) };
});
const app = suiteApp(() => ({ args: ["--folder", folder.path] }));

test("a draft with a high priority shows whom it evicts, the budget that this violates, and where they land", async () => {
  await app.go("~/kind/Pod");
  await app.click("button", "New");
  await app.fill("Name", "trainer");
  await app.fill("Image", "trainer:1");
  await app.fill("CPU request", "4");
  await app.waitForText("Would stay pending", PLACEMENT);

  await app.click("button", /^Placement/);
  await app.click("button", /Priority class/);
  await app.fill("Priority class", "urgent");
  await app.waitForText("Would run on large by evicting 1 pod", PLACEMENT);
  await app.find("link", "notebook-0", EVICTED);
  await app.waitForText("Not recreated", EVICTED);

  await app.fill("CPU request", "6");
  await app.waitForText("Would run on large by evicting 2 pods", PLACEMENT);
  await app.find("link", "cache-0", EVICTED);
  await app.waitForText("small", EVICTED);
  await app.waitForText("allows 0, loses 1 pod", ["list", "Disruption budgets violated"]);
  expect(await app.violations()).toEqual([]);
  await app.screenshots("preemption-form");

  await app.click("button", "Review");
  await app.waitForText("The evictions would violate 1 disruption budget.", DIALOG);
  await app.waitForText("from large to small", DIALOG);
  await app.screenshots("preemption-review");
});
