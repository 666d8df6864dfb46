// The window says of the controller's recorded objects what fleet-controller.test.ts has seen it say of the live ones.
import { copyFileSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "vitest";
import { recording, type Situation, situations, waitForSituation } from "../support/fleet-situations";
import { forSuite, look, suiteApp } from "../support/suite";

const folder = forSuite(() => {
  const path = mkdtempSync(join(tmpdir(), "qd-fleet-"));
  const hold = (situation: Situation) => {
    copyFileSync(recording(situation), join(path, ".next"));
    renameSync(join(path, ".next"), join(path, "host.yaml"));
  };
  hold("healthy");
  return { path, hold, stop: () => rmSync(path, { recursive: true }) };
});
const app = suiteApp(() => ({ args: ["--folder", folder.path], keyboardOnly: true }));

test("a removed member keeps its replicas, unless it is drained first", async () => {
  await app.go("~/what-if/fleet");
  await app.choose("Change", "Remove a cluster");
  await app.choose("Cluster", "m1");
  await app.click("button", "Add change");
  await app.waitForText("6 replicas keep running in m1");
  await app.waitForText("3 replicas keep running in m1");
  await look(app, "fleet-removed-member");
  await app.click("button", "Drain m1 first");
  await app.waitForText(/m1\s+6 → 0/);
  await app.waitForNoText("keep running");
});

test.each(situations)("%s", async (situation) => {
  folder.hold(situation);
  await waitForSituation(app, situation);
});
