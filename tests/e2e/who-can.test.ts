import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { DETAILS, DIALOG, forSuite, suiteApp } from "../support/suite";

const RBAC = "apiVersion: rbac.authorization.k8s.io/v1";
const ACCESS = `
apiVersion: v1
kind: ServiceAccount
metadata: {name: web, namespace: shop}
---
${RBAC}
kind: ClusterRole
metadata: {name: reader}
aggregationRule: {clusterRoleSelectors: [{matchLabels: {part-of: reader}}]}
---
${RBAC}
kind: ClusterRole
metadata: {name: secret-reader, labels: {part-of: reader}}
rules: [{apiGroups: [""], resources: [secrets], verbs: [get, list]}]
---
${RBAC}
kind: RoleBinding
metadata: {name: readers, namespace: shop}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reader}
subjects: [{kind: ServiceAccount, name: web}]
`;
const VIEWERS = `
${RBAC}
kind: ClusterRoleBinding
metadata: {name: viewers}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
subjects: [{kind: User, name: ada}]
`;

const folder = forSuite(() => {
  const path = mkdtempSync(join(tmpdir(), "access-"));
  writeFileSync(join(path, "access.yaml"), ACCESS);
  return { path, stop: () => rmSync(path, { recursive: true }) };
});
const app = suiteApp(() => ({ args: ["--folder", folder.path] }));

test("a question leads to an account, its rule, and what deleting that role would take away", async () => {
  await app.click("button", "Access", ["navigation", "Pages"]);
  await app.click("link", "Access overview");
  await app.fill("Namespace", "shop");
  await app.waitForText("1 subject can get secrets in shop");
  await app.waitForText("aggregated from ClusterRole secret-reader");
  expect(await app.violations()).toEqual([]);

  writeFileSync(join(folder.path, "viewers.yaml"), VIEWERS);
  await app.waitForText("What ClusterRole view allows is not known");
  await app.waitForText("At least 1 subject can get secrets in shop");
  await app.screenshot("who-can");

  await app.click("link", "ServiceAccount shop/web");
  await app.waitForText("Can read Secrets", ["region", "In shop"]);
  await app.click("button", "secrets");
  await app.waitForText("get, list on secrets");
  await app.screenshot("account-can");
  await app.click("link", "ClusterRole secret-reader");
  await app.waitForText("as a part of ClusterRole reader", ["region", "Bound subjects"]);
  expect(await app.violations()).toEqual([]);

  await app.click("button", "More actions", DETAILS);
  await app.click("menuitem", /^Delete/);
  await app.waitForText("ServiceAccount shop/web loses these permissions in shop", DIALOG);
});
