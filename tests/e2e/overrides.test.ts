// No controller runs here, so the Sample's folder does as well as a lab: all that is shown is worked out by the app.
import { beforeAll, test } from "vitest";
import type { Within } from "../support/app";
import { apply, DETAILS, DIALOG, look, suiteApp } from "../support/suite";

const POLICY = "OverridePolicy.core.kubeadmiral.io";
const RECEIVES: Within = ["region", "What each cluster receives"];
const PLACEMENT: Within = ["region", "Fleet placement"];
const CHANGES: Within = ["region", "What it changes"];

const app = suiteApp({ keyboardOnly: true });
beforeAll(async () => {
  await app.waitForText("An offline sample");
  await app.resize(1280, 720);
});

async function show(region: Within, picture: string) {
  const element = await app.find(...(region as ["region", string]));
  await app.browser.execute((own) => (own as unknown as HTMLElement).scrollIntoView(), element);
  await look(app, picture);
}

test("a workload shows what each cluster receives, and what follows it", async () => {
  await app.goToObject("Deployment.apps", "global/api");
  await app.waitForText(/eu-mirror, rule 1\s+-.*\s+\+.*eu\.example\.com\/global\/api/, RECEIVES);
  await app.waitForText(/api-settings\s+ConfigMap\s+Follows/, ["region", "Followers"]);
  await show(RECEIVES, "overrides-received");
});

test("a policy's form tells of a failure as it is typed, and Review lists what changes", async () => {
  await app.goToObject(POLICY, "global/eu-mirror");
  await app.click("button", "Edit", DETAILS);
  await app.waitForText("Nothing changes, of 1 workload", CHANGES);
  await app.click("button", "Add patch");
  await app.fill("Value", "5");
  await app.fill("Path", "/spec/scale/to");
  await app.waitForText("1 workload would be held up", CHANGES);
  await app.waitForText(/Deployment api: .* the object has no \/spec\/scale/);
  await look(app, "overrides-form");
  await app.fill("Path", "/spec/replicas");
  await app.waitForText("1 workload would change in 2 clusters", CHANGES);
  await app.click("button", "Review");
  await app.waitForText(/Deployment global\/api\s+eu-north; eu-west/, DIALOG);
  await look(app, "overrides-review");
  await apply(app, /Saved|Applied/);
  await app.goToObject("Deployment.apps", "global/api");
  await app.waitForText("18 replicas in 3 clusters", PLACEMENT);
});

test("a workload that names a missing policy is told that it would be held up", async () => {
  await app.goToObject("Deployment.apps", "global/sessions");
  await app.click("button", "Edit", DETAILS);
  await app.fill("Override policy", "eu-mirror");
  await app.waitForText("eu.example.com/global/sessions", RECEIVES);
  await app.fill("Override policy", "gone");
  await app.waitForText("Held up by OverridePolicy gone", PLACEMENT);
  await look(app, "overrides-held");
});
