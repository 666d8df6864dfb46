// With PODLING_URL set, these run against that master, which should be a throwaway one on this machine.

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { call, startMaster, startPodAgent, startWorker } from "../stand-ins/podling";
import { Key, until } from "../support";
import { binary } from "../support/paths";
import { apply, confirmReview, DETAILS, DIALOG, suiteApp } from "../support/suite";

const TOKEN = "for-the-proxy";

let master: { url: string; requests?; stop?; losesReplies?: boolean };
let worker: Awaited<ReturnType<typeof startWorker>>;

const hung: string[] = [];

const stored = async (route, name) => (await call(master.url, "GET", route))?.find((object) => object.name === name);

async function add(what, fields) {
  await app.go("/");
  await app.click("button", "Add connection", ["main"]);
  await app.click("menuitem", what);
  for (const [name, text] of Object.entries(fields)) await app.fill(name, `${text}`, DIALOG);
  await app.click("button", "Connect", DIALOG);
}

async function newPod(name, cpu) {
  await app.go("~/kind/podling%2FPod");
  await app.click("button", "New");
  await app.fill("Name", name);
  await app.fill("Image", "nginx:1.27");
  await app.fill("CPU", cpu, ["group", "Requests"]);
}

async function open(kind, id) {
  await app.go(`~/kind/podling%2F${kind}?kind=podling%2F${kind}&key=${id}`);
}

async function act(action) {
  await app.click("button", /^More/, DETAILS);
  await app.click("menuitem", action);
}

async function runningPod(name) {
  const containers = [{ name: "main", image: "nginx:1.27" }];
  const { podId } = await call(master.url, "POST", "pods", { name, containers, annotations: {} });
  await until(`${name} to run`, async () => (await stored("pods", name)).status === "running");
  return podId;
}

const wasStopped = (podId) => worker.requests.some(({ method, path }) => method === "DELETE" && path.endsWith(podId));

beforeAll(async () => {
  master = process.env.PODLING_URL ? { url: process.env.PODLING_URL } : await startMaster();
  worker = await startWorker(master.url, hung);
});
// A real master takes a node offline after 90 seconds without a heartbeat.
beforeEach(async () => {
  if (!process.env.PODLING_URL) return;
  for (const { nodeId } of (await call(master.url, "GET", "nodes")) ?? [])
    await call(master.url, "POST", `nodes/${nodeId}/heartbeat`, {});
});
afterAll(() => {
  worker?.stop();
  master?.stop?.();
});
const app = suiteApp({ keychain: true });

test("a wrong address is explained, and a master is added", async () => {
  const agent = await startPodAgent({}, {});
  await add("Podling master…", { Address: agent.url });
  await app.waitForText("Check that the address is a Podling master's", DIALOG);
  agent.stop();
  await app.fill("Address", master.url, DIALOG);
  await app.fill("Token", TOKEN, DIALOG);
  await app.click("button", "Connect", DIALOG);
  for (const page of ["Tasks", "Services"]) await app.find("link", page, ["navigation", "Pages"]);
  expect(await app.violations()).toEqual([]);
});

test("a node is registered under Advanced, with its trap named", async () => {
  await app.go("~/kind/podling%2FNode");
  await app.click("button", "Advanced");
  await app.click("menuitem", "Register a node…");
  await app.fill("Host name", "127.0.0.1");
  await app.fill("Port", `${worker.port}`);
  await app.fill("CPU", "2.01");
  await app.click("button", "Review");
  await app.waitForText("Workers register themselves", DIALOG);
  await apply(app, "Applied");
  const [node] = await call(master.url, "GET", "nodes");
  expect(node.resources.capacity).toEqual({ cpu: 2010, memory: 2 ** 31 });
});

test("a pod is previewed and created, and its log comes from the worker without the token", async () => {
  await newPod("web", "3");
  await app.waitForText("Needs 3 CPU, has 2.01", ["region", "Placement"]);
  await app.fill("CPU", "500m", ["group", "Requests"]);
  await app.fill("Memory", "1Gi", ["group", "Requests"]);
  await app.waitForText("Goes to the one node that qualifies", ["region", "Placement"]);
  await app.click("button", "Add label");
  await app.fill(/^Key/, "app");
  await app.press(Key.Enter);
  await app.fill("label app", "web");
  expect(await app.violations()).toEqual([]);
  await app.screenshots("podling-form");
  await app.click("button", "Review");
  await app.waitForText("no dry run", DIALOG);
  await apply(app, "Applied and ready");
  const pod = await stored("pods", "web");
  expect(pod).toMatchObject({ restartPolicy: "Never", labels: { app: "web" } });
  expect(pod.containers[0].resources.requests).toEqual({ cpu: 500, memory: 2 ** 30 });

  await app.go(`~/kind/podling%2FPod?kind=podling%2FPod&key=${pod.podId}`);
  await app.click("button", "Read from the worker", DETAILS);
  await app.waitForText(/^listening\ncache is cold/, ["log", "Latest lines"]);
  expect(await app.violations()).toEqual([]);
  await app.screenshots("podling-pod");
  expect(worker.requests.filter(({ token }) => token)).toEqual([]);
  expect(master.requests?.some(({ token }) => token === `Bearer ${TOKEN}`) ?? true).toBe(true);
});

