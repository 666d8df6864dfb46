import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { App, Key, Lab, until } from "../support";
import { DETAILS, suiteApp } from "../support/suite";

const names = (app) =>
  app.browser.execute(() => [...document.querySelectorAll("tbody th")].map((cell) => cell.textContent));
const expectNames = (app, wanted) => expect.poll(() => names(app), { timeout: 90_000 }).toEqual(wanted);

async function labPrograms() {
  const lab = await Lab.start({ nodes: 0, scheduler: false, controllerManager: false });
  await lab.stop();
  return lab.programs;
}

describe("with no kubeconfig", () => {
  // The lab's programs stay in the real cache folder, outside the throwaway home.
  const app = suiteApp(async () => ({ env: { KUBEBUILDER_ASSETS: await labPrograms() } }));

  test("the Sample's overview leads to what is wrong", async () => {
    await app.waitForText("An offline sample");
    await app.waitForText("OOMKilled, exit code 137", ["region", "Needs attention"]);
    await app.find("link", /worker-c2/, ["region", "Nodes"]);
    expect(await app.violations()).toEqual([]);

    await app.click("link", /^payments-/, ["region", "Needs attention"]);
    await app.waitForText(/Last exit\s+OOMKilled/, DETAILS);
    expect(await app.violations()).toEqual([]);
    await app.click("link", "worker-a1", DETAILS);
    await app.waitForText("CPU requested", DETAILS);
    await app.press(Key.Alt, Key.ArrowLeft);
    await app.waitForText("Last exit", DETAILS);
  });

  test("a table filters by namespace, label and text, and sorts", async () => {
    await app.click("link", "Pods", ["navigation", "Pages"]);
    await app.click("button", /^Namespaces/);
    await app.click("option", "data");
    await app.press(Key.Escape);
    await app.fill("Search", "postgres");
    await expectNames(app, ["postgres-0", "postgres-1"]);
    await app.click("button", "Name");
    await app.click("button", "Name");
    await expectNames(app, ["postgres-1", "postgres-0"]);
    expect(await app.violations()).toEqual([]);

    await app.fill("Search", "app=nothing");
    await app.click("button", /^Show all/);
    await app.click("button", /failing$/);
    await expectNames(app, [expect.stringMatching(/^payments-/)]);
  });

  test("the palette finds an object, and the place and the sort outlast the app", async () => {
    await app.press(Key.Ctrl, "k");
    await app.fill("Command palette", "train-embed");
    await app.find("option", /train-embeddings/);
    expect(await app.violations()).toEqual([]);
    await app.press(Key.Enter);
    await app.waitForText("nodes are available", DETAILS);

    await until("the place to be stored", async () => {
      const { preferences } = await app.browser.execute(() => window.__TAURI_INTERNALS__.invoke("start"));
      return preferences.place.includes("train-embeddings");
    });
    await app.relaunch();
    await app.waitForText("train-embeddings", DETAILS);
    const shown = await until("rows", async () => (await names(app)).length > 0 && names(app));
    expect(shown).toEqual(shown.toSorted().reverse());
  });

  test("the window runs no script but its own, and gets no plugin's commands", async () => {
    const outcome = await app.browser.execute(async () => {
      const script = document.createElement("script");
      script.textContent = "document.body.dataset.ran = 'yes'";
      document.head.append(script);
      const refusal = (command, args) =>
        window.__TAURI_INTERNALS__.invoke(command, args).then(() => "", JSON.stringify);
      return {
        ran: document.body.dataset.ran ?? "no",
        dialog: await refusal("plugin:dialog|open", { options: {} }),
        link: await refusal("open_url", { address: "file:///nowhere" }),
      };
    });
    expect(outcome).toEqual({
      ran: "no",
      dialog: expect.stringContaining("not allowed"),
      link: expect.stringContaining("Only http and https"),
    });
  });

  test("the practice cluster starts from the home page, runs the Sample's workloads and stops", async () => {
    await app.click("link", "All connections");
    await app.find("button", "Start a practice cluster");
    expect(await app.violations()).toEqual([]);
    await app.click("button", "Start a practice cluster");
    await app.waitForText("its nodes are simulated", ["main"]);
    await app.waitForText("Live", ["navigation", "Pages"]);
    await app.go("/practice/kind/Deployment.apps?search=storefront");
    await app.waitForText(/3\/3\s+Available/);
    await app.click("link", "All connections");
    await app.click("button", "Stop it");
    await app.waitUntilGone("link", "Practice cluster");
  });
});

