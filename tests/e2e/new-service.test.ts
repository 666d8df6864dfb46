import { expect, test } from "vitest";
import { Key } from "../support";
import { apply, confirmReview, DETAILS, DIALOG, look, suiteApp, suiteLab } from "../support/suite";

const lab = suiteLab();
const app = suiteApp({ lab, keyboardOnly: true });

const MAP = ["region", "Map"] as ["region", string];
const focused = () => app.browser.execute(() => document.activeElement?.textContent);

test("an image and a port become a published service with one Review, and its map follows the cluster", async () => {
  await app.resize(1280, 720);
  await app.go("~/kind/Deployment.apps");
  await app.click("button", "New service");
  await app.fill("Image", "shop/cart:1");
  await app.fill("Container port", "9000");
  await app.waitForText("Other pods connect to cart.default:80.");
  await look(app, "new-service");

  await app.click("button", "Traffic");
  await app.choose("Published through", "Ingress");
  await app.fill("Host", "cart.test");
  for (const part of ["Settings in a ConfigMap", "Autoscaler", "Disruption budget", "Restrict incoming connections"]) {
    await app.click("switch", part);
  }
  await app.find("combobox", "Allowed from");
  await app.screenshots("new-service-parts");

  await app.press(Key.Ctrl, Key.Enter);
  await apply(app, /Applied/);
  const kinds = "deployment,service,ingress,configmap,hpa,pdb,networkpolicy";
  const { items } = await lab.get(kinds, "--selector=app.kubernetes.io/name=cart");
  expect(items).toHaveLength(7);
  expect(items[6].spec.ingress).toEqual([{ ports: [{ port: 9000, protocol: "TCP" }] }]);

  await app.find("link", /^Service cart (\d) of \1 ready/, MAP);
  await lab.run("delete configmap cart");
  await app.find("note", "ConfigMap cart Missing", MAP);
  await app.waitForText("New pods cannot start.", ["region", "Needs attention"]);
  await app.click("link", /^Ingress cart/, MAP);
  await app.waitForText("cart.test", DETAILS);
  await app.press(Key.Escape);
  await app.waitUntilGone(...DETAILS);
  await app.press(Key.ArrowRight);
  await app.press(Key.ArrowRight);
  expect(await focused()).toMatch(/^Deployment\s*cart/);
  await look(app, "application-map");
});

test("a role's resource brings its API group", async () => {
  await app.go("~/kind/Role.rbac.authorization.k8s.io");
  await app.click("button", "New");
  await app.fill("Name", "reader");
  await app.fill("resource 1", "deployments");
  await app.waitForText("- apps", ["textbox", "YAML"]);
  await look(app, "role-form");
  await app.press(Key.Ctrl, Key.Enter);
  await confirmReview(app);
  await app.waitForText(/Applied/, DIALOG);
  expect((await lab.get("role", "reader")).rules).toMatchObject([{ apiGroups: ["apps"], resources: ["deployments"] }]);
});

test("the palette starts in the picked namespace, and Review says that a policy there lets nothing in", async () => {
  await lab.run("create namespace shut");
  const metadata = { name: "deny", namespace: "shut" };
  await lab.apply({ apiVersion: "networking.k8s.io/v1", kind: "NetworkPolicy", metadata, spec: { podSelector: {} } });
  await app.click("button", "Close", DIALOG);
  await app.go("~/kind/Deployment.apps");
  await app.click("button", /All namespaces/);
  await app.type("shut");
  await app.find("option", "shut");
  await app.press(Key.Enter);
  await app.press(Key.Escape);
  await app.press(Key.Ctrl, "k");
  await app.type("New service from");
  await app.find("option", /New service from an image/);
  await app.press(Key.Enter);
  await app.fill("Image", "shop/till:1");
  await app.fill("Container port", "9000");
  await app.waitForText("Other pods connect to till.shut:80.");
  await app.press(Key.Ctrl, Key.Enter);
  await app.waitForText(/shut\/till\s+TCP 9000, closed by deny/, DIALOG);
  await look(app, "new-service-closed");
});