test("a service is created, finds its pod, and is updated", async () => {
  await app.go("~/kind/podling%2FService");
  await app.click("button", "New");
  await app.fill("Name", "front");
  await app.click("button", "Add label", ["group", "Selector"]);
  await app.fill(/^Key/, "app");
  await app.press(Key.Enter);
  await app.fill("label app", "web");
  await app.waitForText("Matches 1 pod now: web");
  await app.click("button", "Review");
  await apply(app, "Applied");
  const { serviceId } = await stored("services", "front");
  await app.go(`~/kind/podling%2FService?kind=podling%2FService&key=${serviceId}`);
  await app.waitForText("172.18.0.2", DETAILS);
  expect(await app.violations()).toEqual([]);

  await app.click("button", "Edit", DETAILS);
  await app.click("button", "Add port");
  await app.click("button", "Review");
  await apply(app, "Applied");
  const service = await stored("services", "front");
  expect([service.selector, service.ports[1]]).toEqual([{ app: "web" }, { port: 80, targetPort: 80, protocol: "TCP" }]);
});

test("a pod that no node can hold is shown as unplaced, set to failed, and pruned", async () => {
  await newPod("huge", "64");
  await app.click("button", "Review");
  await apply(app, "no available nodes");
  const { podId } = await stored("pods", "huge");
  await app.go(`~/kind/podling%2FPod?kind=podling%2FPod&key=${podId}`);
  await app.waitForText("Unplaced: no available nodes", DETAILS);

  await app.click("button", /^More/, DETAILS);
  await app.click("menuitem", "Advanced: set the status…");
  await app.waitForText("It starts and stops nothing");
  await app.choose("Status", "failed");
  await app.click("button", "Review");
  await apply(app, "Applied");

  await app.go("~/kind/podling%2FPod");
  await app.waitForText("failed");
  await app.click("button", "Prune…");
  await app.waitForText("huge", DIALOG);
  expect(await app.text(DIALOG)).not.toContain("web");
  expect(await app.violations()).toEqual([]);
  await apply(app, "Applied");
  expect([await stored("pods", "huge"), (await stored("pods", "web")).status]).toEqual([undefined, "running"]);
});

test("qdeck lists the master's pods", async () => {
  const { stdout } = await promisify(execFile)(binary("qdeck"), ["get", "pods", "--podling", master.url, "--json"]);
  expect(JSON.parse(stdout)).toMatchObject([
    { namespace: "default", name: "web", ready: "1/1", status: "running", restarts: 0 },
  ]);
});

test("a deleted service comes back with another IP, as Review says", async () => {
  const { serviceId, clusterIp } = await stored("services", "front");
  await open("Service", serviceId);
  await act("Delete");
  await app.waitForText("the master gives it a new one", DIALOG);
  await confirmReview(app, "Delete");
  await app.waitForText("Gone", DIALOG);
  expect(await stored("services", "front")).toBeUndefined();
  await app.click("button", "Undo", DIALOG);
  await app.find("button", "Apply", DIALOG);
  await app.waitForText("the master gives it a new one", DIALOG);
  await app.screenshots("podling-undo-service");
  await apply(app, "Applied");
  const again = await stored("services", "front");
  expect([again.selector, again.clusterIp === clusterIp]).toEqual([{ app: "web" }, false]);
});

test("a deleted pod is stopped by its worker", async () => {
  const podId = await runningPod("brief");
  await open("Pod", podId);
  await act("Delete");
  await app.waitForText("takes up to 30 seconds", DIALOG);
  await apply(app, "Gone", "Delete");
  expect([await stored("pods", "brief"), wasStopped(podId)]).toEqual([undefined, true]);
});

// It takes the master's 30 seconds, so the stand-in is spared it.
test.skipIf(!process.env.PODLING_URL)("a deletion that waits for a hung worker is not taken for lost", async () => {
  hung.push(await runningPod("stuck"));
  await open("Pod", hung[0]);
  await act("Delete");
  await apply(app, "Gone", "Delete");
  expect(await stored("pods", "stuck")).toBeUndefined();
});

