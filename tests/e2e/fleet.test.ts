import { existsSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { ROOT } from "../support/paths";
import { DETAILS, DIALOG, suiteApp, suiteLab, unfoldDifferences } from "../support/suite";

const PLACEMENT = ["region", "Fleet placement"];
const MOVES = ["region", "What it moves"];
const GROUP = "core.kubeadmiral.io";

describe("the Sample's fleet", () => {
  const app = suiteApp();
  beforeAll(() => app.waitForText("An offline sample"));

  test("workloads show their record, and why a run would differ", async () => {
    await app.go("/sample/fleet");
    await app.waitForText("ClusterNotReady");
    await app.waitForText("us-west 1/2");
    expect(await app.violations()).toEqual([]);
    await app.screenshots("fleet-workloads");
    await app.click("link", "edge-proxy");
    await app.waitForText(/eu-north\s+0 → 2/, PLACEMENT);
    await app.waitForText("neither does a cluster joining", PLACEMENT);
    expect(await app.violations()).toEqual([]);
    await app.screenshots("fleet-detail");
  });

  test("the preview follows a workload's form", async () => {
    await app.goToObject("Deployment.apps", "global/api");
    await app.click("button", "Edit", DETAILS);
    await app.waitForText("OverridePolicy eu-mirror", ["region", "What each cluster receives"]);
    await app.fill("Replicas", "30");
    await app.waitForText(/eu-west\s+8 → 12/, PLACEMENT);
    await app.waitForText("Not in the placement list", PLACEMENT);
    await app.click("button", "Add eviction");
    await app.fill("Cluster", "us-east", ["group", "Evict"]);
    await app.waitForText(/us-east\s+8 → 0/, PLACEMENT);
    expect(await app.violations()).toEqual([]);
    await app.screenshots("fleet-form");
    await app.fill("Replicas", "0");
    await app.waitForText("this removes the workload from every cluster", PLACEMENT);
  });

  test("reviewing a policy lists every workload that it moves", async () => {
    await app.goToObject(`PropagationPolicy.${GROUP}`, "global/by-traffic");
    await app.click("button", "Edit", DETAILS);
    await app.waitForText("Nothing moves", MOVES);
    await app.fill("Weight", "12");
    await app.waitForText("2 workloads would move at once", MOVES);
    expect(await app.violations()).toEqual([]);
    await app.screenshots("fleet-policy");
    await app.click("switch", "Reschedule when this policy changes");
    await app.waitForText("only on a later run", MOVES);
    await app.click("button", "Review");
    await app.waitForText(/api[\s\S]+sessions/, DIALOG);
    await app.waitForText("does not reschedule on an edit of the policy", DIALOG);
    expect(await app.violations()).toEqual([]);
    await app.screenshots("fleet-review");
    await app.click("button", "Back to editing", DIALOG);
  });

  test("what-if shows what a lost cluster moves and what no longer fits", async () => {
    await app.go("/sample/what-if/fleet");
    await app.choose("Change", "Remove a cluster");
    await app.choose("Cluster", "us-east");
    await app.click("button", "Add change");
    await app.waitForText("New pods in eu-north need 4 GPU and it has 0 GPU free");
    expect(await app.violations()).toEqual([]);
    await app.screenshots("fleet-what-if");
  });
});

describe("a live host", () => {
  // KubeAdmiral's own CRDs where they are present, and otherwise ones that take anything.
  const upstream = join(ROOT, "../shared/kubeadmiral/crds");
  const open = (kind, plural, scope) => ({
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
  const lab = suiteLab({ nodes: 0, scheduler: false, controllerManager: false });
  beforeAll(async () => {
    if (existsSync(upstream)) await lab.kubectl("create", "--filename", upstream);
    else
      await lab.apply(
        open("FederatedCluster", "federatedclusters", "Cluster"),
        open("PropagationPolicy", "propagationpolicies", "Namespaced"),
      );
    await lab.kubectl("wait", "--for=condition=Established", "--all", "crd");
  });
  const app = suiteApp({ lab });

  async function apply() {
    await app.click("button", "Apply", ["dialog", /^(?!Join a cluster)/]);
    await app.waitForText("Applied");
    await app.click("button", "Close");
  }

  test("a context joins with its Secret, and the member's form edits its taints", async () => {
    await app.go(`~/kind/FederatedCluster.${GROUP}`);
    await app.click("button", "Join from a context…");
    await app.fill("Member name", "east", DIALOG);
    await app.fill("Labels", "region=eu", DIALOG);
    expect(await app.violations()).toEqual([]);
    await app.click("button", "Review", DIALOG);
    await unfoldDifferences(app);
    await app.waitForText("(hidden)");
    await apply();
    const { data } = await lab.get("secret", "east", "--namespace=kube-admiral-system");
    expect(Object.keys(data).sort()).toEqual(["bootstrap-token-data", "certificate-authority-data"]);

    await app.goToObject(`FederatedCluster.${GROUP}`, "east");
    await app.click("button", "Edit", DETAILS);
    await app.click("button", "Add taint");
    await app.fill("Key", "new", ["group", "Taints"]);
    await app.click("button", "Review");
    await apply();
    expect(await lab.get("federatedcluster", "east")).toMatchObject({
      metadata: { labels: { region: "eu" } },
      spec: { apiEndpoint: lab.server, secretRef: { name: "east" }, taints: [{ key: "new", effect: "NoSchedule" }] },
    });
  });

  test("the server stores what the policy form writes", async () => {
    await app.go(`~/kind/PropagationPolicy.${GROUP}`);
    await app.click("button", "New");
    await app.fill("Name", "spread");
    await app.click("button", "Add cluster");
    await app.fill("Cluster", "east");
    await app.fill("Min", "1");
    await app.click("button", "Add alternative");
    await app.fill("Label", "region");
    await app.choose("Operator", "Exists");
    await app.click("button", "Add toleration");
    await app.fill("Taint key", "new");
    await app.click("switch", "Avoid disruption");
    await app.click("button", "Add Auto migration");
    await app.click("button", "Review");
    await apply();
    expect((await lab.get("propagationpolicy", "spread")).spec).toMatchObject({
      placement: [{ cluster: "east", preferences: { minReplicas: 1 } }],
      clusterAffinity: [{ matchExpressions: [{ key: "region", operator: "Exists", values: [] }] }],
      tolerations: [{ key: "new" }],
      autoMigration: {},
      reschedulePolicy: {
        rescheduleWhen: { policyContentChanged: true },
        replicaRescheduling: { avoidDisruption: false },
      },
    });
  });
});
