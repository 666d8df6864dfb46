import { gzipSync } from "node:zlib";
import { beforeAll, expect, test } from "vitest";
import { Key } from "../support";
import type { Within } from "../support/app";
import { apply, DETAILS, DIALOG, look, suiteApp, suiteLab } from "../support/suite";

const SETUP = `
apiVersion: v1
kind: Namespace
metadata: {name: shop}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: app, image: "web:1"}]}
---
apiVersion: v1
kind: Service
metadata: {name: web, namespace: shop}
spec: {selector: {app: web}, ports: [{port: 80, targetPort: 8080}]}
---
apiVersion: v1
kind: Secret
metadata: {name: db, namespace: shop}
stringData: {password: first-value}
`;

/** The Secret in which Helm keeps one revision of a release that holds the Deployment. */
function helmRevision(version: number, status: string) {
  const manifest = `apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\n  labels:\n    chart: v${version}\n`;
  const info = { status, last_deployed: new Date().toISOString() };
  const chart = { metadata: { name: "store", version: `1.${version}.0` } };
  const release = JSON.stringify({ name: "store", namespace: "shop", version, info, chart, manifest });
  const labels = { owner: "helm", name: "store", status, version: String(version) };
  return {
    apiVersion: "v1",
    kind: "Secret",
    type: "helm.sh/release.v1",
    metadata: { namespace: "shop", name: `sh.helm.release.v1.store.v${version}`, labels },
    stringData: { release: gzipSync(release).toString("base64") },
  };
}

const lab = suiteLab({ nodes: 1 });
beforeAll(() => lab.apply(SETUP, helmRevision(1, "superseded"), helmRevision(2, "deployed")));
const app = suiteApp({ lab, keyboardOnly: true });

const line = (name: RegExp): Within => ["listitem", name];

async function rollOut(image: string) {
  await lab.run(`-n shop set image deployment/web app=${image}`);
  await lab.run("-n shop rollout status deployment/web --timeout=120s");
}

async function act(action: string) {
  await app.goToObject("Deployment.apps", "shop/web");
  await app.click("button", "More actions", DETAILS);
  await app.click("menuitem", action);
}

test("the cluster's timeline says what is watched, and who changed what", async () => {
  await app.resize(1280, 720);
  await app.click("link", "Timeline");
  await app.waitForText(/Changes to 19 kinds have been recorded since/);
  await app.click("button", "What is watched");
  await app.waitForText(/Deployments\s+\S/, ["table", "Watched"]);
  await look(app, "timeline-watched");
  await app.click("button", "What is watched");

  await rollOut("web:2");
  await lab.kubectl("-n", "shop", "patch", "secret/db", "--patch", '{"stringData": {"password": "second-value"}}');
  await app.waitForText("by kubectl-patch", line(/^Changed: Secret shop\/db/));
  await app.find(...line(/^ScalingReplicaSet.*: Deployment shop\/web/));
  await look(app, "timeline-cluster");

  await app.fill("Search the timeline", "kubectl-set");
  await app.waitForNoText("ScalingReplicaSet");
  await app.find(...line(/^Rollout of revision 2/));
  const changed = line(/^Changed: Deployment shop\/web/);
  await app.waitForText("spec.template.spec.containers[0].image", changed);
  await app.click("button", "Difference", changed);
  await app.waitForText(/image: web:1\s+image: web:2/, changed);
  await look(app, "timeline-difference");
});

test("an object's timeline has our own change once, its pods' events and its Helm release", async () => {
  await act("Restart");
  await apply(app, "Applied");
  await act("Show timeline");
  await app.waitForText("Its changes have been recorded since");
  await app.waitForText("by quarterdeck", line(/^Restart Deployment web/));
  await app.find(...line(/^Rollout of revision 3/));
  await app.find(...line(/^Scheduled: Pod shop\/web-/));
  expect(await app.findAll(...line(/^Changed: /))).toHaveLength(1);
  await app.choose("Show", "Everything but events");
  await app.waitForNoText("Scheduled");
  await app.screenshots("timeline-object");
  await app.choose("Show", "Helm revisions");
  await app.waitForNoText("Rollout of");
  const upgrade = line(/^Revision 2: deployed/);
  await app.click("button", "Difference", upgrade);
  await app.waitForText(/chart: v1\s+chart: v2/, upgrade);
});

test("any two revisions of a workload can be compared", async () => {
  await act("Compare revisions");
  await app.waitForText("restartedAt", DIALOG);
  await app.choose("From", "Revision 1");
  await app.waitForText(/image: web:1\s+image: web:2/, DIALOG);
  await look(app, "compare-revisions");
  await app.press(Key.Escape);
});

test("a Service's pane says where its port sends traffic", async () => {
  await app.goToObject("Service", "shop/web");
  await app.waitForText(/80\s+[\d.]+:8080/, ["table", "Endpoints"]);
  await app.screenshots("service-pane");
});
