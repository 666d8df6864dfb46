import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { confirmReview, DETAILS, DIALOG, forSuite, look, suiteApp } from "../support/suite";

const SHOP = `apiVersion: v1
kind: ConfigMap
metadata: {name: settings, namespace: shop}
data:
  mode: fast
---
apiVersion: v1
kind: Secret
metadata: {name: db, namespace: shop}
stringData: {url: hunter2}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: web
          image: web:1
          envFrom: [{configMapRef: {name: settings}}, {secretRef: {name: kept-elsewhere}}]
          env: [{name: URL, valueFrom: {secretKeyRef: {name: db, key: url}}}]
---
apiVersion: v1
kind: Service
metadata: {name: web, namespace: shop}
spec:
  selector: {app: wbe}
  ports: [{port: 80}]
---
apiVersion: example.com/v1
kind: Certificate
metadata: {name: front, namespace: shop}
status:
  conditions: [{type: Ready, status: "False", message: The certificate has expired.}]
`;

const folder = forSuite(() => {
  const path = mkdtempSync(join(tmpdir(), "impact-"));
  writeFileSync(join(path, "shop.yaml"), SHOP);
  const saved = () => readFileSync(join(path, "shop.yaml"), "utf8");
  return { path, saved, stop: () => rmSync(path, { recursive: true }) };
});
const app = suiteApp(() => ({ args: ["--folder", folder.path] }));

test("the overview shows what is broken, and not what the folder merely lacks", async () => {
  await app.waitForText("No pod has the labels app=wbe");
  await app.waitForText("The certificate has expired.");
  expect(await app.text()).not.toContain("kept-elsewhere");
  await look(app, "impact-attention");
});

test("a Secret says who uses it, and so does the review of its delete", async () => {
  await app.goToObject("Secret", "shop/db");
  await app.waitForText("Used by", DETAILS);
  await app.find("link", "web", DETAILS);
  await app.screenshots("impact-used-by");
  await app.click("button", "More actions");
  await app.click("menuitem", "Delete");
  await app.waitForText("Running pods go on, but new ones cannot start.", DIALOG);
  await app.find("link", "web", DIALOG);
  expect(await app.text(DIALOG)).not.toContain("hunter2");
  await app.screenshots("impact-delete");
  await app.click("button", "Cancel", DIALOG);
});

test("a changed ConfigMap restarts its reader in the same change, and Undo takes both back", async () => {
  await app.goToObject("ConfigMap", "shop/settings");
  await app.click("button", "Edit", DETAILS);
  await app.fill("key mode", "slow");
  await app.waitForText("needs a restart to see this change");
  await app.click("button", "Review");
  await app.find("button", "Restart it too", DIALOG);
  await app.screenshots("impact-restart");
  await app.click("button", "Restart it too", DIALOG);
  await app.waitForNoText("needs a restart to see this change", DIALOG);
  await confirmReview(app);
  await app.find("button", "Undo", DIALOG);
  expect(folder.saved()).toMatch(/mode: slow.*restartedAt/s);

  await app.click("button", "Undo", DIALOG);
  await app.find("dialog", /^Undo/);
  await confirmReview(app);
  await expect.poll(folder.saved, { timeout: 60_000 }).toBe(SHOP);
});
