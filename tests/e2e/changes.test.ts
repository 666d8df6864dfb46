import { expect, test } from "vitest";
import { DIALOG, look, suiteApp, suiteLab } from "../support/suite";

const lab = suiteLab();
const app = suiteApp({ lab, keychain: true });

async function edit(kind: string, key: string) {
  await app.goToObject(kind, key);
  await app.click("button", "Edit");
}

async function web() {
  const { metadata, spec } = await lab.get("deployment/web");
  return { image: spec.template.spec.containers[0].image, replicas: spec.replicas, team: metadata.labels.team };
}

test("an object that changed meanwhile is merged, and only the clash is asked about", async () => {
  await lab.run("create deployment web --image=app:1");
  await edit("Deployment.apps", "default/web");
  await app.fill("Replicas", "2");
  await app.fill(/^Image(?! pull)/, "app:missing");
  await lab.run("scale deployment/web --replicas=3");
  await lab.run("label deployment/web team=blue");

  await app.click("button", "Review");
  await app.waitForText("1 field clashes");
  expect(await (await app.find("button", "Apply")).getAttribute("aria-disabled")).toBe("true");
  await look(app, "review-clash");
  await app.click("radio", /Keep theirs/, ["group", "spec.replicas"]);
  await app.waitForNoText("Choose a side");
  await app.click("button", "Apply");
  await app.waitForText(/Applied, but not ready[\s\S]*app:missing/, DIALOG);
  await look(app, "progress-stalled");
  expect(await web()).toEqual({ image: "app:missing", replicas: 3, team: "blue" });
});

test("after a restart, history undoes that change and keeps the others'", async () => {
  await app.relaunch();
  await app.click("link", "History");
  await app.click("button", "Update Deployment web");
  await app.waitForText("app:missing");
  await look(app, "history-difference");
  await app.click("button", "Undo");
  await app.click("button", "Apply", ["dialog", "Undo: Update Deployment web"]);
  await app.waitForText("Applied and ready");
  await app.click("button", "Close");
  await app.waitForText("Undone");
  expect(await web()).toEqual({ image: "app:1", replicas: 3, team: "blue" });
});

test("a controller's pod offers its deployment", async () => {
  await lab.run("rollout status deployment/web");
  const pods = (await lab.get("pods")).items;
  const { metadata } = pods.find((pod) => !pod.metadata.deletionTimestamp);
  await edit("Pod", `default/${metadata.name}`);
  await app.fill(/^Image(?! pull)/, "app:2");
  await app.click("button", "Review");
  await app.click("button", "Edit Deployment web instead");
  await app.find("field", "Replicas");
});
