import { expect, test } from "vitest";
import { apply, DETAILS, DIALOG, suiteApp, suiteLab } from "../support/suite";

const CLUSTER = ["region", "shares"];

const lab = suiteLab();
const app = suiteApp({ lab });

const DONE = /Applied|Deleted/;

async function remove() {
  await app.click("button", "More actions", DETAILS);
  await app.click("menuitem", /^Delete/);
}

test("an NFS cluster goes from the form to a bound claim, grows, and leaves nothing behind", async () => {
  await app.go("~/storage");
  await app.click("button", "Install the CRDs");
  await apply(app, DONE);

  await app.click("button", "New storage cluster");
  await app.fill("Name", "shares");
  await app.click("checkbox", "node-1");
  await app.fill("Directories on every node", "/exports/team");
  await app.waitForText("1 storage node would find a host", ["region", "Where it would run"]);
  await app.waitForText("/exports/team is exported as /exports");
  expect(await app.violations()).toEqual([]);
  await app.screenshots("storage-form");
  await app.click("button", "Review");
  await app.waitForText("Create PersistentVolume default.shares-node-1", DIALOG);
  await app.screenshots("storage-review");
  await apply(app, DONE);

  await app.go("~/storage");
  await app.waitForText("1 of 1 running", CLUSTER);
  await app.click("button", "Create claim for shares-node-1");
  await apply(app, DONE);
  await lab.kubectl("wait", "pvc/shares-node-1", "--for=jsonpath={.status.phase}=Bound", "--timeout=90s");
  await app.waitForText("Claimed by default/shares-node-1", CLUSTER);

  await app.click("link", "Details of shares");
  await app.click("button", "Edit", DETAILS);
  await app.click("checkbox", "node-2");
  await app.waitForText("1 of 2 shares", ["region", "Where it would run"]);
  await app.click("button", "Review");
  await app.waitForText("Create StorageNode shares-node-2", DIALOG);
  expect(await app.text(DIALOG)).not.toMatch(/(Create|Update|Delete) \w+ \S*shares-node-1/);
  await apply(app, DONE);
  await app.go("~/storage");
  await app.waitForText("2 of 2 running", CLUSTER);
  expect(await app.violations()).toEqual([]);

  await app.click("link", "Claimed by default/shares-node-1");
  await app.waitForText("Bound", DETAILS);
  await remove();
  await apply(app, DONE, "Delete");
  await app.waitForNoText("Claimed by", CLUSTER);
  await app.click("link", "Details of shares");
  await app.waitForText("shares-node-2", DETAILS);
  await remove();
  await apply(app, DONE, "Delete");

  await app.waitForText("No storage clusters yet");
  const left = async () => {
    const { items } = await lab.get("storageclusters,storagenodes,deployments,replicasets,pods,services,pv,pvc");
    return items.map(({ kind, metadata }) => `${kind} ${metadata.name}`);
  };
  await expect.poll(left, { timeout: 90_000 }).toEqual(["Service kubernetes"]);
});

test("a pod's volume chooses a storage cluster, and one change makes its claim and volume", async () => {
  await app.go("~/storage");
  await app.click("button", "New storage cluster");
  await app.fill("Name", "shares");
  await app.click("checkbox", "node-1");
  await app.click("button", "Review");
  await apply(app, DONE);

  await app.go("~/kind/Pod");
  await app.click("button", "New");
  await app.find("textbox", "YAML");
  await app.fill("Name", "notes");
  await app.fill("Image", "notes:1");
  await app.click("button", "Add volume");
  await app.choose("Source", "Volume claim");
  await app.choose("Or create a claim with the storage class", "default.shares: NFS storage cluster");
  await app.waitForText("is made in the same change");
  await app.screenshots("storage-pod-volume");
  await app.click("button", "Review");
  await app.waitForText("Create PersistentVolume default.shares.default.notes-volume-1", DIALOG);
  expect(await app.text(DIALOG)).not.toContain("stay pending");
  await app.screenshots("storage-pod-review");
  await apply(app, DONE);
  await lab.kubectl("wait", "pod/notes", "--for=condition=Ready", "--timeout=90s");

  await app.go("~/storage");
  await app.waitForText("Claimed by default/notes-volume-1", CLUSTER);
  await app.screenshots("storage-claimed");
});

test("the Sample shows its GlusterFS node that is down", async () => {
  await app.go("/sample/storage");
  await app.waitForText("2 of 3 running", ["region", "bricks"]);
  await app.waitForText("The node worker-c2 is not ready.", ["region", "bricks"]);
  await app.waitForText("Claimed by ml/models", CLUSTER);
  expect(await app.violations()).toEqual([]);
  await app.screenshots("storage-sample");
});
