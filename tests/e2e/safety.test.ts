// What keeps a write from hitting more than was reviewed, as the window shows it.

import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { Key, type Lab } from "../support";
import { DIALOG, forSuite, look, suiteApp, suiteLab } from "../support/suite";

const folder = forSuite(() => {
  const path = mkdtempSync(join(tmpdir(), "quarterdeck-safety-"));
  return { path, stop: () => rmSync(path, { recursive: true, force: true }) };
});
const lab = suiteLab();
const other = suiteLab({ nodes: 0, scheduler: false, controllerManager: false, simulation: false });

const pointAt = (target: Lab) => writeFileSync(join(folder.path, "config"), readFileSync(target.kubeconfig));

beforeAll(() => pointAt(lab));
const app = suiteApp(() => ({ lab, env: { KUBECONFIG: join(folder.path, "config") } }));

test("Apply is not available before the verdict and the preview are on screen", async () => {
  await lab.run("create deployment web --image=app:1");
  await app.goToObject("Deployment.apps", "default/web");
  await app.click("button", "Scale");
  await app.fill("Replicas", "2", DIALOG);
  await app.browser.execute(() => {
    window.whenAvailable = [];
    new MutationObserver(() => {
      const dialog = document.querySelector("[role=dialog]");
      const apply = [...(dialog?.querySelectorAll("button") ?? [])].find((own) => own.textContent === "Apply");
      if (apply && !apply.hasAttribute("aria-disabled"))
        window.whenAvailable.push(
          dialog.textContent.includes("Where it would run") && dialog.textContent.includes("Safe to apply"),
        );
    }).observe(document.body, { subtree: true, childList: true, attributes: true });
  });
  await app.press(Key.Enter);
  await app.click("button", "Apply", DIALOG);
  await app.waitForText("Applied and ready", DIALOG);
  expect(new Set(await app.browser.execute(() => window.whenAvailable))).toEqual(new Set([true]));
  await app.click("button", "Close", DIALOG);
});

test("a delete lists what goes with it, and can orphan that", async () => {
  await app.go("~/kind/Deployment.apps");
  await app.click("checkbox", /web/);
  await app.click("button", "Delete", ["toolbar", "Selected rows"]);
  await app.waitForText("Pod (2), ReplicaSet (1)", DIALOG);
  await look(app, "review-dependents");
  await app.click("button", "Orphan them", DIALOG);
  await app.waitForText("These stay, with no owner", DIALOG);
  await app.click("button", "Delete", DIALOG);
  await app.waitForText("Gone", DIALOG);
  await app.click("button", "Close", DIALOG);
  expect((await lab.get("pods")).items.filter((pod) => !pod.metadata.deletionTimestamp)).toHaveLength(2);
});

test("a row that a filter hides is no longer ticked", async () => {
  for (const name of ["keep", "scratch"]) await lab.run(`create configmap ${name}`);
  await app.go("~/kind/ConfigMap");
  for (const name of [/keep/, /scratch/]) await app.click("checkbox", name);
  await app.waitForText("2 selected");
  await app.fill("Search", "scratch");
  await app.waitForText("1 selected");
  await app.click("button", "Delete", ["toolbar", "Selected rows"]);
  await app.click("button", "Delete", ["dialog", "Delete ConfigMap scratch"]);
  await app.waitForText("Gone", DIALOG);
  await app.click("button", "Close", DIALOG);
});

test("a Secret's pane hides kubectl's copy of its values too", async () => {
  await lab.apply({ apiVersion: "v1", kind: "Secret", metadata: { name: "db" }, stringData: { word: "swordfish" } });
  await app.goToObject("Secret", "default/db");
  await app.click("tab", "YAML");
  await app.waitForText(/last-applied-configuration: "?\(hidden\)/);
  expect(await app.text()).not.toContain("swordfish");
});

test("history says how long it is kept, and that can be changed", async () => {
  await app.click("link", "History");
  await app.click("button", "Kept for 90 days");
  await app.choose("Keep changes", "for ever", DIALOG);
  await look(app, "history-retention");
  await app.click("button", "Save", DIALOG);
  await app.find("button", "Kept for ever");
});

test("a context that is pointed at another cluster says so, and takes no undo there", async () => {
  await app.go("~/kind/ConfigMap");
  await app.find("link", "keep");
  pointAt(other);
  await app.waitForText("from the cluster that was there before");
  await look(app, "connection-replaced");
  await app.click("button", "Connect again");
  await app.waitUntilGone("link", "keep");
  await app.click("link", "History");
  await app.waitForText("On another cluster");
  await app.click("button", "Undo", ["listitem", "Delete ConfigMap scratch"]);
  await app.waitForText("This change was made on another cluster", DIALOG);
  expect(await (await app.find("button", "Apply", DIALOG)).getAttribute("aria-disabled")).toBe("true");
  await look(app, "undo-other-cluster");
});
