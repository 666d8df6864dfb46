import { gzipSync } from "node:zlib";
import { beforeAll, expect, test } from "vitest";
import { look, suiteApp, suiteLab } from "../support/suite";

const volumes = [{ name: "data", cephfs: { monitors: ["ceph:6789"] } }];
const spec = { containers: [{ name: "app", image: "web:1" }], volumes };
const template = { metadata: { labels: { app: "web" } }, spec };
const release = {
  name: "reports",
  namespace: "default",
  version: 1,
  info: { status: "deployed" },
  chart: { metadata: { name: "reports", version: "1.0.0" } },
  manifest: "apiVersion: batch/v1beta1\nkind: CronJob\nmetadata:\n  name: nightly\n",
};

const lab = suiteLab({ nodes: 0, scheduler: false, controllerManager: false });
beforeAll(() =>
  lab.apply(
    {
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata: { name: "web" },
      spec: { selector: { matchLabels: { app: "web" } }, template },
    },
    {
      apiVersion: "v1",
      kind: "Endpoints",
      metadata: { name: "database" },
      subsets: [{ addresses: [{ ip: "10.1.1.1" }] }],
    },
    { apiVersion: "v1", kind: "Pod", metadata: { name: "alone" }, spec },
    {
      apiVersion: "v1",
      kind: "Secret",
      type: "helm.sh/release.v1",
      metadata: {
        name: "sh.helm.release.v1.reports.v1",
        labels: { owner: "helm", name: "reports", status: "deployed", version: "1" },
      },
      stringData: { release: gzipSync(JSON.stringify(release)).toString("base64") },
    },
  ),
);
const app = suiteApp(() => ({ lab, args: ["--context", lab.context] }));

test("the Upgrade check lists what is removed and deprecated, and who wrote it", async () => {
  await app.resize(1280, 720);
  await app.go("~/upgrade");
  await app.waitForText("Now on Kubernetes 1.34");
  await app.waitForText(/Deployment default\/web\s+spec.template.spec.volumes\[0\].cephfs\s+kubectl/);
  await app.waitForText("Pod default/alone");
  await app.waitForText("Endpoints default/database");
  expect(await app.text()).not.toMatch(/Endpoints default\/kubernetes|Release default\/reports/);

  await app.click("checkbox", "Read Helm releases");
  await app.choose("Upgrade to", "1.36");
  await app.waitForText("Kubernetes 1.36 no longer has 2 things in use here");
  await app.waitForText("Revision 1, CronJob default/nightly");
  await look(app, "upgrade-check");

  await app.click("link", "Deployment default/web");
  await app.find("complementary", "Details");
});
