import { readFileSync, writeFileSync } from "node:fs";
import { delimiter } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { Key, Lab, until, type Within } from "../support";
import { confirmReview, DETAILS, DIALOG, forSuite, look, suiteApp } from "../support/suite";

// No controller runs here: the test writes the host's records, and copies the member's real status into them.
const GROUP = "core.kubeadmiral.io";
const MEMBERS: Within = ["region", "Members"];
const FITS: Within = ["region", "On the members' nodes"];
const ATTENTION: Within = ["region", "Needs attention"];
const DOCK: Within = ["region", "Dock"];

const labs = forSuite(async () => {
  const [host, member] = await Promise.all([
    Lab.start({ nodes: 0, scheduler: false, controllerManager: false }),
    Lab.start({ nodes: 1 }),
  ]);
  return { host, member, stop: () => Promise.all([host.stop(), member.stop()]) };
});

const own = (kind: string, name: string, rest: object) => ({
  apiVersion: `${GROUP}/v1alpha1`,
  kind,
  metadata: { name },
  ...rest,
});

const definition = (kind: string, plural: string, scope: string) => ({
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: `${plural}.${GROUP}` },
  spec: {
    group: GROUP,
    scope,
    names: { kind, plural },
    versions: [
      {
        name: "v1alpha1",
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } },
      },
    ],
  },
});

const JOINED = { type: "Joined", status: "True" };
const cluster = (
  name: string,
  apiEndpoint: string,
  conditions: object[] = [JOINED, { type: "Ready", status: "True" }],
) =>
  own("FederatedCluster", name, {
    spec: { apiEndpoint, secretRef: { name } },
    status: {
      conditions,
      apiResourceTypes: [{ group: "apps", version: "v1", kind: "Deployment" }],
      resources: {
        schedulableNodes: 1,
        allocatable: { cpu: "7800m", memory: "30Gi" },
        available: { cpu: "2700m", memory: "30Gi" },
      },
    },
  });

// Four of these fit on the member's one node.
const web = {
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: "web" },
  spec: {
    replicas: 3,
    selector: { matchLabels: { app: "web" } },
    template: {
      metadata: { labels: { app: "web" } },
      spec: { containers: [{ name: "web", image: "web:1", resources: { requests: { cpu: "1700m" } } }] },
    },
  },
};

async function collect(...clusters: string[]) {
  const { metadata, spec, status } = await labs.member.get("deployment/web");
  const collectedFields = { metadata: { generation: metadata.generation }, spec: { replicas: spec.replicas }, status };
  return clusters.map((cluster) => ({ cluster, collectedFields }));
}
const report = (clusters: object[]) => labs.host.apply(own("CollectedStatus", "web-deployments.apps", { clusters }));

beforeAll(async () => {
  const { host, member } = labs;
  await Promise.all([
    member.apply(web),
    host.apply(
      definition("FederatedCluster", "federatedclusters", "Cluster"),
      definition("PropagationPolicy", "propagationpolicies", "Namespaced"),
      definition("FederatedObject", "federatedobjects", "Namespaced"),
      definition("CollectedStatus", "collectedstatuses", "Namespaced"),
    ),
  ]);
  await host.run("wait --for=condition=Established --all crd");
  const labels = { "kubeadmiral.io/propagation-policy-name": "both" };
  const placement = [{ cluster: "eu-1" }, { cluster: "eu-2" }];
  await host.apply(
    cluster("eu-1", member.server),
    cluster("eu-2", "https://eu-2.invalid"),
    own("PropagationPolicy", "both", { spec: { schedulingMode: "Duplicate" } }),
    { ...web, metadata: { name: "web", labels } },
    own("FederatedObject", "", {
      metadata: { name: "web-deployments.apps", labels },
      spec: { template: web, placements: [{ controller: "kubeadmiral.io/global-scheduler", placement }] },
      status: {
        syncedGeneration: 1,
        conditions: [{ type: "Propagated", status: "True" }],
        clusters: placement.map((each) => ({ ...each, status: "OK" })),
      },
    }),
  );
  const annotations = {
    "kubeadmiral.io/federated-cluster-uid": (await host.get("federatedcluster/eu-1")).metadata.uid,
  };
  await member.apply({ apiVersion: "v1", kind: "Namespace", metadata: { name: "kube-admiral-system", annotations } });
  await member.run("rollout status deployment/web");
  await report(await collect("eu-1", "eu-2"));
});

const app = suiteApp(() => {
  // The context of the member eu-1 has the other member's name.
  const config = JSON.parse(readFileSync(labs.member.kubeconfig, "utf8"));
  const file = `${labs.member.kubeconfig}-renamed`;
  writeFileSync(file, JSON.stringify({ ...config, contexts: [{ ...config.contexts[0], name: "eu-2" }] }));
  return { lab: labs.host, env: { KUBECONFIG: labs.host.kubeconfig + delimiter + file }, keyboardOnly: true };
});

