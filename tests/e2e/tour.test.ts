// The steps of docs/tour.md, in its order and by its words.
import { expect, test } from "vitest";
import { apply, confirmReview, DETAILS, DIALOG, suiteApp } from "../support/suite";

const app = suiteApp();

async function open(table: string, name: string) {
  await app.click("link", table);
  await app.click("link", name, ["table", table]);
}

test("the overview shows the crash, and the pending pod says why it waits", async () => {
  await app.waitForText("CrashLoopBackOff");
  await open("Pods", "train-embeddings");
  await app.waitForText("nvidia.com/gpu", DETAILS);
  await app.screenshot("tour-pending");
});

test("an edit is previewed, applied and taken back", async () => {
  await open("Deployments", "storefront");
  await app.click("button", "Edit", DETAILS);
  await app.fill("Replicas", "8");
  await app.waitForText("8 pods would run");
  await app.fill("CPU request", "64");
  await app.waitForNoText("8 pods would run");
  await app.screenshot("tour-too-large");
  await app.fill("CPU request", "750m");
  await app.waitForText("8 pods would run");

  await app.click("button", "Review");
  await confirmReview(app);
  await app.click("button", "Undo", DIALOG);
  await app.find("dialog", /^Undo/);
  await apply(app, "Saved");
  await app.click("link", "Deployments");
  await app.find("row", /storefront.*3\/3/s);
});

test("the review of a delete names what it would break", async () => {
  await app.click("button", "Configuration");
  await open("Secrets", "payments");
  await app.click("button", "More actions");
  await app.click("menuitem", "Delete");
  await app.waitForText("new ones cannot start", DIALOG);
  expect(await app.text(DIALOG)).toContain("payments");
  await app.screenshot("tour-delete");
  await app.click("button", "Cancel", DIALOG);
});

test("a lost zone has an outcome", async () => {
  await app.click("link", "What-if");
  await app.choose("Change", "Lose a zone");
  await app.choose("Zone", "eu-west-a");
  await app.click("button", "Add change");
  await app.waitForText("storefront", ["region", "Outcome"]);
  await app.screenshot("tour-zone");
});

test("the nodes that make up for it are like one of another zone, unless you say otherwise", async () => {
  await app.choose("Change", "How many nodes are needed?");
  await app.click("button", "Add change");
  await app.waitForText("Add enough nodes like gpu-b1");
});
