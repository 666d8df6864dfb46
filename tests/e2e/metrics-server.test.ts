// The window beside the real metrics server. Each test goes on from where the last one ended.
import { beforeAll, describe, expect, test } from "vitest";
import { serveResourceMetrics } from "../stand-ins/resource-metrics";
import { until, type Within } from "../support";
import { METRICS_SERVER, registerMetricsServer } from "../support/metrics-server";
import { DETAILS, DIALOG, forSuite, look, suiteApp, suiteLab } from "../support/suite";

const USAGE: Within = ["region", "Usage"];
/** The server scrapes, the API server finds it available and the app polls, each at its own pace. */
const PATIENCE = 300_000;

const pod = (name: string, ...containers: string[]) => ({
  apiVersion: "v1",
  kind: "Pod",
  metadata: { name },
  spec: {
    nodeName: "node-1",
    containers: containers.map((name) => ({ name, image: name, resources: { requests: { cpu: "500m" } } })),
  },
});

describe.skipIf(!METRICS_SERVER)("beside the metrics server", { shuffle: false }, () => {
  const startedAt = Date.now() - 3_600_000;
  const containers = [
    { pod: "web", name: "app", cores: 0.1993, mebibytes: 100, startedAt },
    { pod: "web", name: "proxy", cores: 0.00021, mebibytes: 20, startedAt },
  ];
  let isSecondNodeUp = true;

  const lab = suiteLab({ nodes: 2, scheduler: false, controllerManager: false });
  beforeAll(() => lab.apply(pod("web", "app", "proxy"), pod("young", "app")));
  forSuite(() => serveResourceMetrics(lab, "node-1", () => ({ cores: 1.1995, mebibytes: 900, startedAt, containers })));
  forSuite(() => {
    const use = { cores: 0.2995, mebibytes: 500, startedAt, containers: [] };
    return serveResourceMetrics(lab, "node-2", () => (isSecondNodeUp ? use : undefined));
  });
  const server = forSuite(() => registerMetricsServer(lab, METRICS_SERVER ?? ""));
  const app = suiteApp({ lab });
  const shows = (text: RegExp, within?: Within) =>
    until(`${text}`, async () => text.test(await app.text(within)), PATIENCE);

  test("a server that has not started is said not to answer, and is found once it does", async () => {
    await app.resize(1280, 720);
    await app.waitForText("the metrics API does not answer", USAGE);
    await look(app, "metrics-starting");
    server.start();
    await shows(/1\.5 cores\s+of 15\.6 cores/, USAGE);
    await app.waitForText("All nodes", USAGE);
  });

  test("the columns and charts agree with kubectl top, and a pod with no reading has none", async () => {
    await app.go("~/kind/Pod?kind=Pod&key=default/young");
    await shows(/no reading for this/, USAGE);
    await app.go("~/kind/Pod");
    await shows(/web.*\s0\.2\s+120 MiB/s, ["table", "Pods"]);
    expect(await lab.run("top pod --no-headers")).toMatch(/^web\s+200m\s+120Mi\s*$/);
    await look(app, "metrics-pods");
    await app.go("~/kind/Node?kind=Node&key=node-1");
    await app.waitForText("1.2 / 7.8");
    await app.waitForText("900 MiB", USAGE);
    await look(app, "metrics-node");
  });

  test("requests are suggested after two minutes", async () => {
    await app.go("~/kind/Pod?kind=Pod&key=default/web");
    await app.click("button", "More actions", DETAILS);
    await app.click("menuitem", "Resize");
    await shows(/Observed for 2 minutes/, DIALOG);
    await app.waitForText("230m", DIALOG);
    await look(app, "metrics-suggestion");
    await app.click("button", "Close dialog");
  });

  test("a pod keeps its past while the server is down and after it restarts", async () => {
    await server.stop();
    await shows(/the metrics API does not answer/, USAGE);
    await app.find("columnheader", /CPU requested/);
    await look(app, "metrics-down");
    for (const container of containers) container.mebibytes *= 2;
    server.start();
    await shows(/240 MiB/, USAGE);
    await app.find("img", /Memory.*from 120 MiB to 240 MiB/);
    await look(app, "metrics-pod");
  });

  test("a total says so when a node is missing from it", async () => {
    isSecondNodeUp = false;
    await app.go("~/overview");
    await shows(/Only 1 of 2 nodes measured/, USAGE);
    await look(app, "metrics-overview");
  });
});