test("a task cannot be deleted, so its creation offers no Undo", async () => {
  await app.go("~/kind/podling%2FTask");
  await app.click("button", "New");
  await app.fill("Name", "job");
  await app.fill("Image", "busybox:1.37");
  await app.click("button", "Review");
  await confirmReview(app);
  await app.waitForText("Applied", DIALOG);
  await app.screenshots("podling-task-created");
  expect(await app.findAll("button", "Undo", DIALOG)).toEqual([]);
  await app.click("button", "Close", DIALOG);
});

test("a worker that cannot give logs, or cannot be reached, is explained", async () => {
  await open("Task", (await stored("tasks", "job")).taskId);
  await app.click("button", "Read from the worker", DETAILS);
  await app.waitForText("can almost never give a task's logs", DETAILS);
  worker.stop();
  await app.click("button", "Read from the worker", DETAILS);
  await app.waitForText(`cannot be reached from here at 127.0.0.1:${worker.port}`, DETAILS);
});

test("a deregistered node stays listed, as offline", async () => {
  const [{ nodeId }] = await call(master.url, "GET", "nodes");
  await open("Node", nodeId);
  await act("Deregister…");
  await app.waitForText("next heartbeat undoes this", DIALOG);
  await confirmReview(app, /^(Apply|Deregister)/);
  await app.waitForText("Applied", DIALOG);
  await app.screenshots("podling-deregistered");
  await app.click("button", "Close", DIALOG);
  await app.waitForText("offline", DETAILS);
  expect(await call(master.url, "GET", "nodes")).toMatchObject([{ nodeId, status: "offline" }]);
});

test("pruning everything lists all that goes, even what is a moment old", async () => {
  await app.go("~/kind/podling%2FPod");
  await app.waitForText("web");
  await app.click("button", "Advanced");
  await call(master.url, "POST", "pods", { name: "latest", containers: [{ name: "main", image: "nginx:1.27" }] });
  await app.click("menuitem", "Prune everything…");
  for (const name of ["web", "latest", "job", "front", "127.0.0.1"]) await app.waitForText(name, DIALOG);
  await app.fill(/everything/, "everything", DIALOG);
  await app.screenshots("podling-prune-all");
  await confirmReview(app, /^(Apply|Prune)/);
  await app.waitForText("Applied", DIALOG);
  await app.screenshots("podling-pruned");
  await app.click("button", "Close", DIALOG);
  await app.waitForNoText("latest");
  for (const route of ["pods", "tasks", "services", "nodes"])
    expect((await call(master.url, "GET", route)) ?? []).toEqual([]);
});

// Skipped against a real master, which cannot be made to lose a reply.
test.skipIf(process.env.PODLING_URL)("a create whose reply is lost is not sent again", async () => {
  await newPod("once", "1");
  master.losesReplies = true;
  await app.click("button", "Review");
  await apply(app, "Look whether the change was made");
  expect(master.requests.filter(({ body }) => body?.name === "once")).toHaveLength(1);
});

test("pod agents are opened together, and one that is down fails alone", async () => {
  const cpu = (guarantee, limit) => ({ cpu: { cpu_guarantee_millicores: guarantee, cpu_limit_millicores: limit } });
  const attributes = {
    node_meta: { dc: "dc3", fqdn: "host-4.example.net" },
    metadata: { pod_id: "cart-0", labels: { rollout: { wave: 1 } }, annotations: { owner: "checkout" } },
    resource_requirements: {
      ...cpu(2000, 4000),
      memory: { memory_guarantee_bytes: 2 ** 32, memory_limit_bytes: 2 ** 33 },
    },
    box_resource_requirements: { main: cpu(1500, 0) },
    ip6_address_allocations: [{ address: "2001:db8::7", virtual_services: [{ ip4_addresses: ["", "192.0.2.9"] }] }],
  };
  const status = { boxes: [{ id: "main", revision: 8 }], workloads: [{ id: "cart", revision: 7 }] };
  const [up, down] = [await startPodAgent(attributes, status), await startPodAgent({}, {})];
  down.stop();
  try {
    await add("Pod agents…", { Addresses: `${up.url} ${down.url}` });
    await app.click("link", "Pods", ["navigation", "Pages"]);
    await app.waitForText("No answer");
    await app.click("link", "cart-0");
    for (const text of [
      "Mixed revisions",
      "7, behind 8",
      "Guarantee 1.5, limit not set",
      "192.0.2.9",
      "rollout.wave=1",
    ]) {
      await app.waitForText(text, DETAILS);
    }
    expect(await app.violations()).toEqual([]);
    await app.screenshots("pod-agent");
  } finally {
    up.stop();
  }
});
