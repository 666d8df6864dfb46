import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { Daemon, ROOT } from "../support";
import { apply, DETAILS, DIALOG, forSuite, suiteApp, suiteLab, unfoldDifferences } from "../support/suite";

const LOG = ["log", "Log lines"];
const ROUTES = ["table", "Routes"];

async function describeParty(app, position, id, address) {
  await app.fill(`Id of new party ${position}`, id);
  await app.fill(`Address of new party ${position}`, address);
}

describe("the Sample's federation", () => {
  const app = suiteApp();

  test("its broken route is marked, and its fix mends it", async () => {
    await app.go("~/federation");
    await app.find("img", "Routes: 1 broken, 5 matching");
    await app.waitForText("Party 9002 looks for party 9003 on port 9370");
    expect(await app.violations()).toEqual([]);
    await app.screenshots("fate-federation");

    await app.click("button", "Use port 31291");
    await unfoldDifferences(app);
    await app.waitForText("partyPort: 31291", DIALOG);
    await apply(app, "Saved");
    await app.find("img", "Routes: 6 matching");
  });

  test("a party's card holds no password, and another's card adds an unverified party to all three", async () => {
    await app.click("button", "Peering card of Party 9001");
    await app.waitForText(/address: fate.northfield.example\s+ports:\s+rollsite: 31091/, DIALOG);
    expect(await app.text(DIALOG)).not.toContain("sample-");
    expect(await app.violations()).toEqual([]);
    await app.click("button", "Close dialog");

    await app.click("link", "Add parties");
    await app.click("button", "Paste a peering card");
    const card = "{partyId: 77, engine: Eggroll, version: v1.11.2, address: far.example, ports: {rollsite: 9370}}";
    await app.fill("Peering card 1", `fatePeeringCard: ${card}`);
    await app.find("tab", "riverside (updated)");
    await app.click("button", "Review");
    await apply(app, "Saved");
    await app.find("img", "Routes: 3 unverified, 6 matching");
  });

  test("a party opens in its form, with its passwords masked", async () => {
    await app.click("button", "Edit Party 9001");
    await app.find("combobox", "Engine");
    await app.waitForText(/CPU\s+2\s+Memory\s+4 GiB\s+Disk\s+141 GiB/, ["region", "Totals of northfield"]);
    expect(await app.text()).not.toContain("sample-northfield");
    expect(await app.violations()).toEqual([]);
    await app.screenshots("fate-form");
  });
});

