import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { Key } from "../support";
import { confirmReview, DETAILS, DIALOG, forSuite, suiteApp } from "../support/suite";

const FILES = {
  "prod/kustomization.yaml": "resources: [https://example.org/base]\npatches: [{path: size.yaml}]\n",
  "prod/size.yaml": "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n  replica: 2\n",
  "ini.yaml": 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ini}\ndata:\n  app.ini: "[main]\\r\\nlevel=1\\r\\n"\n',
  "secret.yaml": "apiVersion: v1\nkind: Secret\nmetadata: {name: database}\ndata:\n  a: ENC[x]\nsops: {mac: x}\n",
};

const folder = forSuite(() => {
  const path = mkdtempSync(join(tmpdir(), "checkout-"));
  for (const [name, text] of Object.entries(FILES)) {
    mkdirSync(dirname(join(path, name)), { recursive: true });
    writeFileSync(join(path, name), text);
  }
  return { path, stop: () => rmSync(path, { recursive: true }) };
});
const app = suiteApp(() => ({ args: ["--folder", folder.path] }));

test("a patch is edited as a fragment", async () => {
  await app.go("~/kind/Deployment.apps");
  await app.waitForText("Patch", ["row", /prod\/size.yaml/]);
  await app.click("link", "web");
  await app.click("button", "Edit", DETAILS);
  await app.click("button", "Rename to replicas", ["complementary", "Checks"]);
  await app.waitForText("replicas: 2", ["textbox", "YAML"]);
  await app.click("button", "Review");
  await confirmReview(app);
  await app.click("button", "Close", DIALOG);
  const mended = FILES["prod/size.yaml"].replace("replica:", "replicas:");
  expect(readFileSync(join(folder.path, "prod/size.yaml"), "utf8")).toBe(mended);
});

test("typing into a value keeps its carriage returns", async () => {
  await app.go("~/kind/ConfigMap");
  await app.click("link", "ini");
  await app.click("button", "Edit", DETAILS);
  await app.click("field", /^(?!Key of).*app\.ini/);
  await app.press(Key.Ctrl, Key.End);
  await app.type("x");
  await app.waitForText(String.raw`"[main]\r\nlevel=1\r\nx"`, ["textbox", "YAML"]);
});

test("a SOPS file is shown as encrypted, and cannot be edited", async () => {
  await app.go("~/kind/Secret");
  await app.waitForText("Encrypted", ["row", /secret.yaml/]);
  await app.click("link", "database");
  await app.waitForText("secret.yaml is encrypted with SOPS", DETAILS);
  await app.screenshot("sops-secret");
  await app.click("button", "Edit", DETAILS);
  await app.waitForText(/Edit it with[\s\S]*Edit it with/);
  await app.screenshot("sops-edit");
});
