import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeAll, beforeEach, expect, test } from "vitest";
import { startFarLink } from "../stand-ins/far-link";
import { binary, until } from "../support";
import { compareWithFar, definition, runAt, untilServed, writeManifests } from "../support/far";
import { DIALOG, forSuite, look, suiteApp, suiteLab } from "../support/suite";

const lab = suiteLab({ nodes: 1, scheduler: false, controllerManager: false });
const link = forSuite(() => startFarLink(lab, { roundTrip: 40, bitsPerSecond: 1e9 }));
const scratch = forSuite(() => {
  const home = mkdtempSync(join(tmpdir(), "quarterdeck-test-"));
  const files = join(home, "files");
  mkdirSync(files);
  return { home, files, stop: () => rmSync(home, { recursive: true }) };
});

const qdeck = (line: string) => runAt(scratch.home, link.kubeconfig, binary("qdeck"), ...line.split(" "));
const asked = (pattern: RegExp) => link.traffic().exchanges.filter(({ line }) => pattern.test(line));
const gear = (number: number, spec: object) => ({
  apiVersion: "g0.far.test/v1",
  kind: `Gear${number}`,
  metadata: { name: "small" },
  spec,
});

/** Keeps these requests from the server until the result is called. */
function hold(pattern: RegExp) {
  let release = () => {};
  const released = new Promise<undefined>((resolve) => {
    release = () => resolve(undefined);
  });
  link.intercept(async (line) => (pattern.test(line) ? released : undefined));
  return release;
}

beforeAll(async () => {
  await lab.apply(definition(0), definition(1));
  await untilServed(lab, 1);
  await lab.apply(gear(0, { field0: "twelve" }));
  writeManifests(scratch.files, 1);
  await lab.run(`apply --server-side --field-manager=quarterdeck -f ${scratch.files}`);
  writeManifests(scratch.files, 2);
});
beforeEach(() => {
  link.intercept();
  link.reset();
});

const app = suiteApp(() => ({ args: ["--folder", scratch.files], env: { KUBECONFIG: link.kubeconfig } }));

test("with a warm cache, get asks for the list without waiting for anything, over HTTP/2", async () => {
  await qdeck("get cm");
  link.reset();
  const release = hold(/^GET \/(version|apis?)$/);
  const rows = qdeck("get gear0s");
  await until("the list", () => asked(/namespaces\/default\/gear0s\?limit/)[0]?.status);
  release();
  expect((await rows).stdout).toMatch(/TEETH[\s\S]*twelve/);
  expect(asked(/^GET \/apis?$/).map(({ status }) => status)).toEqual([304, 304]);
  // Connections are not counted: hyper's pool dials for each of the first requests, and uses two that are ready at once.
  expect(new Set(asked(/./).map(({ httpVersion }) => httpVersion))).toEqual(new Set(["2.0"]));
  expect(asked(/customresourcedefinitions/)).toEqual([]);
});

test("a stale cache gives no wrong answer, and a date is not rounded", async () => {
  const dated = definition(2);
  const due = { name: "Due", type: "date", jsonPath: ".spec.field0", description: "When it wears out." };
  for (const version of dated.spec.versions) version.additionalPrinterColumns = [due];
  await lab.apply(dated);
  await untilServed(lab, 2);
  await lab.apply(gear(2, { field0: "2999-01-01T00:00:00Z" }));
  expect(JSON.parse((await qdeck("get gear2s --json")).stdout)).toMatchObject([{ due: "2999-01-01T00:00:00Z" }]);

  await lab.run("delete crd gear2s.g0.far.test");
  await until("the kind to go", async () => !(await lab.run("api-resources -o name")).includes("gear2s"));
  await expect(qdeck("get gear2s")).rejects.toThrow("no kind called gear2s");
});

test("a tunnel to loopback gets a long list compressed", async () => {
  await lab.run("create namespace long");
  const metadata = { name: "long", namespace: "long" };
  await lab.apply({ apiVersion: "v1", kind: "ConfigMap", metadata, data: { text: "word ".repeat(30_000) } });
  await qdeck("get cm -n long");
  expect(asked(/configmaps\?limit/)).toMatchObject([{ compressed: true }]);
});

test("a plan reads 32 objects at a time, tries each once, outlasts a 429 and keeps its order", async () => {
  const plan = () => qdeck(`plan ${scratch.files} --json`);
  const OBJECT = /^GET .*\/app-\d+$/;
  const release = hold(OBJECT);
  const planning = plan();
  await until("the reads", () => asked(OBJECT).length >= 32);
  expect(asked(OBJECT)).toHaveLength(32);
  release();
  const first = await planning;
  expect([JSON.parse(first.stdout).length, asked(/^PATCH/).length, first.stderr]).toEqual([60, 60, ""]);
  expect(first.stdout).not.toContain("setting29");

  link.reset();
  const putOff = new Set<string>();
  link.intercept(async (line) => (/app-[03]\b/.test(line) && !putOff.has(line) && putOff.add(line) ? 429 : undefined));
  expect((await plan()).stdout).toBe(first.stdout);
  expect(putOff.size).toBe(12);
  expect(new Set(asked(/openapi/).map(({ status }) => status))).toEqual(new Set([304]));
});

test("Review of 60 documents shows its progress, can be cancelled, and folds what is unchanged", async () => {
  await app.resize(1280, 720);
  await compareWithFar(app);
  await app.click("checkbox", "Select all to apply");
  link.reset();
  const release = hold(/^GET .*services\/app-/);
  await app.click("button", "Apply 60…");
  await app.waitForText(/Reading objects: [1-9]\d* of 60/, DIALOG);
  await look(app, "review-progress");
  await app.click("button", "Cancel", DIALOG);
  await until("the requests to be dropped", () => asked(/services\/app-/).every(({ abandoned }) => abandoned));
  release();

  await app.click("button", "Apply 60…");
  await app.find("region", "Verdict", DIALOG);
  await look(app, "review-60");
  await app.click("button", "Difference", DIALOG);
  await app.waitForText(/\d+ unchanged lines/, DIALOG);
  await app.browser.execute(() => document.querySelector('[role="dialog"] .cm-editor')?.scrollIntoView(false));
  await app.screenshot("review-60-difference");
  await app.click("button", "Cancel", DIALOG);
});

test("a definition is read only once its kind is opened", async () => {
  await app.relaunch(["--context", "far"]);
  await app.waitForText(/Nodes\s+1/, ["list", "Health"]);
  await app.go("~/kind/Gear0.g0.far.test");
  await app.waitForText("twelve");
  const whole = asked(/customresourcedefinitions(?!.*includeObject=None)/);
  expect(whole.map(({ line }) => line.split("/").at(-1))).toEqual(["gear0s.g0.far.test"]);
});
