import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { metricsDefinitions } from "../stand-ins/metrics";
import { ROOT, until } from "../support";
import { apply, confirmReview, DETAILS, DIALOG, suiteApp, suiteLab } from "../support/suite";

const pod = (name: string, image: string) => ({
  apiVersion: "v1",
  kind: "Pod",
  metadata: { name },
  spec: {
    nodeName: "node-1",
    containers: [{ name: "app", image, resources: { requests: { cpu: "500m", memory: "256Mi" } } }],
  },
});

const lab = suiteLab({ scheduler: false });
beforeAll(async () => {
  const certificate = `--from-file=tls.crt=${join(ROOT, "tests/fixtures/expired.crt")}`;
  await lab.kubectl(
    "create",
    "secret",
    "generic",
    "shop-tls",
    "--type=kubernetes.io/tls",
    "--from-literal=tls.key=none",
    certificate,
  );
  await lab.run("create service externalname web --external-name=web.test");
  await lab.run("create ingress shop --rule=shop.test/=web:80,tls=shop-tls --rule=pay.test/=web:80,tls=shop-tls");
  await until("the default account", () => lab.run("get serviceaccount default"));
  await lab.apply(
    ...metricsDefinitions,
    pod("web", "web:1"),
    pod("lost", "web:ignore"),
    ...["old", "older"].flatMap((namespace) => [
      { apiVersion: "v1", kind: "Namespace", metadata: { name: namespace } },
      { apiVersion: "v1", kind: "ConfigMap", metadata: { namespace, name: "zone", finalizers: ["dns.test/records"] } },
    ]),
  );
  await lab.run("delete namespace old older --wait=false");
  await lab.run("delete pod lost --wait=false");
});
const app = suiteApp({ lab, keyboardOnly: true });

async function act(action: string) {
  await app.click("button", "More actions", DETAILS);
  await app.click("menuitem", action);
}

test("an expired certificate needs attention, and its Ingress says which hosts it misses", async () => {
  await app.resize(1280, 720);
  await app.waitForText("The certificate for shop.test, in Secret shop-tls.");
  await app.screenshots("certificate-attention");
  await app.go("~/kind/Ingress.networking.k8s.io?kind=Ingress.networking.k8s.io&key=default/shop");
  await app.waitForText(/Expired[\s\S]*CN=Shop[\s\S]*Not valid for\s+pay\.test/, DETAILS);
  await app.screenshots("certificate-ingress");
});

test("a stuck namespace leads to the object that holds it, and goes once its finalizer is removed", async () => {
  await app.go("~/kind/Namespace?kind=Namespace&key=old");
  await app.waitForText("dns.test/records", ["region", "What is left"]);
  await app.screenshots("stuck-namespace");
  await app.click("link", "zone", DETAILS);
  await app.waitForText("The controller of dns.test (added by kubectl", DETAILS);
  await app.click("button", "Remove a finalizer");
  await app.waitForText("what it made for this object may stay");
  await app.screenshots("stuck-finalizer");
  await app.click("button", "Review");
  await app.waitForText("is removed before its work is done", DIALOG);
  await confirmReview(app);
  await app.waitForText("Gone", DIALOG);
  expect(await app.findAll("button", "Undo", DIALOG)).toEqual([]);
  await app.click("button", "Close", DIALOG);
  expect(await lab.run("get configmap zone --namespace=old --ignore-not-found")).toBe("");
});

test("a namespace's own finalizer can be removed too", async () => {
  await app.go("~/kind/Namespace?kind=Namespace&key=older");
  await app.waitForText("Kubernetes' namespace controller", DETAILS);
  await app.click("button", "Remove a finalizer");
  await app.waitForText("stays in etcd");
  await app.click("button", "Review");
  await apply(app, /Applied/);
  expect(await lab.run("get namespace older --ignore-not-found")).toBe("");
});

test("a pod that its node never lets go is deleted by force", async () => {
  await app.go("~/kind/Pod?kind=Pod&key=default/lost");
  await act("Force deletion");
  await app.waitForText("Nothing waits for node-1 to confirm", DIALOG);
  await apply(app, /Applied/);
  expect(await lab.run("get pod lost --ignore-not-found")).toBe("");
});

test("a running pod is resized to what its usage suggests, and back", async () => {
  const start = Date.now() - 120_000;
  const measure = (seconds: number, cpu: string) =>
    lab.apply({
      apiVersion: "metrics.k8s.io/v1beta1",
      kind: "PodMetrics",
      metadata: { name: "web" },
      timestamp: new Date(start + seconds * 1000),
      containers: [{ name: "app", usage: { cpu, memory: "100Mi" } }],
    });
  const request = () => lab.run("get pod web --output=jsonpath={.spec.containers[0].resources.requests.cpu}");
  await measure(0, "200m");
  await app.go("~/kind/Pod?kind=Pod&key=default/web");
  await act("Resize");
  await app.waitForText(/200m[\s\S]*Observed for under a minute/, DIALOG);
  await measure(120, "50m");
  await app.click("button", "Use the suggestion");
  await app.waitForText("Observed for 2 minutes");
  await app.screenshots("resize");
  expect(await app.violations()).toEqual([]);
  await app.click("button", "Review");
  await app.waitForText("node-1 has room for it", DIALOG);
  await confirmReview(app);
  await until("the resize", async () => (await request()) === "230m");
  await app.click("button", "Undo");
  await apply(app, /Applied/);
  expect(await request()).toBe("500m");
});

test("a debug container is added, and its terminal says why it does not start", async () => {
  await act("Debug");
  await app.fill("Image", "tools:missing");
  await app.screenshots("debug");
  await app.click("button", "Review");
  await app.waitForText("stops after an hour", DIALOG);
  await apply(app, /Applied/);
  await app.waitForText("The debug container debug-1 did not start: ImagePullBackOff");
  expect(await lab.run("get pod web --output=jsonpath={.spec.ephemeralContainers[0].targetContainerName}")).toBe("app");
});
