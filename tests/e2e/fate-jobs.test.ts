import { join } from "node:path";
import { beforeAll, test } from "vitest";
import { Daemon, ROOT } from "../support";
import { apply, confirmReview, DIALOG, forSuite, look, suiteApp } from "../support/suite";

const TESTS = ["table", "Route tests"];

const flow = forSuite(() => new Daemon([process.execPath, join(ROOT, "tests/stand-ins/fateflow.mjs"), "--party=9001"]));
let address = "";
beforeAll(async () => {
  address = await flow.firstLine();
});
const app = suiteApp();

test("a training job is written in the form, and Review finds that its table is missing", async () => {
  await app.go("/");
  await app.click("button", /^Add connection/);
  await app.click("menuitem", /^FATE-Flow service/);
  await app.fill("Address", address);
  await app.click("button", "Connect", DIALOG);
  await app.click("link", "Jobs");
  await app.click("button", /^New/);
  await app.choose("Starting point", "Boosted tree: Trains and evaluates SecureBoost");
  // It is filled in only if the service has named its party by now.
  await app.fill("Guest", "9001");
  await app.fill("Host", "9002");
  for (const role of ["Guest", "Host"]) {
    await app.fill(`${role}'s table`, "patients");
    await app.fill(`${role}'s namespace`, "study");
  }
  await app.waitForText("The job is sent to this party");
  await look(app, "fate-job-form");

  await app.click("button", "Review");
  await app.waitForText(/Party 9002, as host\s+reader_0 → psi_0 → tree_0\s+reads study\/patients/, DIALOG);
  await app.waitForText("FATE-Flow has no table", DIALOG);
  await app.click("button", "Close dialog");
});

test("a route is tested, stays so after a restart, and stops being so once a party changes", async () => {
  await app.go("/sample/federation");
  await app.click("button", "Test route between Party 9001 and Party 9002");
  await app.waitForText(/Party 9002, as host\s+toy_example_0/, DIALOG);
  await confirmReview(app);
  await app.waitForText("Applied and ready", DIALOG);
  await app.click("button", "Close dialog");
  await app.waitForText(/Tested\s+The toy job succeeded in \d+ s/, TESTS);
  await look(app, "fate-route-tested");

  await app.kill();
  await app.relaunch();
  await app.go("/sample/federation");
  await app.find("img", "Routes: 1 broken, 3 matching, 2 tested");

  await app.click("button", "Use port 31291");
  await apply(app, "Saved");
  await app.find("img", "Routes: 6 matching");
  await app.waitForText("has changed since the last test", TESTS);
});

test("a route to a party that does not answer shows the cause", async () => {
  await app.click("link", "Add parties");
  await app.click("button", "Paste a peering card");
  const card = "{partyId: 404, engine: Eggroll, version: v1.11.2, address: far.example, ports: {rollsite: 9370}}";
  await app.fill("Peering card 1", `fatePeeringCard: ${card}`);
  await app.find("tab", "riverside (updated)");
  await app.click("button", "Review");
  await apply(app, "Saved");
  await app.click("button", "Test route between Party 404 and Party 9001");
  await apply(app, "Failed, and nothing was changed");
  await app.waitForText(/Test failed\s+.*create job failed/, TESTS);
  await app.find("img", /1 test failed/);
  await app.waitForText("but a test failed");
});
