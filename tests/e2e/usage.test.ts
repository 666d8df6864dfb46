import { beforeAll, expect, test } from "vitest";
import { measured, metricsDefinitions } from "../stand-ins/metrics";
import { until } from "../support";
import { suiteApp, suiteLab } from "../support/suite";

const pod = (name: string) => ({
  apiVersion: "v1",
  kind: "Pod",
  metadata: { name },
  spec: {
    nodeName: "node-1",
    containers: [{ name: "app", image: "app", resources: { requests: { cpu: "500m", memory: "256Mi" } } }],
  },
});

function measure(minutesAgo: number, millicores: number) {
  const common = { apiVersion: "metrics.k8s.io/v1beta1", timestamp: new Date(Date.now() - minutesAgo * 60_000) };
  const usage = (times: number) => measured(millicores * times, millicores * times);
  return lab.apply(
    { ...common, kind: "NodeMetrics", metadata: { name: "node-1" }, usage: usage(4) },
    { ...common, kind: "NodeMetrics", metadata: { name: "node-2" }, usage: usage(1) },
    { ...common, kind: "PodMetrics", metadata: { name: "idle" }, containers: [{ usage: usage(0) }] },
    { ...common, kind: "PodMetrics", metadata: { name: "web" }, containers: [{ usage: usage(1) }] },
  );
}

const lab = suiteLab({ scheduler: false, controllerManager: false });
beforeAll(() => lab.apply(pod("idle"), pod("web")));
const app = suiteApp({ lab });

test("without a metrics API it says so and shows requests", async () => {
  await app.waitForText("does not serve the metrics API", ["region", "Usage"]);
  await app.waitForText("Requested: CPU 1 core · Memory 512 MiB", ["region", "Usage"]);
  await app.go("~/kind/Pod?kind=Pod&key=default/web");
  await app.find("columnheader", /CPU requested/);
  await app.waitForText("Requested: CPU 0.5 cores", ["region", "Usage"]);
  await app.screenshots("usage-absent");
});

test("once it is served, pods and nodes show their usage and its recent past", async () => {
  await lab.apply(...metricsDefinitions);
  await until("the metrics kinds", () => measure(4, 200).then(() => true));
  await app.find("columnheader", /CPU used/);
  await app.waitForText("0.2 cores", ["region", "Usage"]);
  await measure(2, 450);
  await app.find("img", /CPU.*from 0.2 cores to 0.45 cores/);
  await measure(0, 300);
  await app.waitForText("300 MiB", ["region", "Usage"]);
  await app.screenshots("usage-pod");

  await app.go("~/kind/Node?kind=Node&key=node-1");
  await app.waitForText("1.2 / 7.8");
  await app.waitForText("1 core requested", ["region", "Usage"]);
  await app.screenshots("usage-node");

  await app.go("~/overview");
  await app.waitForText(/1\.5 cores\s+of 23\.4 cores/, ["region", "Usage"]);
  await app.waitForText("Only 2 of 3 nodes measured", ["region", "Usage"]);
  await app.screenshots("usage-overview");
  expect(await app.violations()).toEqual([]);
});
