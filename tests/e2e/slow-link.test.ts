import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { Daemon, type Lab, until } from "../support";
import { DIALOG, forSuite, look, suiteApp, suiteLab } from "../support/suite";

const PAGE = 3;
const GOOD_NEWS = /Pods \d+ (All|None)|Nothing needs attention|% requested|No pod would move/;

/** A way into the lab on which pods come in small pages, and all but the first wait for `release`. */
async function startSlowLink(lab: Lab) {
  const kubectl = [join(lab.programs, "kubectl"), "proxy", "--port=0", `--kubeconfig=${lab.kubeconfig}`];
  const proxy = new Daemon(kubectl, { HOME: join(lab.kubeconfig, "..") });
  const port = (await proxy.firstLine()).split(":").at(-1);
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  const server = createServer(async (asked, reply) => {
    const { method, headers } = asked;
    const { pathname, searchParams } = new URL(asked.url ?? "", "http://127.0.0.1");
    if (pathname.endsWith("/pods") && searchParams.has("limit")) {
      searchParams.set("limit", String(PAGE));
      if (searchParams.get("continue")) await released;
    }
    const path = `${pathname}?${searchParams}`;
    const onward = request({ host: "127.0.0.1", port, method, path, headers }, (answer) => {
      reply.writeHead(answer.statusCode ?? 502, answer.headers).flushHeaders();
      answer.pipe(reply);
    });
    asked.pipe(onward.on("error", () => reply.destroy()));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const folder = mkdtempSync(join(tmpdir(), "quarterdeck-test-"));
  const clusters = [
    { name: "slow", cluster: { server: `http://127.0.0.1:${(server.address() as AddressInfo).port}` } },
  ];
  const kubeconfig = join(folder, "config");
  writeFileSync(kubeconfig, JSON.stringify({ clusters, contexts: [{ name: "slow", context: { cluster: "slow" } }] }));
  const cut = () => server.close().closeAllConnections();
  async function stop() {
    cut();
    await proxy.stop();
    rmSync(folder, { recursive: true });
  }
  return { kubeconfig, release, cut, stop };
}

const pod = (name: string, nodeName: string, image = "web:1") => ({
  apiVersion: "v1",
  kind: "Pod",
  metadata: { namespace: "default", name },
  spec: { nodeName, containers: [{ name: "app", image, resources: { requests: { cpu: "500m" } } }] },
});

// The first page holds healthy pods of node-1 only. The crash, and all the pods of node-2, come later.
const lab = suiteLab({ nodes: 2, scheduler: false, controllerManager: false });
beforeAll(async () => {
  const first = ["a", "b", "c"].map((name) => pod(name, "node-1"));
  await lab.apply(...first, pod("x", "node-2"), pod("y", "node-2"), pod("z", "node-2", "web:crash"));
  await lab.run("wait --for=condition=Ready pod/a pod/b pod/c pod/x pod/y");
  await until("the crash", async () => (await lab.run("get pod z")).includes("CrashLoopBackOff"));
});
const link = forSuite(() => startSlowLink(lab));
const app = suiteApp(() => ({ args: ["--context", "slow"], env: { KUBECONFIG: link.kubeconfig } }));

/** Every text that the window has shown since the first call, however briefly. */
const everShown = () =>
  app.browser.execute(() => {
    const page = window as { shown?: Set<string> };
    if (!page.shown) {
      const shown = new Set<string>();
      // biome-ignore lint/performance/useDomNodeTextContent: only rendered text counts
      const note = () => shown.add(document.body.innerText.replace(/\s+/g, " "));
      new MutationObserver(note).observe(document.body, { subtree: true, childList: true, characterData: true });
      note();
      page.shown = shown;
    }
    return [...page.shown].join("\n");
  });

test("while pods are still arriving, no page gives a total, an absence or a green", async () => {
  await everShown();
  await app.waitForText(/Pods\s+3\+\s+Loading/, ["list", "Health"]);
  await app.waitForText("Pods are still loading.", ["region", "Needs attention"]);
  await look(app, "slow-overview");

  await app.go("~/kind/Pod");
  await app.waitForText("3+");
  await app.go("~/kind/Node?kind=Node&key=node-2");
  await app.waitForText("Pods are still loading.");
  await app.click("button", "Drain");
  await app.waitForText(/pods are still loading/i, DIALOG);
  await app.screenshot("slow-drain");
  expect(await everShown()).not.toMatch(GOOD_NEWS);
});

test("the rest arrives, and the crash shows with no good news before it", async () => {
  link.release();
  await app.waitForText(/3 pods/, DIALOG);
  await app.screenshot("slow-drain-loaded");
  await app.click("button", "Cancel", DIALOG);
  await app.go("~");
  await app.waitForText(/Pods\s+6\s+1 failing/, ["list", "Health"]);
  await app.waitForText("Requested of allocatable");
  expect(await everShown()).not.toMatch(/Pods \d+ (All|None)|Nothing needs attention|No pod would move/);
});

test("once the link is lost, the totals are as last seen and nothing is green", async () => {
  await app.waitForText(/Nodes\s+2\s+All healthy/, ["list", "Health"]);
  link.cut();
  await app.waitForText(/Nodes\s+2\s+As last seen/, ["list", "Health"]);
  await app.waitForText(/Pods\s+6\s+1 failing/, ["list", "Health"]);
  await app.waitForText("may be out of date");
  await look(app, "stale-overview");
});