test("a Folder follows its files, scrolls thousands of rows, and keeps text as text and secrets hidden", async () => {
  const folder = mkdtempSync(join(tmpdir(), "quarterdeck-test-"));
  const markup = '<img src="x" onerror="document.title = 1">';
  const object = (kind, name, rest = {}) => ({
    apiVersion: "v1",
    kind,
    metadata: { name, annotations: { note: markup } },
    ...rest,
  });
  const items = Array.from({ length: 3000 }, (_, n) => object("ConfigMap", `map-${`${n}`.padStart(4, "0")}`));
  writeFileSync(join(folder, "maps.json"), JSON.stringify({ apiVersion: "v1", kind: "List", items }));
  writeFileSync(join(folder, "chart.yaml"), "kind: Pod\nmetadata:\n  name: {{ .Values.name }}\n");
  const app = await App.launch({ args: ["--folder", folder] });
  try {
    await app.waitForText(/chart\.yaml.*Helm/s, ["region", "About this connection"]);
    await app.go("~/kind/ConfigMap");
    await until("every row to load", () => app.browser.$('table[aria-rowcount="3001"]').isExisting());
    await app.browser.execute(() => document.querySelector("table")?.parentElement?.scrollTo(0, 1e9));
    await app.find("link", "map-2999");
    expect((await names(app)).length).toBeLessThan(80);

    await app.go("~/kind/Secret");
    await app.waitForText("No secrets yet");
    writeFileSync(
      join(folder, "secret.json"),
      JSON.stringify(object("Secret", "login", { data: { password: btoa("hunter2") } })),
    );
    await app.click("link", "login");
    await app.waitForText(markup, DETAILS);
    await app.click("tab", "YAML");
    await app.waitForText("password: (hidden)", DETAILS);
    expect(await app.browser.getPageSource()).not.toMatch(/hunter2|aHVudGVy/);
    await app.click("tab", "Summary");
    await app.click("button", "Show password");
    await app.waitForText("hunter2", DETAILS);
  } finally {
    await app.stop();
    rmSync(folder, { recursive: true });
  }
});

test("a context connects on a click, shows a custom kind's columns, and says when it is stale", async () => {
  const lab = await Lab.start({ scheduler: false, controllerManager: false });
  const app = await App.launch({ lab, args: [] });
  try {
    await app.click("link", lab.context, ["main"]);
    await app.waitForText("Live", ["navigation", "Pages"]);
    await lab.apply({
      apiVersion: "apiextensions.k8s.io/v1",
      kind: "CustomResourceDefinition",
      metadata: { name: "buoys.harbour.example" },
      spec: {
        group: "harbour.example",
        scope: "Cluster",
        names: { kind: "Buoy", plural: "buoys" },
        versions: [
          {
            name: "v1",
            served: true,
            storage: true,
            schema: { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } },
            additionalPrinterColumns: [{ name: "Light", type: "string", jsonPath: ".spec.light" }],
          },
        ],
      },
    });
    await app.click("button", "More kinds");
    await app.click("link", "Buoy");
    await lab.apply({
      apiVersion: "harbour.example/v1",
      kind: "Buoy",
      metadata: { name: "north" },
      spec: { light: "flashing green" },
    });
    await app.waitForText(/Light[\s\S]*north\s+flashing green/);

    await lab.killApiServer();
    await app.waitForText(/Stale for \d+s/, ["navigation", "Pages"]);
    await app.screenshots("stale");
    await lab.restartApiServer();
    await app.waitForText("Live", ["navigation", "Pages"]);
    await lab.kubectl("delete", "buoy", "north");
    await app.waitUntilGone("link", "north");
  } finally {
    await app.stop();
    await lab.stop();
  }
});
