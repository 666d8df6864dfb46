import { expect, test } from "vitest";
import { Key, until } from "../support";
import { DETAILS, DIALOG, look, suiteApp, suiteLab, unfoldDifferences } from "../support/suite";

const lab = suiteLab();
const app = suiteApp({ lab });

async function open(kind: string, key: string) {
  await app.goToObject(kind, key);
  await app.find("heading", key.replace(/.*\//, ""), DETAILS);
}

async function toggle(setting: string) {
  await app.click("button", "Connection settings");
  await app.click("switch", setting);
  await app.click("button", "Save");
  await app.waitUntilGone("dialog");
}

test("a Deployment that is both stalled and paused can be resumed", async () => {
  await lab.run("create namespace strict");
  await lab.run("label namespace strict pod-security.kubernetes.io/enforce=restricted");
  await lab.run("-n strict create deployment stuck --image=app:1");
  await lab.run("-n strict wait --for=condition=ReplicaFailure deployment/stuck --timeout=120s");
  await lab.run("-n strict rollout pause deployment/stuck");
  await open("Deployment.apps", "strict/stuck");
  await app.waitForText("Stalled", DETAILS);
  await app.click("button", "More actions");
  await app.find("menuitem", "Resume rollout");
  await app.screenshot("stalled-and-paused");
  await app.click("menuitem", "Resume rollout");
  await app.click("button", "Apply");
  await until(
    "the rollout to resume",
    async () => !(await lab.run("-n strict get deployment/stuck -o yaml")).includes("paused: true"),
  );
  await app.click("button", "Close");
  await lab.run("-n strict delete deployment/stuck");
});

test("scaling previews the placement, applies, and follows the rollout", async () => {
  await lab.run("create deployment web --image=app:1");
  await lab.run("set resources deployment/web --requests=cpu=3");
  await lab.run("rollout status deployment/web");
  await open("Deployment.apps", "default/web");
  await app.click("button", "Scale");
  await app.waitForText("Currently set to 1.");
  await app.fill("Replicas", "8");
  await app.waitForText("2 pods would not fit", DIALOG);
  await look(app, "scale");
  await app.fill("Replicas", "3");
  await app.press(Key.Enter);
  await unfoldDifferences(app);
  await app.waitForText("replicas: 3", ["dialog", "Scale Deployment web to 3"]);
  await look(app, "review-scale");
  await app.click("button", "Apply");
  await app.waitForText("Applied and ready");
  await until("three ready replicas", async () => (await lab.get("deployment/web")).status.readyReplicas === 3);
  await app.click("button", "Close");
});

test("a stalled rollout is rolled back to the revision before it", async () => {
  await lab.run("set image deployment/web app=app:missing");
  await until("the new revision", async () => (await lab.get("replicasets")).items.length === 3);
  await app.click("button", "More actions");
  await app.click("menuitem", "Roll back");
  await app.find("radio", /Revision 2/);
  await look(app, "roll-back");
  await app.click("button", "Review");
  await app.click("button", "Apply");
  await app.waitForText("Applied and ready");
  expect((await lab.get("deployment/web")).spec.template.spec.containers[0].image).toBe("app:1");
  await app.click("button", "Close");
});

test("a drain shows where pods would go, waits for a budget, and goes on once that allows it", async () => {
  await lab.run("scale deployment/web --replicas=1");
  await until("one pod", async () => (await lab.get("pods")).items.length === 1);
  await lab.run("create poddisruptionbudget web --selector=app=web --min-available=1");
  await lab.run("wait --for=jsonpath={.status.currentHealthy}=1 poddisruptionbudget/web --timeout=120s");
  const [pod] = (await lab.get("pods")).items;
  const node = pod.spec.nodeName;

  await open("Node", node);
  await app.click("button", "Drain");
  await app.waitForText("1 pod would hold up the drain", DIALOG);
  await look(app, "drain");
  await app.click("button", "Review");
  await app.waitForText("Will wait");
  await look(app, "review-drain");
  await app.click("button", "Apply");
  await app.waitForText(/Applying: 1 of 2 done[\s\S]*disruption budget/);
  await look(app, "progress-drain");
  await app.click("button", "Cancel the rest");
  await app.waitForText("Stopped after 1 of 2 steps");
  expect((await lab.get(`node/${node}`)).spec.unschedulable).toBe(true);
  expect((await lab.get(`pod/${pod.metadata.name}`)).metadata.deletionTimestamp).toBeUndefined();

  await app.click("button", "Continue");
  await app.click("button", "Apply");
  await app.waitForText("Applying: 0 of 1 done");
  await lab.run("scale deployment/web --replicas=2");
  await app.waitForText("Gone");
  expect((await lab.get("pods", `--field-selector=spec.nodeName=${node}`)).items).toEqual([]);
  await app.click("button", "Close");
});

test("on production, deleting several rows needs the connection's name", async () => {
  await lab.run("create configmap old-a");
  await lab.run("create configmap old-b");
  await toggle("Production");
  await app.go("~/kind/ConfigMap");
  await app.click("checkbox", "Select old-a");
  await app.click("checkbox", "Select old-b");
  await app.click("button", "Delete", ["toolbar", "Selected rows"]);
  await app.fill(`Type “${lab.context}” to confirm`, "old");
  await app.press(Key.Enter);
  await look(app, "review-delete");
  expect((await lab.get("configmaps", "old-a", "old-b")).items).toHaveLength(2);

  await app.fill(`Type “${lab.context}” to confirm`, lab.context);
  await app.click("button", "Delete", DIALOG);
  await app.find("button", "Undo");
  expect(await lab.run("get configmaps old-a old-b --ignore-not-found")).toBe("");
  await app.click("button", "Close");
});

test("the lock turns actions off, and holds for an undo from the history", async () => {
  await toggle("Read-only");
  await open("Deployment.apps", "default/web");
  expect(await (await app.find("button", "Scale")).getAttribute("aria-disabled")).toBe("true");

  await app.click("link", "History");
  await app.click("button", "Undo", ["listitem", "Delete 2 config maps"]);
  await app.waitForText("is locked read-only", DIALOG);
  expect(await (await app.find("button", "Apply")).getAttribute("aria-disabled")).toBe("true");
  await app.click("button", "Cancel");
  await look(app, "history");
});