describe("on a cluster", () => {
  const lab = suiteLab({ nodes: 2 });
  const service = forSuite(
    () =>
      new Daemon([process.execPath, join(ROOT, "tests/stand-ins/kubefate.mjs"), "fate:v1.11.2"], {
        KUBECTL: join(lab.programs, "kubectl"),
        KUBECONFIG: lab.kubeconfig,
        HOME: join(lab.kubeconfig, ".."),
        ACCOUNT: "system:serviceaccount:kube-fate:kubefate-admin",
      }),
  );
  let address = "";
  beforeAll(async () => {
    address = await service.firstLine();
  });
  beforeAll(() => lab.run("create service nodeport in-the-way --tcp=80 --node-port=30001"));
  const app = suiteApp({ lab, keychain: true });

  test("KubeFATE is installed as plain objects, in one review", async () => {
    await app.go("~/federation");
    await app.click("button", "Install KubeFATE");
    await app.click("button", "Install as plain objects");
    await app.waitForText("kubefate-mariadb", DIALOG);
    expect(await app.violations()).toEqual([]);
    await apply(app, "Applied and ready");
    const secret = await lab.get("secret/kubefate-login", "--namespace=kube-fate");
    expect(atob(secret.data.FATECLOUD_USER_PASSWORD).length).toBeGreaterThan(20);
    const account = "--as=system:serviceaccount:kube-fate:kubefate-admin";
    expect(await lab.kubectl("auth", "can-i", "create", "statefulsets", "--namespace=default", account)).toBe("yes\n");
  });

  test("the service is added, and a wrong password is named", async () => {
    await app.go("/");
    await app.click("button", /^Add connection/);
    await app.click("menuitem", /^KubeFATE service/);
    await app.fill("Address", address);
    await app.fill("Password", "wrong");
    await app.choose("Its Kubernetes cluster", lab.context);
    await app.click("button", "Connect", DIALOG);
    await app.waitForText("refused the password of `admin`", DIALOG);
    expect(await app.violations()).toEqual([]);
    await app.fill("Password", "admin");
    await app.click("button", "Connect", DIALOG);
    await app.click("link", "Federation");
    expect(await app.findAll("link", /^(Compare|Upgrade check)$/)).toEqual([]);
  });

  test("two parties are designed and deployed, on free ports and in new namespaces", async () => {
    await app.click("link", "Design a federation");
    await describeParty(app, 1, "9999", "192.0.2.1");
    await describeParty(app, 2, "9999", "192.0.2.1");
    await app.waitForText("Another party has this id.");
    await app.fill("Id of new party 2", "10000");
    await app.find("img", "Routes: 2 matching");
    await app.waitForText("asks for 3 CPU, 8 GiB of memory and no disk", ["status", "Totals"]);
    expect(await app.violations()).toEqual([]);
    await app.screenshots("fate-designer");

    await app.click("button", "Review");
    await app.waitForText("fate-9999: 8 pods would run", DIALOG);
    await apply(app, "Applied and ready");
    await app.waitForText(/Party 10000\s+Party 9999\s+Matching\s+rollsite 192.0.2.1:30002/, ROUTES);
    await app.waitForText(/Party 9999\s+Party 10000\s+Matching\s+rollsite 192.0.2.1:30003/, ROUTES);
    expect((await lab.get("namespace/fate-9999", "namespace/fate-10000")).items).toHaveLength(2);
  });

  test("a module that crashes or is missing shows beside KubeFATE's Running, and the log hides passwords", async () => {
    await lab.run("set image statefulset/python *=python:crash --namespace=fate-9999");
    await lab.run("delete deployment/rollsite --namespace=fate-9999");
    await app.find("img", "Routes: 2 broken");
    await app.click("link", "Party 9999", ["table", "Parties"]);
    await app.waitForText(/python\s+0\/1 ready\s+Available/, DETAILS);
    await app.waitForText(/rollsite\s+Missing/, DETAILS);
    expect(await app.violations()).toEqual([]);

    await app.click("button", "Logs", DETAILS);
    await app.fill("Search the logs", "password");
    await app.waitForText(/password: \S/, LOG);
    expect(await app.text(LOG)).not.toMatch(/p[0-9a-f]{32}/);
    await app.fill("Search the logs", "query");
    const lines = Array.from({ length: 300 }, (_, number) => `query ${number}`);
    await fetch(`${address}/log`, { method: "POST", body: JSON.stringify({ container: "mysql", lines }) });
    await app.waitForText("query 299", LOG);
    await app.waitForText(/300 of [\d,]+ lines/);
    await app.screenshots("fate-logs");
    expect(await app.violations()).toEqual([]);
    await app.click("button", "Close this tab");
  });

  test("a third party updates the other two in one review, which warns of the rollback", async () => {
    await app.click("link", "Add parties");
    await describeParty(app, 1, "7", "192.0.2.7");
    await app.find("tab", "fate-10000 (updated)");
    await app.click("button", "Review");
    await app.waitForText("roll back past the last good update", DIALOG);
    await app.screenshots("fate-review");
    await apply(app, "Applied and ready");
    await app.find("img", "Routes: 6 matching");
  });

  test("the operator's dashboards tell the truth, and deleting a cluster without its Kubefate needs its name", async () => {
    const group = "app.kubefate.net";
    const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
    for (const kind of ["Kubefate", "FateCluster", "FateJob"]) {
      const plural = `${kind.toLowerCase()}s`;
      const versions = [{ name: "v1beta1", served: true, storage: true, schema }];
      const spec = { group, scope: "Namespaced", names: { kind, plural }, versions };
      await lab.apply({
        apiVersion: "apiextensions.k8s.io/v1",
        kind: "CustomResourceDefinition",
        metadata: { name: `${plural}.${group}` },
        spec,
      });
    }
    await lab.kubectl("wait", "--for=condition=Established", "crd", "--all");
    const resource = (kind, name, spec, status) => ({
      apiVersion: `${group}/v1beta1`,
      kind,
      metadata: { name, namespace: "default" },
      spec,
      status,
    });
    const clusterSpec = { chartName: "fate", chartVersion: "v1.8.0", partyId: 5 };
    const conditions = [{ type: "Failed", status: "True", message: "Too many tries" }];
    await lab.apply(
      resource(
        "FateCluster",
        "orphan",
        { kubefate: { name: "gone", namespace: "default" }, clusterSpec },
        { status: "Creating", jobId: "job-1" },
      ),
      resource(
        "FateJob",
        "train",
        { fateClusterRef: { name: "orphan", namespace: "default" } },
        { status: "Running", jobStatus: { conditions } },
      ),
    );
    await app.go("/");
    await app.click("link", new RegExp(`^${lab.context}(?!-)`));
    await app.go(`~/kind/FateJob.${group}`);
    await app.waitForText(/train\s+default\s+Failed/);
    await app.click("link", "orphan");
    await app.find("link", "job-1", DETAILS);
    await app.waitForText("Its Kubefate does not exist", DETAILS);
    expect(await app.violations()).toEqual([]);

    await app.click("button", /^More/, DETAILS);
    await app.click("menuitem", /^Delete/);
    await app.waitForText(/Service\s+in-the-way\s+Not part of FATE/, DIALOG);
    expect(await (await app.find("button", "Delete", DIALOG)).getAttribute("aria-disabled")).toBe("true");
    await app.screenshots("fate-delete");
    await app.fill(/^Type .orphan. to confirm/, "orphan");
    await apply(app, "Gone", "Delete");
  });

  test("a job's pipeline is edited as JSON, and checked as it is typed", async () => {
    await app.go("/sample/kind/FateJob.app.kubefate.net");
    await app.click("button", /^New/);
    await app.fill("Pipeline", "[1]");
    await app.waitForText("JSON object");
    await app.fill("Pipeline", '{"components": {}}');
    await app.waitForText(/pipeline: \|-\s+\{"components": \{\}\}/, ["textbox", "YAML"]);
    expect(await app.violations()).toEqual([]);
    await app.screenshots("fate-job");
  });
});
