import { execFile, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, expect, test } from "vitest";
import { serveKubelets } from "../stand-ins/kubelet";
import { Key, TIMEOUT, until, type Within } from "../support";
import { DETAILS, DIALOG, forSuite, look, suiteApp, suiteLab } from "../support/suite";

const LINES: Within = ["log", "Log lines"];
const SELECTED: Within = ["toolbar", "Selected rows"];
const LOG = [
  ...Array.from({ length: 300 }, (_, number) => `line ${number} ${"and so on ".repeat(number % 3 ? 1 : 40)}`),
  "\x1b[1;32mready\x1b[0m for gpj.\u202eexe",
  '{"level":"info","time":"2026-01-02T03:04:05Z","msg":"order placed","order":1042}',
  '{"level":"error","ts":1767323046.5,"msg":"payment refused","status":502}',
];

const lab = suiteLab({ controllerManager: false, nodes: 1 });
beforeAll(async () => {
  const items = Array.from({ length: 240 }, (_, number) => ({
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name: `site-${`${number}`.padStart(3, "0")}`, labels: { shard: `${number % 12}` } },
    data: { owner: ["=1+1", "ad\u200bmin\u202e"][number] ?? `team-${number % 5}` },
  }));
  await lab.apply({ apiVersion: "v1", kind: "List", items });
  await lab.run("run web --image=web:1");
  await lab.run("wait --for=condition=Ready pod/web --timeout=120s");
});
forSuite(() => serveKubelets(lab, async () => undefined, LOG));
const app = suiteApp({ lab, keyboardOnly: true });
beforeAll(() => app.resize(1280, 720));

const texts = (selector: string) =>
  app.browser.execute((own) => [...document.querySelectorAll(own)].map(({ textContent }) => textContent), selector);
const soon = <T>(read: () => Promise<T>) => expect.poll(read, { timeout: TIMEOUT });
const headings = () => texts("thead th");
const width = async (heading: string) => (await app.find("columnheader", heading)).getSize("width");
/** A table spreads the pixels that rounding leaves over its columns. */
const waitForWidth = (heading: string, wanted: number) =>
  soon(async () => Math.abs((await width(heading)) - wanted)).toBeLessThan(3);
const scrolled = () => app.browser.execute(() => document.querySelector("table")?.parentElement?.scrollTop);
const scrollTo = (top: number) =>
  app.browser.execute((top) => document.querySelector("table")?.parentElement?.scrollTo({ top }), top);

async function beginColumn() {
  await app.click("button", "Columns");
  await app.click("button", "Add a column");
}

test("columns come from a label and a field, and are sorted and searched like any other", async () => {
  await app.go("~/kind/ConfigMap?search=site");
  await beginColumn();
  await app.click("button", "shard", DIALOG);
  await look(app, "table-add-column");
  await app.click("button", "Add", DIALOG);
  await app.find("columnheader", "shard");

  await beginColumn();
  await app.click("radio", "Field", DIALOG);
  await app.fill("Field path", `.data[${Key.Enter}`);
  await app.waitForText("“.data[” is not a field path", DIALOG);
  await app.fill("Field path", `.data.owner${Key.Enter}`);
  await app.waitForText("ad‹U+200B›min‹U+202E›");

  await app.fill("Search", "team-4");
  await app.waitForText(/48 of \d+/);
  await app.click("button", "shard");
  await app.press(Key.Enter);
  await soon(async () => (await texts("tbody th"))[0]).toBe("site-059");
});

test("columns are resized, moved and hidden, and a saved view brings it all back", async () => {
  const before = await width("shard");
  await app.press(Key.Shift, Key.ArrowRight);
  await waitForWidth("shard", before + 24);
  await app.press(Key.Ctrl, Key.Shift, Key.ArrowLeft);
  await app.click("button", "Columns");
  await app.click("checkbox", "Namespace");
  await app.click("button", "Move owner up");
  await look(app, "table-columns");
  await app.press(Key.Escape);
  const arranged = await headings();
  expect(arranged.slice(-3)).toEqual(["shard", "owner", "Age"]);
  expect(arranged).not.toContain("Namespace");

  await app.click("button", "Saved views");
  await app.fill("Name of the view", `Team 4${Key.Enter}`);
  await look(app, "table-views");
  await app.press(Key.Escape);
  await app.click("button", "Columns");
  await app.click("button", "Reset layout");
  await app.press(Key.Escape);
  await app.fill("Search", "site");
  expect(await headings()).toContain("Namespace");
  await app.click("button", "Saved views");
  await app.click("button", "Team 4");
  await app.waitForText(/48 of \d+/);
  expect(await headings()).toEqual(arranged);
  await waitForWidth("shard", before + 24);
});

test("the pointer drags a column's edge and its heading", async () => {
  const drag = async (heading: string, from: number, by: number) => {
    const origin = await app.find("columnheader", heading);
    const pointer = app.browser.action("pointer").move({ origin, x: from }).down();
    await pointer.move({ origin: "pointer", x: by, duration: 50 }).up().perform();
  };
  const before = await width("Name");
  await drag("Name", Math.floor(before / 2) - 5, -40);
  await waitForWidth("Name", before - 40);
  await drag("owner", 0, -Math.round((await width("owner")) / 2) - 30);
  await soon(async () => (await headings()).slice(-3)).toEqual(["owner", "shard", "Age"]);
  expect(await (await app.find("columnheader", "shard")).getAttribute("aria-sort")).toBe("descending");
});

