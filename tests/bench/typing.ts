import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { App, until } from "../support";
import { writeLargeObjects } from "../support/large";
import { median, milliseconds, repeated, report, reportAtMost, type Settings } from "./report";

const ECHO_TARGET = 50;
const STALL_TARGET = 200;
/** A quick typist's pause between keys, in milliseconds. */
const PAUSE = 120;
const WORD = "quarterdecks";
/** For what follows the first frame, such as the previews. */
const SETTLE = 700;

const YAML = '.cm-content[aria-label="YAML"]';
const VALUE = '[aria-label="key content"]';
const OBJECTS = [
  { what: "300 variables", kind: "Deployment.apps", name: "wide", field: 'input[data-path$="env[1].name"]' },
  { what: "a 1 MB value", kind: "ConfigMap", name: "lines", field: VALUE },
  { what: "a 1 MB line", kind: "ConfigMap", name: "line", field: VALUE },
];

declare global {
  var typist: { stall: number; echoes: number[] };
}

/** Notes the longest that the page is held up, and for each key the time from its press to the end of the next frame. */
function startProbe(app: App) {
  return app.browser.execute(() => {
    globalThis.typist = { stall: 0, echoes: [] };
    let last = performance.now();
    setInterval(() => {
      typist.stall = Math.max(typist.stall, performance.now() - last);
      last = performance.now();
    }, 10);
    const pressed = ({ timeStamp }: Event) =>
      requestAnimationFrame(() => setTimeout(() => typist.echoes.push(performance.now() - timeStamp)));
    window.addEventListener("keydown", pressed, true);
  });
}

/** From inside the page, since WebDriver's own search for an element would count as a stall. */
function reach(app: App, selector: string, act: "see" | "focus" | "press", text = "") {
  return until(`${selector} ${text}`, () =>
    app.browser.execute(
      (selector, act, text) => {
        const all = [...document.querySelectorAll<HTMLElement>(selector)];
        const found = all.find((each) => !text || each.textContent?.startsWith(text));
        if (act === "focus") found?.focus();
        if (act === "press") {
          found?.dispatchEvent(new MouseEvent("mousedown", { bubbles: true }));
          found?.click();
        }
        return found !== undefined;
      },
      selector,
      act,
      text,
    ),
  );
}

async function probed(app: App, work: () => Promise<unknown>) {
  await app.browser.execute(() => {
    globalThis.typist = { stall: 0, echoes: [] };
  });
  await work();
  await sleep(SETTLE);
  return app.browser.execute(() => typist);
}

async function typeInto(app: App, selector: string, word = WORD) {
  await reach(app, selector, "focus");
  await sleep(SETTLE);
  const keys = app.browser.action("key");
  for (const key of word) keys.down(key).up(key).pause(PAUSE);
  const { echoes } = await probed(app, () => keys.perform());
  if (echoes.length !== word.length) throw new Error(`${echoes.length} of ${word.length} keys reached ${selector}.`);
  return echoes;
}

async function measure(app: App) {
  const [stalls, echoes] = [new Map<string, number>(), new Map<string, number[]>()];
  const open = async (what: string, work: () => Promise<unknown>, shown: string) =>
    stalls.set(what, (await probed(app, () => work().then(() => reach(app, shown, "see")))).stall);
  const inPane = (text: string) => () => reach(app, '[aria-label="Details"] button', "press", text);
  await startProbe(app);

  await app.go("~/kind/ConfigMap");
  await reach(app, "tbody th", "see");
  await open("the picker of 2,000 namespaces", () => reach(app, "button", "press", "All namespaces"), "[cmdk-item]");
  echoes.set("among 2,000 namespaces, in the picker", await typeInto(app, "[cmdk-input]", "team-1999"));

  for (const { what, kind, name, field } of OBJECTS) {
    await open(`${what}: the pane`, () => app.goToObject(kind, `team-0/${name}`), '[aria-label="Details"] dl');
    await open(`${what}: its YAML`, inPane("YAML"), ".cm-line");
    await open(`${what}: the editor`, inPane("Edit"), YAML);
    if (name === "wide") await reach(app, "button[aria-expanded=false]", "press", "SETTING_1");
    echoes.set(`with ${what}, in the form`, await typeInto(app, field));
    // The YAML's cursor has followed the form's edit.
    echoes.set(`with ${what}, in the YAML`, await typeInto(app, YAML));
  }

  await app.go("~/kind/ConfigMap");
  await reach(app, "header button", "press", "New");
  const namespace = 'input[data-path="metadata.namespace"]';
  await app.browser.execute(() => document.addEventListener("focusin", () => document.execCommand("selectAll")));
  echoes.set("among 2,000 namespaces, in a form", await typeInto(app, namespace, "team-1999"));
  return { stalls, echoes };
}

/** Opens large objects in a Folder, and types in their forms and their YAML. */
export async function typing({ runs }: Pick<Settings, "runs">) {
  const results = await repeated(runs, async () => {
    const folder = writeLargeObjects();
    const app = await App.launch({ args: ["--folder", folder] });
    try {
      return await measure(app);
    } finally {
      await app.stop();
      rmSync(folder, { recursive: true });
    }
  });
  for (const what of results[0]?.stalls.keys() ?? []) {
    const stall = median(results.flatMap(({ stalls }) => stalls.get(what) ?? []));
    reportAtMost(`Longest stall on opening ${what}`, stall, STALL_TARGET, milliseconds);
  }
  for (const what of results[0]?.echoes.keys() ?? []) {
    const each = results.map(({ echoes }) => echoes.get(what) ?? []);
    const worst = median(each.map((run) => Math.max(...run)));
    const target = { text: `${ECHO_TARGET} ms`, met: worst <= ECHO_TARGET };
    report(`A key ${what}: median, worst`, `${milliseconds(median(each.flat()))}, ${milliseconds(worst)}`, target);
  }
}
