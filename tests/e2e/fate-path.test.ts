// From an empty cluster to two connected parties, as the tutorial in docs/fate.md has it.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { serveFatePods } from "../stand-ins/fate-pods";
import { until } from "../support";
import { apply, DETAILS, DIALOG, forSuite, look, suiteApp, suiteLab } from "../support/suite";

const PARTIES = ["table", "Parties"];

/** A browser that only notes the address that it was given. */
function fakeBrowser() {
  const folder = mkdtempSync(join(tmpdir(), "qd-browser-"));
  writeFileSync(join(folder, "xdg-open"), `#!/bin/sh\nprintf %s "$1" > "${folder}/address"\n`, { mode: 0o755 });
  return {
    folder,
    address: () => readFileSync(join(folder, "address"), "utf8"),
    stop: () => rmSync(folder, { recursive: true }),
  };
}

const lab = suiteLab();
forSuite(() => serveFatePods(lab));
const browser = forSuite(fakeBrowser);
const app = suiteApp(() => ({ lab, env: { PATH: `${browser.folder}:${process.env.PATH}` } }));

let cluster = "";
let kubefate = "";
const connectionOnScreen = async () => (await app.route()).split("/")[1];

test("installing KubeFATE ends connected to it, once its pod runs", async () => {
  await lab.run("cordon node-1 node-2 node-3");
  await app.go("~/federation");
  cluster = await connectionOnScreen();
  await app.click("button", "Install KubeFATE");
  await app.click("button", "Install as plain objects");
  await apply(app, /Applied/);
  await app.waitForText(/kube-fate\/kubefate has no ready pod. No node can take it: .*unschedulable/);
  await app.find("link", "Show its Service");
  await look(app, "fate-waiting");

  await lab.run("uncordon node-1 node-2 node-3");
  await app.find("link", "Design a federation");
  kubefate = await connectionOnScreen();
  expect(kubefate).not.toBe(cluster);
});

test("two parties are designed on a new storage cluster, and come up connected", async () => {
  await app.go(`/${cluster}/storage`);
  await app.click("button", "Install the CRDs");
  await apply(app, /Applied/);
  await app.click("button", "New storage cluster");
  await app.fill("Name", "shares");
  await app.click("checkbox", "node-1");
  await app.click("button", "Review");
  await apply(app, /Applied/);
  await app.go(`/${kubefate}/federation`);
  await app.click("link", "Design a federation");
  for (const [position, id] of [
    [1, "9999"],
    [2, "10000"],
  ]) {
    await app.fill(`Id of new party ${position}`, id);
    await app.fill(`Address of new party ${position}`, "192.0.2.1");
  }
  await app.choose("Storage", "default.shares");
  await app.find("img", "Routes: 2 matching");
  await app.click("button", "Review");
  await app.waitForText("Create PersistentVolume default.shares.fate-9999.data-mysql-0", DIALOG);
  expect(await app.text(DIALOG)).not.toContain("does not exist yet");
  await look(app, "fate-on-storage");
  await apply(app, "Applied and ready");
  const { items: claims } = await lab.get("pvc", "--namespace=fate-10000");
  expect(claims.map(({ spec }) => spec.volumeName)).toContain("default.shares.fate-10000.data-dir-nodemanager-1");
  await app.waitForText(/Party 9999[\s\S]+7\/7 ready[\s\S]+Party 10000[\s\S]+7\/7 ready/, PARTIES);
  await app.find("img", "Routes: 2 matching");
  await app.find("button", "Notebook of fate-10000");
  await look(app, "fate-running");
});

test("their route is tested on a party's own FATE-Flow", async () => {
  await app.click("button", "Test route between Party 9999 and Party 10000");
  await app.waitForText(/Party 10000, as host\s+secure_add_example_0/, DIALOG);
  await apply(app, "Applied and ready");
  await app.find("img", "Routes: 2 tested");
});

test("FATEBoard and the jobs of a party open with one click", async () => {
  await app.click("button", "FATEBoard of fate-9999", PARTIES);
  const address = await until("the browser to open", browser.address);
  expect(new URL(address).hostname).toBe("127.0.0.1");
  expect(await (await fetch(address)).text()).toBe("A web page of a party");
  await app.click("button", /^Stop 127/);
  await app.click("button", "Close this tab");

  await app.click("button", "Jobs of fate-9999", PARTIES);
  await app.waitForText(/FATE-Flow of fate-9999 on lab\s+Live/);
  await app.go(`/${kubefate}/federation`);
});

test("a party that is down says why, with links into its cluster", async () => {
  await lab.run("set image statefulset/mysql mysql=mysql:missing --namespace=fate-9999");
  await lab.run("create quota full --hard=pods=1 --namespace=fate-10000");
  await lab.run("wait quota/full --for=jsonpath={.status.hard.pods}=1 --namespace=fate-10000");
  await lab.run("delete pod python-0 --namespace=fate-10000");
  await app.waitForText(/mysql: Its image cannot be pulled\s+Failed to pull image "mysql:missing": not found/);
  await app.waitForText(/python: A quota refuses its pods\s+.*exceeded quota: full/);
  await app.click("link", "Party 10000", PARTIES);
  await app.find("button", "Notebook of fate-10000", DETAILS);
  await app.find("link", "ResourceQuota full", DETAILS);
  await look(app, "fate-causes");
  await app.click("link", "ResourceQuota full", DETAILS);
  expect(await connectionOnScreen()).toBe(cluster);
});

test("the connection outlasts a restart of the app, of its pod and of the cluster's server", async () => {
  await app.relaunch();
  await app.go(`/${cluster}/federation`);
  await app.find("button", "FATEBoard of fate-9999");
  await app.find("button", "Connect to kube-fate/kubefate");
  await look(app, "fate-cluster");
  await app.click("button", "Connect to kube-fate/kubefate");
  await app.waitForText("Party 10000", PARTIES);
  expect(await connectionOnScreen()).toBe(kubefate);

  await lab.run("scale deployment/kubefate --replicas=0 --namespace=kube-fate");
  await app.waitForText("has no ready pod. Scaled to zero");
  await lab.run("scale deployment/kubefate --replicas=1 --namespace=kube-fate");
  await app.waitForNoText("out of date");

  await lab.killApiServer();
  await app.waitForText("Its cluster is out of reach");
  await lab.restartApiServer();
  await app.waitForNoText("out of date");
  await app.click("link", "Party 9999", PARTIES);
  await app.click("button", "Logs", DETAILS);
  await app.choose("Container", "mysql");
  await app.waitForText("ready for connections", ["log", "Log lines"]);
});
