import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { Daemon, ROOT } from "../support";
import { apply, DETAILS, DIALOG, forSuite, suiteApp, suiteLab } from "../support/suite";

const service = forSuite(
  () => new Daemon([process.execPath, join(ROOT, "tests/stand-ins/kubefate.mjs"), "fate:v1.8.0"]),
);
let address = "";
beforeAll(async () => {
  address = await service.firstLine();
});
const lab = suiteLab({ nodes: 1 });
const app = suiteApp({ lab, keychain: true });

// Chart 1.8 ignores `enableTLS`, so it is the upgrade that calls for certificates.
const SPEC = `name: old
namespace: default
chartName: fate
chartVersion: v1.8.0
partyId: 9999
backend: eggroll
persistence: true
modules: [python, mysql, rollsite, clustermanager, nodemanager, client]
rollsite:
  enableTLS: true
`;

async function installOldParty() {
  const post = async (path: string, body: object, token = "") => {
    const headers = { authorization: `Bearer ${token}` };
    const reply = await fetch(`${address}/v1/${path}`, { method: "POST", headers, body: JSON.stringify(body) });
    return (await reply.json()) as { token: string };
  };
  const { token } = await post("user/login", { username: "admin", password: "admin" });
  const party = { name: "old", namespace: "default", chart_name: "fate", chart_version: "v1.8.0", data: btoa(SPEC) };
  await post("cluster", party, token);
  const spec = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };
  for (const module of ["mysql", "python", "client", "nodemanager-0", "nodemanager-1"]) {
    const metadata = { name: `${module}-data`, namespace: "default" };
    await lab.apply({ apiVersion: "v1", kind: "PersistentVolumeClaim", metadata, spec });
  }
}

test("a party goes from 1.8 to 1.11 with its claims protected, and gets its certificates", async () => {
  await installOldParty();
  await app.go("/");
  await app.click("button", /^Add connection/);
  await app.click("menuitem", /^KubeFATE service/);
  await app.fill("Address", address);
  await app.fill("Password", "admin");
  await app.choose("Its Kubernetes cluster", lab.context);
  await app.click("button", "Connect", DIALOG);
  await app.click("link", "Federation");
  await app.click("link", "Party 9999", ["table", "Parties"]);

  await app.click("button", /^More/, DETAILS);
  await app.click("menuitem", /^Upgrade/);
  await app.waitForText(/mysql-data\s+Kept/, DIALOG);
  await app.waitForText("mysqldump", DIALOG);
  expect(await app.violations()).toEqual([]);
  await app.screenshots("fate-upgrade");
  await app.click("button", "Review", DIALOG);
  await app.waitForText("A new authority signs", DIALOG);
  expect(await (await app.find("button", "Apply", DIALOG)).getAttribute("aria-disabled")).toBe("true");
  await app.screenshot("fate-upgrade-review");
  await app.fill(/^Type .old. to confirm/, "old");
  await apply(app, /Applied/);

  const claim = await lab.get("pvc/nodemanager-0-data", "--namespace=default");
  expect(claim.metadata.annotations["helm.sh/resource-policy"]).toBe("keep");
  const secret = await lab.get("secret/eggroll-certs", "--namespace=default");
  expect(atob(secret.data["server.crt"])).toContain("BEGIN CERTIFICATE");
  await app.waitForText(/default\/eggroll-certs\s+Ends 2/, ["table", "Certificates"]);
  await app.waitForText(/Ends 2/, DETAILS);
  expect(await app.violations()).toEqual([]);
  await app.screenshots("fate-certificates");
});
