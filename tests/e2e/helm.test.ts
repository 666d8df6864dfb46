import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { binary, Key, ROOT } from "../support";
import { apply, DETAILS, DIALOG, look, suiteApp, suiteLab } from "../support/suite";

/** The folder of a `helm`, for the tests that need one. */
const HELM = process.env.QD_HELM;
const RELEASE = "helm/Release";

const lab = suiteLab({ nodes: 1 });
beforeAll(async () => {
  await lab.run("create namespace shop");
  await lab.apply(readFileSync(join(ROOT, "tests/fixtures/helm/releases.yaml"), "utf8"), {
    apiVersion: "v1",
    kind: "Secret",
    type: "helm.sh/release.v1",
    metadata: { name: "sh.helm.release.v1.torn.v1", namespace: "shop", labels: { owner: "helm", name: "torn" } },
    stringData: { release: "H4sIAAAA" },
  });
});
const app = suiteApp({ lab, keyboardOnly: true, env: HELM ? { PATH: HELM + delimiter + process.env.PATH } : {} });

const open = (name: string) => app.go(`~/kind/${encodeURIComponent(RELEASE)}?kind=${RELEASE}&key=shop/${name}`);

test("qdeck lists the releases of Helm 3 and Helm 4, and a damaged Secret costs only itself", () => {
  const env = { KUBECONFIG: lab.kubeconfig };
  const printed = execFileSync(binary("qdeck"), ["get", "releases", "-n", "shop", "--json"], { env, encoding: "utf8" });
  expect(JSON.parse(printed)).toMatchObject([
    { namespace: "shop", name: "api", revision: 2, status: "failed", chart: "storefront-1.2.0" },
    { namespace: "shop", name: "torn", revision: 1, status: "unreadable", chart: "" },
    { namespace: "shop", name: "web", revision: 2, status: "deployed", chart: "storefront-1.2.0" },
  ]);
});

test("a release shows its objects, its history and its differences, and its secrets only when asked", async () => {
  await app.resize(1280, 720);
  await app.find("link", "Helm releases");
  await open("torn");
  await app.waitForText("sh.helm.release.v1.torn.v1 cannot be read: its compressed data is damaged", DETAILS);
  await open("api");
  await app.waitForText("field is immutable", DETAILS);
  await app.waitForText("4 of 4 objects are not ready", DETAILS);
  expect(await app.text()).not.toContain("planted");

  await open("web");
  await app.waitForText("Every object is there, and none reports a problem", DETAILS);
  await app.waitForText("Install complete", DETAILS);
  await look(app, "helm-release");
  expect(await app.text()).not.toContain("planted");
  await app.click("button", "Show notes", DETAILS);
  await app.waitForText("Sign in to web with other-planted-word", DETAILS);
  await app.click("button", "Hide notes", DETAILS);

  await app.click("button", "Compare revisions", DETAILS);
  await app.waitForText("password: (hidden, changed)", DIALOG);
  await app.waitForText("postgres://shop:(hidden, changed)@db", DIALOG);
  expect(await app.text()).not.toContain("planted");
  await look(app, "helm-revisions");
  await app.click("switch", "Show values and secrets", DIALOG);
  await app.waitForText("password: other-planted-word", DIALOG);
  await app.press(Key.Escape);
  await app.waitUntilGone("dialog");
});

test("values are edited only once shown, and a mistake in them leads back to the editor", async () => {
  await app.click("button", "Upgrade", DETAILS);
  await app.waitForText("they stay as in revision 2", DIALOG);
  await app.click("button", "Show and edit the values", DIALOG);
  await app.waitForText("other-planted-word", DIALOG);
  await look(app, "helm-upgrade");
  await app.fill("Values", "replicas: *three", DIALOG);
  await app.click("button", "Review", DIALOG);
  await app.waitForText("The values are not valid YAML at line 1.", DIALOG);
  await app.click("button", "Back to editing", DIALOG);
  await app.waitForText("replicas: *three", DIALOG);
  await app.click("button", "Cancel", DIALOG);
  await app.waitUntilGone("dialog");
});

test.skipIf(!HELM)("Helm upgrades, rolls back and uninstalls it, each through Review", async () => {
  await app.click("button", "Upgrade", DETAILS);
  await app.click("button", "Show and edit the values", DIALOG);
  await app.fill("Values", "{replicas: 3, database: {password: third-planted-word}}", DIALOG);
  await app.click("button", "Review", DIALOG);
  await app.find("article", "Update Deployment web", DIALOG);
  await look(app, "helm-review");
  await apply(app, "Applied");
  expect((await lab.get("deploy/web", "-n", "shop")).spec.replicas).toBe(3);

  await app.click("button", "More actions", DETAILS);
  await app.click("menuitem", "Roll back");
  await app.find("radio", /Revision 2/, DIALOG);
  await look(app, "helm-roll-back");
  await app.click("button", "Review", DIALOG);
  await app.find("article", "Update Deployment web", DIALOG);
  await apply(app, "Applied");
  await app.waitForText("Rollback to 2", DETAILS);

  await app.click("button", "More actions", DETAILS);
  await app.click("menuitem", "Uninstall");
  await app.fill("Type “web” to confirm", "web", DIALOG);
  await look(app, "helm-uninstall");
  await apply(app, "Applied");
  await app.waitForText("Object not found", DETAILS);
});

test("the table follows a release that goes", async () => {
  await app.find("link", "torn");
  await lab.run("delete secret sh.helm.release.v1.torn.v1 -n shop");
  await app.waitUntilGone("link", "torn");
});
