import { once } from "node:events";
import { connect } from "node:net";
import { beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { Key, until, type Within } from "../support";
import { apply, DETAILS, suiteApp, suiteLab } from "../support/suite";
import { startGateway } from "./gateway";
import { IMAGE, startNode } from "./node";

const DOCK: Within = ["region", "Dock"];
const LINES: Within = ["log", "Log lines"];

let gateway: Awaited<ReturnType<typeof startGateway>>;

const lab = suiteLab({ nodes: 0, simulation: false });
beforeAll(async () => {
  await startNode(lab);
  gateway = await startGateway(lab);
});
const app = suiteApp(() => ({ lab, env: { KUBECONFIG: gateway.kubeconfig } }));

beforeEach(async () => {
  await app.browser.refresh();
  await lab.kubectl("delete", "deployments,pods", "--all", "--wait=false");
});

const container = (name: string, script: string, more = {}) => ({
  name,
  image: IMAGE,
  command: ["sh", "-c", script],
  ...more,
});
const spec = (containers: object[]) => ({ terminationGracePeriodSeconds: 1, containers });

async function runPod(name: string, ...containers: object[]) {
  await lab.apply({ apiVersion: "v1", kind: "Pod", metadata: { name }, spec: spec(containers) });
  await lab.kubectl("wait", "--for=jsonpath={.status.phase}=Running", `pod/${name}`, "--timeout=120s");
}

async function deploy(name: string, replicas: number, ...containers: object[]) {
  const labels = { app: name };
  const template = { metadata: { labels }, spec: spec(containers) };
  await lab.apply({
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name },
    spec: { replicas, selector: { matchLabels: labels }, template },
  });
  await lab.kubectl("rollout", "status", `deployment/${name}`, "--timeout=120s");
  const { items } = await lab.get("pods", `--selector=app=${name}`);
  return items.filter((pod) => !pod.metadata.deletionTimestamp).map((pod) => pod.metadata.name);
}

async function act(kind: string, name: string, action: string) {
  await app.go(`~/kind/${kind}?kind=${kind}&key=default/${name}`);
  await app.find("heading", name, DETAILS);
  if (action === "Logs") return app.click("button", "Logs");
  await app.click("button", "More actions");
  await app.click("menuitem", action);
}

async function enter(command: string) {
  await app.type(command);
  await app.press(Key.Enter);
}

async function forward(kind: string, name: string, port?: string) {
  await act(kind, name, "Forward a port");
  if (port) await app.fill("Port", port);
  await until("a port to be offered", async () => (await app.find("field", "Port")).getValue());
  await app.click("button", "Forward");
  await app.waitForText("Active", DOCK);
  return (await app.text(DOCK)).match(/127\.0\.0\.1:\d+/)?.[0] as string;
}

const page = async (address: string, path = "") => (await (await fetch(`http://${address}/${path}`)).text()).trim();

test("a workload's logs name each line's pod and follow a rollout", async () => {
  const greeter = (version: string) =>
    container("web", `echo "<b>${version}</b> from $HOSTNAME"; echo -e "\\e[31mred\\e[0m"; sleep 9999`);
  const before = await deploy("web", 2, greeter("one"));
  await act("Deployment.apps", "web", "Logs");
  for (const pod of before) await app.waitForText(`${pod} <b>one</b> from ${pod}`, LINES);
  const after = await deploy("web", 2, greeter("two"));
  for (const pod of after) await app.waitForText(`${pod} <b>two</b> from ${pod}`, LINES);
  await app.waitForText("8 lines", DOCK);
  expect(await app.text(LINES)).not.toContain("[31m");

  await app.fill("Search the logs", "ONE");
  await app.click("checkbox", "Timestamps");
  onTestFinished(() => app.click("checkbox", "Timestamps"));
  await app.waitForText("2 of 8 lines", DOCK);
  expect(await app.text(LINES)).toMatch(/^(\d{4}-\S+Z web-\S+ <b>one<\/b> from \S+\s*){2}$/);
  expect(await app.violations()).toEqual([]);
  await app.fill("Search the logs", "from");
  await app.waitForText("4 of 8 lines", DOCK);
  await app.screenshots("dock-logs");
});

