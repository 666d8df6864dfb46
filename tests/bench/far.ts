// A cluster with 300 large definitions, behind a line with 250 ms of latency and 4 Mbit/s.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type FarLink, startFarLink } from "../stand-ins/far-link";
import { App, binary, Lab } from "../support";
import { compareWithFar, definition, runAt, untilServed, writeManifests } from "../support/far";
import { inScratchFolder } from "./others";
import { calm } from "./processes";
import { median, repeated, report, reportAtMost, type Settings, seconds } from "./report";
import { reportTraffic } from "./traffic";
import { act, SPINNER, timeUntil } from "./window";

const LINE = { roundTrip: 250, bitsPerSecond: 4e6 };
const DEFINITIONS = 300;
const DIALOG = '[role="dialog"]';
const VERDICT = { selector: `${DIALOG} [aria-label="Verdict"]`, without: `${DIALOG} ${SPINNER}` };

const label = (what: string) => `Far away: ${what}`;

export async function far({ runs }: Settings) {
  const lab = await Lab.start({ nodes: 3, scheduler: false, controllerManager: false });
  const link = await startFarLink(lab, LINE);
  try {
    await inScratchFolder(async (home) => {
      const files = join(home, "files");
      mkdirSync(files);
      writeManifests(files, 1);
      await lab.run(`apply --server-side --field-manager=quarterdeck -f ${files}`);
      writeManifests(files, 2);
      await define(lab, home);
      await calm(60);
      await lists(lab, link, home, Math.max(runs, 5));
      await reviews(link, files, runs);
    });
  } finally {
    link.stop();
    await lab.stop();
  }
}

async function define(lab: Lab, home: string) {
  const file = join(home, "definitions.json");
  const items = Array.from({ length: DEFINITIONS }, (_, number) => definition(number));
  writeFileSync(file, JSON.stringify({ apiVersion: "v1", kind: "List", items }));
  await lab.run(`create --validate=false -f ${file}`);
  await untilServed(lab, DEFINITIONS - 1);
}

async function lists(lab: Lab, link: FarLink, home: string, runs: number) {
  const time = async (program: string) => {
    const started = performance.now();
    await runAt(home, link.kubeconfig, program, "get", "cm");
    return (performance.now() - started) / 1000;
  };
  const [kubectl, qdeck] = [join(lab.programs, "kubectl"), binary("qdeck")];
  report(label("`kubectl get cm`, with no cache"), seconds(await time(kubectl)));
  report(label("`qdeck get cm`, with no cache"), seconds(await time(qdeck)));
  const theirs = median(await repeated(runs, () => time(kubectl)));
  report(label("`kubectl get cm`"), seconds(theirs));
  reportAtMost(label("`qdeck get cm`"), median(await repeated(runs, () => time(qdeck))), theirs, seconds);
}

async function reviews(link: FarLink, files: string, runs: number) {
  const app = await App.launch({ args: ["--folder", files], env: { KUBECONFIG: link.kubeconfig } });
  const review = async (what: string, button: string, limit: number) => {
    const [first = 0, ...later] = await repeated(1 + runs, async () => {
      await calm(2);
      link.reset();
      const taken = await timeUntil(app, VERDICT, { press: { selector: "main button", text: `^${button}` } });
      await act(app, { press: { selector: `${DIALOG} button`, text: "^Cancel$" } });
      await app.waitUntilGone("dialog");
      return taken / 1000;
    });
    const figure = `${seconds(median(later))}; the first time ${seconds(first)}`;
    report(label(what), figure, { text: `${limit} s`, met: median(later) <= limit });
    reportTraffic(label("that Review"), link);
  };
  try {
    await compareWithFar(app);
    await app.click("checkbox", "Select ConfigMap app-0");
    await review("Review of one object", "Apply 1…", 1.5);
    await app.click("checkbox", "Select all to apply");
    await review("Review of 60 documents", "Apply 60…", 5);
  } finally {
    await app.stop();
  }
}