test("a heading lands where it is let go, though no move was drawn there", async () => {
  await app.browser.execute(() => {
    const heading = (title: string) =>
      [...document.querySelectorAll("th button")].find((it) => it.textContent === title) as HTMLElement;
    const held = Object.assign(heading("shard"), { setPointerCapture() {}, hasPointerCapture: () => true });
    const send = (type: string, over: HTMLElement) => {
      const clientX = over.getBoundingClientRect().left + 10;
      held.dispatchEvent(new PointerEvent(type, { bubbles: true, buttons: type === "pointerup" ? 0 : 1, clientX }));
    };
    send("pointerdown", held);
    send("pointermove", heading("owner"));
    send("pointerup", heading("owner"));
    send("lostpointercapture", held);
  });
  await soon(async () => (await headings()).slice(-3)).toEqual(["shard", "owner", "Age"]);
});

test("Back and Forward keep the filter and the scroll position", async () => {
  await app.fill("Search", "site");
  await app.waitForText(/240 of \d+/);
  await scrollTo(4000);
  await until("the position to be noted", async () => (await app.route()).includes("top=4000"));
  await app.go("~/kind/Pod");
  await app.find("link", "web");
  await app.press(Key.Alt, Key.ArrowLeft);
  await app.waitForText(/240 of \d+/);
  await soon(scrolled).toBe(4000);
  await app.press(Key.Alt, Key.ArrowLeft);
  await app.waitForText(/240 of \d+/);
  await soon(scrolled).toBe(0);
  await app.press(Key.Alt, Key.ArrowRight);
  await soon(scrolled).toBe(4000);
});

// The file is chosen in a native dialog, which WebDriver cannot reach.
test.skipIf(spawnSync("xdotool", ["version"]).error)("every match is exported, and no cell is a formula", async () => {
  const env = { PATH: process.env.PATH, DISPLAY: app.display };
  const xdotool = (...words: string[]) => promisify(execFile)("xdotool", words, { env });
  const file = join(app.home, "sites.csv");
  await app.click("button", "Export to CSV");
  await until("the dialog", () =>
    xdotool("search", "--onlyvisible", "--name", "Export to CSV", "windowfocus", "--sync"),
  );
  await xdotool("key", "ctrl+a", "type", file);
  await xdotool("key", "Return");
  const read = () => readFileSync(file, "utf8").trimEnd().split("\r\n");
  await until("a heading and every row", () => read().length === 241);
  await xdotool("search", "--onlyvisible", "--name", "Quarterdeck", "windowfocus");
  const lines = read();
  expect(lines[0]).toBe((await headings()).join(","));
  expect(lines.find((line) => line.startsWith("site-000"))).toContain(",'=1+1,0,");
});

test("a range is ticked past the rows in sight, and an action reaches every match", async () => {
  await scrollTo(0);
  await app.click("checkbox", "Select site-011");
  await app.press(Key.Shift, Key.ArrowDown);
  await app.waitForText("2 selected", SELECTED);
  await scrollTo(10_000);
  const last = await app.find("link", "site-228");
  await app.browser.execute((link) => (link as unknown as HTMLElement).focus(), last);
  await app.press(Key.Shift, Key.Space);
  await app.waitForText("240 selected", SELECTED);
  await app.press(Key.Space);
  await app.waitForText("239 selected", SELECTED);
  await app.press(Key.Ctrl, "a");
  await app.waitForText("240 selected", SELECTED);
  await look(app, "table-selected");
  await app.click("button", "Label", SELECTED);
  await app.find("dialog", "Label 240 config maps");
  await app.press(Key.Escape);
});

test("a pane's YAML marks invisible characters", async () => {
  await app.goToObject("ConfigMap", "default/site-001");
  await app.waitForText("ad‹U+200B›min‹U+202E›", DETAILS);
  await app.click("tab", "YAML", DETAILS);
  await app.waitForText(/owner: .*202E/i, DETAILS);
  await look(app, "table-marks");
  expect(await app.text()).not.toMatch(/[\u200b\u202e]/);
});

test("logs show JSON as level, time and message, and wrap without losing their place", async () => {
  await app.goToObject("Pod", "default/web");
  await app.click("button", "Logs");
  await app.waitForText("ERROR 2026-01-02T03:04:06.500Z payment refused status=502", LINES);
  await app.waitForText(/^ready for gpj.‹U\+202E›exe$/m, LINES);
  const log = await app.find("log", "Log lines");
  const measure = () =>
    app.browser.execute((own) => {
      const log = own as unknown as HTMLElement;
      const { left, top } = log.getBoundingClientRect();
      const first = document.elementFromPoint(left + 60, top + 4)?.textContent?.match(/^line \d+/)?.[0];
      return { first, fits: log.scrollWidth <= log.clientWidth };
    }, log);
  expect((await measure()).fits).toBe(false);
  await app.click("checkbox", "Wrap");
  await soon(async () => (await measure()).fits).toBe(true);
  await look(app, "logs-wrapped");
  await app.click("checkbox", "Format JSON");
  await app.waitForText('"msg":"payment refused"', LINES);

  await app.browser.execute((own) => (own as unknown as HTMLElement).scrollTo({ top: 100 * 18 }), log);
  await soon(measure).toEqual({ first: "line 100", fits: true });
  await app.click("checkbox", "Wrap");
  await soon(measure).toEqual({ first: "line 100", fits: false });
});