test("logs go on over a restart without repeats, and the previous run can be read", async () => {
  const script =
    'id=$(cat /proc/sys/kernel/random/uuid); echo "start $id"; until [ -e /tmp/end ]; do sleep 1; done; echo "end $id"; exit 1';
  await runPod("fragile", container("main", script), container("helper", "echo helping; sleep 9999"));
  await act("Pod", "fragile", "Logs");
  await app.waitForText("helper helping", LINES);
  await app.choose("Container", "main", DOCK);
  await app.waitForNoText("helping", LINES);
  await app.click("checkbox", "Previous container");
  await app.waitForText("fragile/main: It has not restarted, so there is no previous container.", DOCK);
  await app.click("checkbox", "Previous container");
  await app.waitForText("main start", LINES);

  await lab.kubectl("exec", "fragile", "--container=main", "--", "touch", "/tmp/end");
  await app.waitForText(/start[\s\S]+start/, LINES);
  expect(await app.text(LINES)).toMatch(/^main start (\S+)\nmain end \1\nmain start (?!\1)\S+\s*$/);
  await app.click("checkbox", "Previous container");
  await app.waitForText(/^main start (\S+)\nmain end \1\s*$/, LINES);
});

test("a flood is held to a fixed size, and can be paused and scrolled", async () => {
  const script =
    'echo ready; until [ -e /tmp/go ]; do sleep 1; done; seq 100001 200000 | sed "s/.*/line &./"; until [ -e /tmp/more ]; do sleep 1; done; echo afterwards; sleep 9999';
  await runPod("flood", container("main", script));
  await act("Pod", "flood", "Logs");
  await app.waitForText("ready", LINES);
  await lab.kubectl("exec", "flood", "--", "touch", "/tmp/go");
  await app.waitForText("line 200000.", LINES);
  await app.waitForText("the latest 50,000 lines", DOCK);
  expect((await app.text(LINES)).split("\n").length).toBeLessThan(200);

  await app.click("button", "Pause");
  await lab.kubectl("exec", "flood", "--", "touch", "/tmp/more");
  await app.waitForText("1 new", DOCK);
  expect(await app.text(LINES)).not.toContain("afterwards");
  await app.click(...LINES);
  await app.press(Key.Home);
  await app.waitForText("line 150001.", LINES);
  await app.click("button", "Resume");
  await app.waitForText("afterwards", LINES);
});

test("a terminal resizes, survives a flood, reconnects, and ends when the connection is locked", async () => {
  await runPod("shell", container("main", "sleep 9999"));
  await act("Pod", "shell", "Terminal");
  await app.waitForText("/ #", DOCK);
  await enter("echo $((6 * 7)) on $(hostname)");
  await app.waitForText("42 on shell", DOCK);
  await app.screenshots("dock-terminal");
  expect(await app.violations()).toEqual([]);

  const columns = async () => {
    await enter("clear; echo $(stty size) wide");
    return Number((await until("the size", async () => (await app.text(DOCK)).match(/\d+ (\d+) wide/)))[1]);
  };
  const wide = await columns();
  expect(wide).toBeGreaterThan(120);
  await app.resize(1024, 700);
  await until("the shell to narrow", async () => (await columns()) < wide - 40);
  await app.screenshot("dock-terminal-small");
  await app.resize(1440, 900);

  await enter("yes flooding");
  await app.waitForText(/flooding\s+flooding/, DOCK);
  await app.press(Key.Ctrl, "c");
  await enter("exit 3");
  await app.waitForText("The shell ended with status 3.", DOCK);
  await app.click("button", "Reconnect", DOCK);
  await app.waitForText("Connected", DOCK);
  await enter("echo back$((1 + 1))");
  await app.waitForText("back2", DOCK);

  const toggleLock = async () => {
    await app.click("button", "Connection settings");
    await app.click("switch", /Read-only/);
    await app.click("button", "Save");
  };
  await toggleLock();
  await app.waitForText("lab is locked read-only", DOCK);
  await app.click("button", "Reconnect", DOCK);
  await app.waitForText("Disconnected", DOCK);
  await toggleLock();
});

