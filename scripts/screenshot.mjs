// Pictures routes of the app in tests/output, light and dark, with no display needed.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { build } from "./lib/build.mjs";
import { prepare } from "./lib/prerequisites.mjs";
import { fail, ROOT } from "./lib/shell.mjs";

const USAGE = `npm run screenshot -- [OPTION...] [NAME=ROUTE...]

A ROUTE is a location hash, in which a leading ~ stands for the open connection: 'pods=~/kind/Pod'.
Without one, the page that the app opens on is pictured.
  --lab             open a lab seeded with the Sample, instead of the Sample
  --folder DIR      open this folder
  --size WxH        the window's size
  --click ROLE:NAME after going to each route, click the first control whose name matches; may be repeated
  --wait TEXT       wait for this text before each picture
  --axe             also print accessibility violations
  --no-build        use the binaries as they are`;

const flag = { type: "boolean" };
const text = { type: "string" };
const click = { type: "string", multiple: true };
const options = { lab: flag, axe: flag, help: flag, "no-build": flag, folder: text, size: text, wait: text, click };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
if (values.help) fail(USAGE);

if (!values["no-build"]) {
  await prepare({ tests: true });
  build("--bin=quarterdeck", "--bin=qd-lab");
}
const { runnerImport } = await import("vite");
const { App, Lab, SAMPLE } = (await runnerImport(join(ROOT, "tests/support/index.ts"))).module;

/** Any page may be asked for, so the only sign that it has loaded is that its text stops changing. */
async function calm(app) {
  for (let before, tries = 0; tries < 10; tries++) {
    await sleep(700);
    const now = await app.text();
    if (now === before) return;
    before = now;
  }
}

const lab = values.lab ? await Lab.start({ nodes: 0, seed: SAMPLE }) : undefined;
const app = await App.launch({ lab, args: values.folder ? ["--folder", values.folder] : undefined });
try {
  if (values.size) await app.resize(...values.size.split("x").map(Number));
  for (const shot of positionals.length > 0 ? positionals : ["start="]) {
    const [, name = shot.replace(/\W+/g, "-").replace(/^-/, "") || "root", route] = shot.match(/^(?:([\w-]+)=)?(.*)$/);
    if (route) await app.go(route);
    for (const control of values.click ?? []) {
      const [role, ...pattern] = control.split(":");
      await app.click(role, new RegExp(pattern.join(":")));
    }
    if (values.wait) await app.waitForText(values.wait);
    await calm(app);
    console.log(`#${await app.route()}`, ...(await app.screenshots(name)));
    if (values.axe) console.log((await app.violations()).join("\n") || "No accessibility violations.");
  }
} finally {
  await app.stop();
  await lab?.stop();
}