test("a duplicated workload is available, and its copy is found by identity", async () => {
  await app.resize(1280, 720);
  await app.goToObject("Deployment.apps", "default/web");
  await app.waitForText(/Ready\s+6\/6/, DETAILS);
  await app.find("link", "Open the copy in eu-1", MEMBERS);
  expect(await app.findAll("link", "Open the copy in eu-2", MEMBERS)).toEqual([]);
  await app.waitForText("eu-1 gets 3 replicas, and all fit", FITS);
  await app.waitForText("Whether its pods fit in eu-2 is not known", FITS);
  await look(app, "fleet-members");
});

test("the form, the Scale dialog and Review preview the member's nodes, and progress gives its pods' cause", async () => {
  await app.click("button", "Edit", DETAILS);
  await app.fill("Replicas", "5");
  await app.waitForText("eu-1 gets 5 replicas, of which 4 fit", FITS);
  await app.screenshots("fleet-fit-form");

  await app.goToObject("Deployment.apps", "default/web");
  await app.click("button", "Scale", DETAILS);
  await app.waitForText("eu-1 gets 3 replicas, and all fit", DIALOG);
  await app.fill("Replicas", "6", DIALOG);
  await app.waitForText("eu-1 gets 6 replicas, of which 4 fit", DIALOG);
  await app.screenshots("fleet-fit-scale");
  await app.press(Key.Enter);
  await app.waitForText("eu-1 gets 6 replicas, of which 4 fit. 2 of 6 pods would stay pending.", DIALOG);
  await look(app, "fleet-fit-review");

  const before = await collect("eu-2");
  await labs.member.run("set image deployment/web web=web:missing");
  await until("a new pod", async () => (await labs.member.get("deployment/web")).status.replicas === 4);
  await report([...(await collect("eu-1")), ...before]);
  await confirmReview(app);
  await app.waitForText("eu-1: 1 of 3 replicas are up to date, and 1 pod is not available.", DIALOG);
  await app.waitForText(/Applied, but not ready[\s\S]+Its image cannot be pulled/, DIALOG);
  await app.screenshot("fleet-progress");
  await app.click("button", "Close", DIALOG);
});

test("a dead member is stale at once, and the overview names it and a failed join", async () => {
  const silent = { type: "Ready", status: "Unknown", message: "Cluster is not reachable" };
  const refused = { type: "Joined", status: "False", reason: "ClusterUnjoinable", message: "Cluster is unjoinable" };
  await labs.host.apply(
    cluster("eu-2", "https://eu-2.invalid", [JOINED, silent]),
    cluster("us-1", "https://us-1.invalid", [refused]),
  );
  await app.waitForText("eu-2 is not ready: Cluster is not reachable. It last reported 3 of 3 ready.", MEMBERS);
  await app.waitForText("Its image cannot be pulled", MEMBERS);
  await app.waitForText(/Ready\s+3\/6/, DETAILS);
  await app.screenshots("fleet-members-trouble");

  await app.go("~");
  await app.waitForText(/eu-2[\s\S]+Not ready[\s\S]+us-1[\s\S]+Join failed/, ATTENTION);
  await app.waitForText("1 degraded", ["region", "Federated workloads"]);
  expect(await app.text(["list", "Health"])).not.toMatch(/Nodes|Pods/);
  await look(app, "fleet-overview");
  await app.go("~/fleet");
  await app.waitForText("eu-2 ?/3 Stale");
  await app.screenshot("fleet-workloads-stale");
  await app.goToObject(`CollectedStatus.${GROUP}`, "default/web-deployments.apps");
  await app.waitForText("eu-1 3/3, eu-2 (stale)");
  await app.find("table", "Clusters", DETAILS);
  await app.screenshot("fleet-collected");
});

test("the host offers no rollback, since it keeps no revisions", async () => {
  await app.goToObject("Deployment.apps", "default/web");
  await app.click("button", "More actions", DETAILS);
  await app.find("menuitem", /^Pause/);
  expect(await app.findAll("menuitem", "Roll back")).toEqual([]);
  await app.press(Key.Escape);
});

test("logs and pods are the member's", async () => {
  await app.goToObject("Deployment.apps", "default/web");
  await app.click("button", "Logs", DETAILS);
  await app.waitForText("On the lab's simulated nodes no container runs.", DOCK);
  await look(app, "fleet-logs");
  await app.choose("Member", "eu-2", DOCK);
  await app.waitForText("Its pods run in eu-2", DOCK);
  await app.click("button", "Close this tab");
  await app.click("link", "Pods in eu-1", MEMBERS);
  await app.waitForText("ImagePullBackOff", ["main"]);
});
