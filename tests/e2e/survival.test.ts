import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { App, Daemon, Lab, until } from "../support";
import { DIALOG } from "../support/suite";

/** A way into the lab on which a write is carried out and never answered, while `withholds` is set. */
async function startGate(lab) {
  const kubectl = [join(lab.programs, "kubectl"), "proxy", "--port=0", `--kubeconfig=${lab.kubeconfig}`];
  const proxy = new Daemon(kubectl, { HOME: join(lab.kubeconfig, "..") });
  const port = (await proxy.firstLine()).split(":").at(-1);
  const gate = { withholds: true, folder: mkdtempSync(join(tmpdir(), "quarterdeck-test-")), stop };
  const server = createServer((asked, reply) => {
    const { method, url, headers } = asked;
    const writes = method === "POST" && url.includes("/configmaps") && !url.includes("dryRun");
    const onward = request({ host: "127.0.0.1", port, method, path: url, headers }, (answer) => {
      if (!(writes && gate.withholds)) answer.pipe(reply.writeHead(answer.statusCode, answer.headers));
    });
    asked.pipe(onward.on("error", () => reply.destroy()));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const clusters = [{ name: "gate", cluster: { server: `http://127.0.0.1:${server.address().port}` } }];
  const contexts = [{ name: "gate", context: { cluster: "gate" } }];
  writeFileSync(join(gate.folder, "config"), JSON.stringify({ clusters, contexts }));
  async function stop() {
    server.close().closeAllConnections();
    await proxy.stop();
    rmSync(gate.folder, { recursive: true });
  }
  return gate;
}

async function newConfigMap(app, name) {
  await app.go("~/kind/ConfigMap");
  await app.click("button", "New");
  await app.fill("Name", name);
  await app.waitForText(`name: ${name}`, ["textbox", "YAML"]);
  await app.waitForText("Draft saved");
}

test("killed while a write is on its way, the app keeps the draft and does not guess", async ({ onTestFinished }) => {
  const lab = await Lab.start({ nodes: 0, scheduler: false, controllerManager: false });
  onTestFinished(() => lab.stop());
  const gate = await startGate(lab);
  onTestFinished(gate.stop);
  const app = await App.launch({ args: ["--context", "gate"], env: { KUBECONFIG: join(gate.folder, "config") } });
  onTestFinished(() => app.stop());

  await newConfigMap(app, "in-flight");
  await app.click("button", "Review");
  await app.click("button", "Apply", DIALOG);
  const written = await until("the server to take the write", () => lab.get("configmap/in-flight"));
  await app.kill();
  gate.withholds = false;
  await app.relaunch();

  await app.go("~/kind/ConfigMap");
  await app.find("link", "in-flight");
  await app.click("link", /^Drafts/);
  await app.find("link", "ConfigMap in-flight");
  await app.click("link", "History");
  await app.click("button", "Create ConfigMap in-flight");
  await app.waitForText("Quarterdeck stopped before the answer came.");
  await app.screenshots("history-unknown");
  expect((await lab.get("configmap/in-flight")).metadata).toEqual(written.metadata);
});

test("two instances on one data folder lose none of each other's work", async ({ onTestFinished }) => {
  const first = await App.launch();
  onTestFinished(() => first.stop());
  await newConfigMap(first, "shared");
  const second = await App.launch({ env: { XDG_DATA_HOME: join(first.home, "data") } });
  onTestFinished(() => second.stop());

  await second.go(await first.route());
  for (const [app, name] of [
    [second, "from-second"],
    [first, "from-first"],
  ]) {
    await app.fill("Name", name);
    await app.waitForText(`name: ${name}`, ["textbox", "YAML"]);
    await app.waitForText("Draft saved");
  }
  await newConfigMap(second, "applied");
  await second.click("button", "Review");
  await second.click("button", "Apply", DIALOG);
  await second.waitForText("Saved", DIALOG);

  await first.go("~/kind/ConfigMap");
  await first.find("link", "applied");
  await first.click("link", "History");
  await first.find("button", "Create ConfigMap applied");
  await first.relaunch();
  await first.go("/sample/drafts");
  await first.waitForText("ConfigMap from-first");
  expect(await first.text()).toContain("ConfigMap from-second");
});
