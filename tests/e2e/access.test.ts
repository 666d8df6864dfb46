import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { Key, until } from "../support";
import { DIALOG, suiteApp, suiteLab } from "../support/suite";

const pod = (namespace: string, name: string) => ({
  apiVersion: "v1",
  kind: "Pod",
  metadata: { namespace, name },
  spec: { containers: [{ name: "app", image: "app" }] },
});

const lab = suiteLab({ controllerManager: false });
beforeAll(async () => {
  await lab.kubectl("create", "namespace", "shared");
  await lab.kubectl("-n", "shared", "create", "role", "viewer", "--verb=get,list,watch", "--resource=pods");
  await lab.kubectl("-n", "shared", "create", "rolebinding", "viewer", "--role=viewer", "--user=developer");
  await lab.apply(pod(lab.userNamespace, "ours"), pod("shared", "borrowed"), pod("default", "theirs"));
});
const app = suiteApp(() => ({ lab, args: ["--context", lab.userContext], keychain: true }));

test("a namespace-only user sees their own objects, and is told what is forbidden", async () => {
  await app.waitForText(/Pods\s+1\+\s+Some namespaces/, ["list", "Health"]);
  await app.waitForText("How full the nodes are is not known. You may not list nodes.");
  await app.waitForText("No problem in what was read");
  await app.screenshots("confined-overview");
  expect(await app.violations()).toEqual([]);

  await app.go("~/kind/Node");
  await app.waitForText("Not allowed");
  expect(await app.text()).not.toContain("No nodes");
  const create = await app.find("button", "New");
  await until("New to be disabled", () => create.getAttribute("aria-disabled"));

  await app.go("~/kind/Pod");
  await app.find("link", "ours");
  await app.waitForText(`You may read only these namespaces: ${lab.userNamespace}`);
  expect(await app.text()).not.toMatch(/theirs|borrowed/);
});

test("they add a namespace that they may only read, where actions are disabled with the reason", async () => {
  await app.go("~/kind/Pod");
  await app.click("button", "Connection settings");
  await app.fill("Namespaces", "shared", DIALOG);
  await app.click("button", "Save");
  await app.click("link", "borrowed");
  await app.click("button", "More actions");
  const denied = await app.find("menuitem", /Delete.*You may not delete pods in shared/);
  expect(await denied.getAttribute("aria-disabled")).toBe("true");
  await app.screenshots("confined-denied");
  await app.press(Key.Escape);
});

test("they can change what is theirs", async () => {
  await app.click("link", "ours");
  await app.waitForText(`Pod in ${lab.userNamespace}`);
  await app.click("button", "More actions");
  await app.click("menuitem", "Delete");
  await app.click("button", "Delete", DIALOG);
  await until("the pod to go", async () => (await lab.get("pods", "-n", lab.userNamespace)).items.length === 0);
  await app.click("button", "Close", DIALOG);
});

test("a cluster is added by address, authority and token, and the token is never stored plain", async () => {
  const { clusters, users } = JSON.parse(readFileSync(lab.kubeconfig, "utf8"));
  const { token } = users[0].user;
  await app.click("button", /Add a connection/i);
  await app.click("menuitem", /Kubernetes by token/);
  await app.fill("Address", lab.server);
  await app.fill("Token", "wrong");
  await app.fill("Name", "by-token", DIALOG);
  await app.click("button", "Connect", DIALOG);
  await app.waitForText("is not trusted");
  await app.click("field", "Certificate authority");
  const authority = clusters[0].cluster["certificate-authority-data"];
  await app.browser.execute((pasted) => document.execCommand("insertText", false, pasted), authority);
  await app.click("button", "Connect", DIALOG);
  await app.waitForText("does not accept the token");
  await app.screenshots("add-server");
  expect(await app.violations()).toEqual([]);
  await app.fill("Token", token);
  await app.click("button", "Connect", DIALOG);
  await app.waitUntilGone("dialog");
  const connection = (await app.route()).split("/")[1];

  await app.relaunch([]);
  await app.go(`/${connection}/kind/Pod`);
  await app.find("link", "theirs");
  const entries = readdirSync(join(app.home, "data", "quarterdeck"), { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile()).map((file) => readFileSync(join(file.parentPath, file.name)));
  expect(files.some((content) => content.includes("by-token"))).toBe(true);
  expect(files.some((content) => content.includes(token))).toBe(false);
});