test("an idle terminal, forward and log outlast a gateway that cuts idle connections", async () => {
  await runPod("idle", container("main", "echo first; nc -ll -p 7000 -e cat"));
  const address = await forward("Pod", "idle", "7000");
  const socket = connect(Number(address.split(":")[1]), "127.0.0.1");
  const echo = async (text: string) => {
    socket.write(text);
    return String((await once(socket, "data"))[0]);
  };
  expect(await echo("before")).toBe("before");
  await act("Pod", "idle", "Logs");
  await app.waitForText("first", LINES);
  await act("Pod", "idle", "Terminal");
  await app.waitForText("/ #", DOCK);
  await enter("kept=still; echo set$((1 + 1))");
  await app.waitForText("set2", DOCK);

  await gateway.outlastIdleConnection();
  expect(await echo("after")).toBe("after");
  socket.destroy();
  await enter("echo $kept here | tee /proc/1/fd/1");
  await app.waitForText("still here", DOCK);
  await app.click("tab", /^Logs of idle/);
  await app.waitForText(/^first\nstill here\s*$/, LINES);
});

test("forwards to a service and to a pod carry on when the pod is replaced", async () => {
  const serve = "hostname >/tmp/index.html; seq 500000 >/tmp/big; httpd -f -p 8080 -h /tmp";
  const web = (version: string) =>
    container("web", serve, {
      env: [{ name: "V", value: version }],
      ports: [{ name: "http", containerPort: 8080 }],
      readinessProbe: { tcpSocket: { port: 8080 }, periodSeconds: 1 },
    });
  const [first] = await deploy("site", 1, web("1"));
  await lab.kubectl("expose", "deployment/site", "--port=80", "--target-port=http");
  const service = await forward("Service", "site");
  expect(await page(service)).toBe(first);
  expect((await page(service, "big")).split("\n")).toHaveLength(500_000);
  await forward("Pod", first);
  await app.waitForText("127.0.0.1:8080", DOCK);
  expect(await page("127.0.0.1:8080")).toBe(first);

  const [second] = await deploy("site", 1, web("2"));
  for (const address of [service, "127.0.0.1:8080"])
    await until(`${address} to move`, async () => (await page(address)) === second);

  await forward("Deployment.apps", "site", "9999");
  await app.waitForText("127.0.0.1:9999", DOCK);
  await expect(page("127.0.0.1:9999")).rejects.toThrow();
  await app.waitForText("Nothing in the pod listens on port 9999.", DOCK);
  await app.screenshots("dock-forwards");
  expect(await app.violations()).toEqual([]);

  await app.click("button", `Stop ${service}`);
  await app.waitForNoText(service, DOCK);
  await expect(page(service)).rejects.toThrow();
});

test("a pod with no shell is entered through a debug container, which sees its processes", async () => {
  await runPod("bare", container("app", "rm /bin/sh; echo inside > /tmp/mark; exec sleep 9999"));
  await act("Pod", "bare", "Terminal");
  await app.waitForText("This container's image has no shell.", DOCK);
  await act("Pod", "bare", "Debug");
  await app.fill("Image", IMAGE);
  await app.click("button", "Review");
  await apply(app, /Applied/);
  await app.waitForText("Connected", DOCK);
  await app.click("button", "Reconnect", DOCK);
  await app.waitForText("Connected", DOCK);
  await enter("cat /proc/1/root/tmp/mark");
  await app.waitForText("inside", DOCK);
});

test("a resize that the node cannot give is foretold, and then shown as asked against actual", async () => {
  await runPod("small", container("app", "sleep 9999", { resources: { requests: { cpu: "100m" } } }));
  await act("Pod", "small", "Resize");
  await app.fill("CPU request of app", "1000");
  await app.click("button", "Review");
  await app.waitForText("node1 would refuse the resize");
  await apply(app, /Applied/);
  await app.waitForText("Its node refused the resize", DETAILS);
  await app.waitForText(/cpu request\s+1k\s+100m/, ["table", "Asked against actual"]);
});
