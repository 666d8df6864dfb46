// A new user's jobs, one after another in one window, with no pointer and no typed address.

import { beforeAll, expect, test } from "vitest";
import { call, startMaster, startWorker } from "../stand-ins/podling";
import { Key } from "../support";
import { apply, DETAILS, DIALOG, suiteApp, suiteLab } from "../support/suite";

const lab = suiteLab();
const app = suiteApp({ lab, keyboardOnly: true });
beforeAll(() => app.resize(1024, 700));

async function jumpTo(name, typed = name) {
  await app.press(Key.Ctrl, "k");
  await app.fill("Command palette", typed);
  await app.click("option", new RegExp(`^${name}`));
  await app.waitUntilGone("dialog");
}

async function reviewAndApply(name, outcome) {
  await app.screenshots(`job-${name}`);
  await app.press(Key.Ctrl, Key.Enter);
  await apply(app, outcome);
}

test("find why a pod is pending, and fix it", async () => {
  await lab.run("create deployment web --image=app:1 --port=8080 --replicas=0");
  await lab.run("set resources deployment/web --requests=cpu=64");
  await lab.run("scale deployment/web --replicas=1");
  await app.click("link", "Pods", ["navigation", "Pages"]);
  await app.click("link", /^web-/);
  await app.waitForText("lower the CPU request from 64", DETAILS);
  await app.find("link", "node-1", DETAILS);
  await app.screenshots("job-pending");
  await app.click("button", "Edit its spec");
  await app.fill("CPU request", "1");
  await app.waitForText("1 pod would run");
  await reviewAndApply("fix", "Applied and ready");
  expect((await lab.get("deployment/web")).status.readyReplicas).toBe(1);
});

test("publish a service", async () => {
  await app.click("link", "web");
  await app.click("button", "More actions", DETAILS);
  await app.click("menuitem", "Expose with a Service");
  await app.choose("Type", "Node port");
  await reviewAndApply("publish", "Applied");
  const { spec } = await lab.get("service/web");
  expect(spec).toMatchObject({ type: "NodePort", selector: { app: "web" }, ports: [{ port: 8080 }] });
});

test("undo a mistake", async () => {
  await jumpTo("Services", "svc");
  await app.click("link", "web");
  await app.click("button", "More actions", DETAILS);
  await app.click("menuitem", "Delete");
  await app.click("button", "Delete", DIALOG);
  await app.click("button", "Close", DIALOG);
  await app.waitUntilGone("link", "web");
  await jumpTo("History");
  await app.click("button", "Undo", ["listitem", "Delete Service web"]);
  await apply(app, "Applied");
  expect((await lab.get("service/web")).spec.type).toBe("NodePort");
});

test("drain a node", async () => {
  const { nodeName } = (await lab.get("pods")).items[0].spec;
  await jumpTo("Nodes");
  await app.click("link", nodeName);
  await app.click("button", "Drain");
  await app.waitForText("1 pod would move", DIALOG);
  await app.screenshots("job-drain");
  await app.click("button", "Review", DIALOG);
  await apply(app, "Gone");
  expect((await lab.get("pods", `--field-selector=spec.nodeName=${nodeName}`)).items).toEqual([]);
  await lab.run(`uncordon ${nodeName}`);
});

test("stand up NFS", async () => {
  await jumpTo("Storage");
  await app.click("button", "Install the CRDs");
  await apply(app, "Applied");
  await app.click("button", "New storage cluster");
  await app.fill("Name", "shares");
  await app.click("checkbox", "node-2");
  await app.fill("Directories on every node", "/exports");
  await reviewAndApply("storage", "Applied and ready");
  expect((await lab.get("persistentvolumes")).items[0].spec.nfs.path).toBe("/exports");
});

test("spread a workload over a fleet", async () => {
  await app.click("link", "Sample", ["navigation", "Connections"]);
  await app.waitForText("An offline sample");
  await jumpTo("Deployments", "deploy");
  await app.fill("Search", "storefront");
  await app.click("link", "storefront");
  await app.click("button", "Edit", DETAILS);
  await app.fill("Cluster policy", "everywhere");
  await app.waitForText(/eu-west\s+0 → \d/, ["region", "Fleet placement"]);
  await reviewAndApply("fleet", "Saved");
});

test("wire two FATE parties", async () => {
  await jumpTo("Federation");
  await app.click("link", "Add parties");
  await app.fill("Id of new party 1", "7001");
  await app.fill("Address of new party 1", "192.0.2.1");
  await app.click("button", "Add party");
  await app.fill("Id of new party 2", "7002");
  await app.fill("Address of new party 2", "192.0.2.2");
  await app.find("tab", /7002/);
  await app.screenshots("job-fate");
  await app.click("button", "Review");
  await apply(app, "Saved");
  await app.waitForText(/Party 7001\s+Party 7002\s+Matching/, ["table", "Routes"]);
});

test("run a Podling pod", async ({ onTestFinished }) => {
  const master = await startMaster();
  const worker = await startWorker(master.url);
  onTestFinished(() => [worker, master].forEach((server) => void server.stop()));
  await call(master.url, "POST", "nodes/register", {
    hostname: "127.0.0.1",
    port: worker.port,
    cpu: "2000",
    memory: 2 ** 31,
  });
  await app.click("button", "Add a connection");
  await app.click("menuitem", "Podling master…");
  await app.fill("Address", master.url, DIALOG);
  await app.press(Key.Enter);
  await app.find("link", "Tasks", ["navigation", "Pages"]);
  await jumpTo("New in Pods");
  await app.fill("Name", "web");
  await app.fill("Image", "nginx:1.27");
  await reviewAndApply("podling", "Applied and ready");
  expect(await call(master.url, "GET", "pods")).toMatchObject([{ name: "web" }]);
});

test("F6 goes round the parts of the window, and a finding leads to its field", async () => {
  await jumpTo("New in Pods");
  await app.find("complementary", "Checks");
  const part = () =>
    app.browser.execute(() => document.activeElement?.closest("[data-part]")?.getAttribute("aria-label") ?? "page");
  await app.fill("Name", "other");
  const visited = [];
  for (let presses = 0; presses < 4; presses++) {
    await app.press(Key.F6);
    visited.push(await part());
  }
  expect(visited).toEqual(["Checks", "Connections", "Pages", "page"]);
  await app.click("button", /image/i, ["complementary", "Checks"]);
  await app.type("app:1");
  expect(await (await app.find("field", "Image")).getValue()).toBe("app:1");
});
