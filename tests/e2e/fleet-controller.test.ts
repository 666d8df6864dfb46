// The window beside KubeAdmiral's real controller manager. Each test goes on from where the last one ended.
import { writeFileSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import type { Within } from "../support/app";
import { DEPLOYMENT, MEMBER, recording, type Situation, waitForSituation } from "../support/fleet-situations";
import { CONTROLLER_MANAGER, Fleet } from "../support/kubeadmiral";
import type { Lab } from "../support/lab";
import { apply, confirmReview, DETAILS, DIALOG, forSuite, look, suiteApp } from "../support/suite";
import { TIMEOUT, until } from "../support/wait";

const SYSTEM = "kube-admiral-system";
const BINDING = "clusterrolebinding/kubeadmiral-controller-manager:kubeadmiral-member";
const RECORDED =
  "federatedclusters,propagationpolicies,overridepolicies,deployments,federatedobjects,collectedstatuses";

const own = (kind: string, name: string, spec: object) => ({
  apiVersion: "core.kubeadmiral.io/v1alpha1",
  kind,
  metadata: { name, namespace: "shop" },
  spec,
});

const overridePolicy = (more: object = {}) => {
  const image = [{ operations: [{ imageComponent: "Tag", operator: "overwrite", value: "2" }] }];
  const overriders = { image, jsonpatch: [{ path: "/spec/replicas", value: 4 }], ...more };
  return own("OverridePolicy", "m1-own", { overrideRules: [{ targetClusters: { clusters: ["m1"] }, overriders }] });
};

const has = async (lab: Lab, object: string) => (await lab.run(`get ${object} --ignore-not-found -o name`)) !== "";

/** `3/3 web:1`: a copy's ready and wanted replicas, and its image. */
async function copyIn(member: Lab, name: string) {
  if (!(await has(member, `deployment/${name} -n shop`))) return "none";
  const { spec, status } = await member.get(`deployment/${name}`, "--namespace=shop");
  return `${status.readyReplicas ?? 0}/${spec.replicas} ${spec.template.spec.containers[0].image}`;
}

describe.skipIf(!CONTROLLER_MANAGER)("beside KubeAdmiral", { shuffle: false }, () => {
  const fleet = forSuite(() => Fleet.start(CONTROLLER_MANAGER ?? ""));
  const app = suiteApp(() => ({ args: ["--context", "host"], env: fleet.environment() }));
  beforeAll(async () => {
    await app.resize(1280, 720);
    await fleet.host.run("create namespace shop");
    await fleet.host.run("create deployment web --image=web:1 --replicas=3 -n shop");
    await fleet.host.run("create deployment api --image=api:1 --replicas=8 -n shop");
    const placement = [
      { cluster: "m1", preferences: { weight: 3 } },
      { cluster: "m2", preferences: { weight: 1 } },
    ];
    await fleet.host.apply(
      own("PropagationPolicy", "copies", { schedulingMode: "Duplicate" }),
      own("PropagationPolicy", "shares", { schedulingMode: "Divide", placement }),
    );
  });

  const copies = (name: string) => Promise.all(Object.values(fleet.members).map((member) => copyIn(member, name)));
  const soon = <T>(read: () => Promise<T>) => expect.poll(read, { timeout: TIMEOUT, interval: 500 });

  async function reach(situation: Situation) {
    await waitForSituation(app, situation);
    await app.screenshot(`controller-${situation}`);
    if (!process.env.QD_RECORD) return;
    const objects = await fleet.host.run(`get ${RECORDED} -n shop -o yaml`);
    const warnings = await fleet.host.run("get events -A --field-selector=type=Warning -o yaml");
    writeFileSync(recording(situation), `${objects}---\n${warnings}`);
  }

  async function reviewJoin(context: string, name: string) {
    await app.go(`~/kind/${MEMBER}`);
    await app.click("button", "Join from a context…");
    await app.choose("Context", context, DIALOG);
    await app.fill("Member name", name, DIALOG);
    await app.click("button", "Review", DIALOG);
    await app.waitForText(`KubeAdmiral creates these in ${name}`, DIALOG);
  }

  async function reviewEdit(name: string, field: string, text: string) {
    await app.goToObject(DEPLOYMENT, `shop/${name}`);
    await app.waitForText(name, DETAILS);
    await app.click("button", "Edit", DETAILS);
    await app.fill(field, text);
    await app.click("button", "Review");
  }

  async function confirmLeaving(name: string) {
    await app.fill(`Type “${name}” to confirm`, name, DIALOG);
    await confirmReview(app, "Delete");
  }

  async function reviewDeleting(name: string) {
    await app.goToObject(MEMBER, name);
    await app.click("button", /^More/, DETAILS);
    await app.click("menuitem", /^Delete/);
  }

  test("a join creates in the member what Review said, and is followed until it is ready", async () => {
    await reviewJoin("m1", "m1");
    const review = await app.text(DIALOG);
    await look(app, "controller-join-review");
    await apply(app, "Joined and Ready");
    const created = [...review.matchAll(/^(Namespace|ServiceAccount|Secret|ClusterRole\w*)\s+(\S+)/gm)];
    expect(created).toHaveLength(5);
    for (const [, kind, name] of created)
      expect(await has(fleet.members.m1, `${kind}/${name} -n ${SYSTEM}`)).toBe(true);
  });

  test("a context that relies on the system's authorities joins, since its Secret gets them", async () => {
    await reviewJoin("m2", "m2");
    await app.waitForText("gets those that this computer trusts", DIALOG);
    await apply(app, "Joined and Ready");
    expect(await has(fleet.members.m2, BINDING)).toBe(true);
  });

  test("both members get the host's namespaces", async () => {
    for (const member of Object.values(fleet.members))
      await member.run("wait namespace/shop --for=create --timeout=300s");
  });

  test("a join that cannot succeed is warned of, and then shows the controller's reason", async () => {
    await reviewJoin("unverified", "twice");
    await app.waitForText("TLS is not verified", DIALOG);
    await app.waitForText("it is in this fleet already, as m1", DIALOG);
    await confirmReview(app);
    await app.waitForText("Cluster is unjoinable", DIALOG);
    await look(app, "controller-join-failed");
    await app.click("button", "Close", DIALOG);
    await reach("failed-join");
    await reviewDeleting("twice");
    await confirmLeaving("twice");
    await app.waitForText(/Gone[\s\S]+Gone/, DIALOG);
    await app.click("button", "Close", DIALOG);
    expect([await has(fleet.host, `secret/twice -n ${SYSTEM}`), await has(fleet.members.m1, BINDING)]).toEqual([
      false,
      true,
    ]);
  });

  test("each member gets the replicas that Review showed, in both modes", async () => {
    for (const [name, policy, counts] of [
      ["web", "copies", [3, 3]],
      ["api", "shares", [6, 2]],
    ] as const) {
      await reviewEdit(name, "Policy", policy);
      await app.waitForText(new RegExp(`m1\\s+0 → ${counts[0]}\\s+m2\\s+0 → ${counts[1]}`), DIALOG);
      await apply(app, "Applied and ready");
      expect(await copies(name)).toEqual(counts.map((count) => `${count}/${count} ${name}:1`));
    }
    await reach("healthy");
  });

  test("an override reaches the member that Review named", async () => {
    await fleet.host.apply(overridePolicy());
    await reviewEdit("web", "Override policy", "m1-own");
    const received: Within = ["figure", "m1"];
    await app.waitForText("4 replicas", received);
    await app.waitForText("web:2", received);
    await apply(app, "Applied and ready");
    expect(await copies("web")).toEqual(["4/4 web:2", "3/3 web:1"]);
    await reach("overridden");
  });

  test("an override that the controller rejects holds the workload up", async () => {
    await fleet.host.apply(overridePolicy({ args: [{ containerName: "web", value: ["-v"] }] }));
    await until("the controller to reject it", () =>
      fleet.host.run("get events -n shop --field-selector=reason=ParseOverridePolicyFailed -o name"),
    );
    await fleet.host.run("scale deployment/web --replicas=5 -n shop");
    await until("the controller to take up the change", async () => {
      const { spec, metadata } = await fleet.host.get("federatedobject/web-deployments.apps", "--namespace=shop");
      const pending = metadata.annotations["kubeadmiral.io/pending-controllers"];
      return spec.template.spec.replicas === 5 && pending.startsWith('[["kubeadmiral.io/overridepolicy-controller"');
    });
    await reach("held-up");
    expect(await copies("web")).toEqual(["4/4 web:2", "3/3 web:1"]);
    await fleet.host.run("scale deployment/web --replicas=3 -n shop");
    await fleet.host.apply(overridePolicy());
  });

  test("a broken image is blamed, and undone", async () => {
    await reviewEdit("api", "Image", "api:missing");
    await apply(app, "Its image cannot be pulled");
    for (const member of Object.values(fleet.members))
      await soon(() => member.run("get pods -n shop -l app=api")).toContain("ImagePullBackOff");
    await reach("broken-image");
    await app.go("~/history");
    await app.click("button", "Undo");
    await apply(app, "Applied and ready");
    await soon(() => copies("api")).toEqual(["6/6 api:1", "2/2 api:1"]);
  });

  test("a member that stops is named, and its counts go stale", async () => {
    await fleet.members.m2.killApiServer();
    await fleet.host.run("wait federatedcluster/m2 --for=condition=Ready=Unknown --timeout=180s");
    await reach("dead-member");
    expect(await copyIn(fleet.members.m1, "web")).toBe("4/4 web:2");
    await app.go("~/overview");
    await app.waitForText(/m2[\s\S]+Not ready/, ["region", "Needs attention"]);
    await reviewDeleting("m2");
    await app.waitForText("stays Leaving until you remove its finalizer", DIALOG);
    await app.click("button", "Cancel", DIALOG);
    await fleet.members.m2.restartApiServer();
    await fleet.host.run("wait federatedcluster/m2 --for=condition=Ready --timeout=180s");
  });

  test("undoing a join lets the member go, and undoing that at once joins it again", async () => {
    const { m2 } = fleet.members;
    // The namespace takes only seconds to go, so this keeps the second undo early however slow the window is.
    const hold = (finalizers: string) =>
      m2.run(`patch namespace/${SYSTEM} --type=merge -p {"metadata":{"finalizers":${finalizers}}}`);
    await hold('["quarterdeck.dev/test"]');
    await app.go("~/history");
    await app.click("button", "Undo", ["listitem", "Join m2 to the fleet"]);
    await app.waitForText("3 replicas keep running in m2", DIALOG);
    await app.waitForText("2 replicas keep running in m2", DIALOG);
    await look(app, "controller-leave-review");
    await confirmLeaving("m2");
    await app.waitForText(/Gone[\s\S]+Gone/, DIALOG);
    expect(await fleet.host.run(`get federatedclusters,secrets -n ${SYSTEM} -o name`)).not.toContain("m2");
    expect([await copyIn(m2, "web"), await copyIn(m2, "api")]).toEqual(["3/3 web:1", "2/2 api:1"]);

    await app.click("button", "Undo", DIALOG);
    await confirmReview(app);
    await app.waitForText(`Namespace ${SYSTEM} on m2 is still being deleted`, DIALOG);
    await look(app, "controller-waiting");
    await hold("null");
    await app.waitForText("Joined and Ready", DIALOG);
    expect(await has(m2, BINDING)).toBe(true);
    await app.click("button", "Close", DIALOG);
  });

  test("a member that is drained first leaves nothing behind", async () => {
    const { m1 } = fleet.members;
    await reviewDeleting("m1");
    await app.waitForText("keeps running there", DIALOG);
    await app.click("button", "Drain it first", DIALOG);
    await app.waitForText(/m1\s+4 → 0/, DIALOG);
    await apply(app, "Drained");
    expect([await copyIn(m1, "web"), await copyIn(m1, "api")]).toEqual(["none", "none"]);
    await soon(() => copyIn(fleet.members.m2, "api")).toBe("8/8 api:1");

    await reviewDeleting("m1");
    await app.waitForText("No workload is placed in it", DIALOG);
    await confirmLeaving("m1");
    await app.waitForText(/Gone[\s\S]+Gone/, DIALOG);
    expect(await has(fleet.host, `secret/m1 -n ${SYSTEM}`)).toBe(false);
    await soon(() => has(m1, BINDING)).toBe(false);
  });
});
