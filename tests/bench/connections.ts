// Thirty contexts of one lab. The app opens each as a cluster of its own, and thirty labs would not fit the machine.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { App } from "../support";
import { Estate } from "./estate";
import { inScratchFolder, SETTLE } from "./others";
import { pod } from "./pod";
import { calm, memory } from "./processes";
import { mebibytes, median, milliseconds, percent, report, reportAtMost, seconds } from "./report";
import { podTraits } from "./traits";
import { act, allRows, appProcesses, cpuShare, timeUntil } from "./window";

const [CONNECTIONS, PODS] = [30, 1000];
const IDLE = 30_000;
const SEARCH = 'main input[aria-label="Search"]';

const label = (what: string) => `Thirty connections: ${what}`;

export function connections() {
  return Estate.during(async (estate) => {
    await estate.fill(PODS);
    await inScratchFolder(async (folder) => {
      const { context } = estate.api.kubeconfig.contexts[0];
      const contexts = Array.from({ length: CONNECTIONS }, (_, at) => ({ name: `cluster-${at + 10}`, context }));
      const KUBECONFIG = join(folder, "config");
      writeFileSync(KUBECONFIG, JSON.stringify({ ...estate.api.kubeconfig, "current-context": undefined, contexts }));
      const app = await App.launch({ env: { KUBECONFIG } });
      try {
        await idle(
          app,
          contexts.map(({ name }) => name),
        );
        await search(app);
      } finally {
        await app.stop();
      }
    });
  });
}

async function idle(app: App, names: string[]) {
  await app.find("checkbox", `Select ${names[0]}`);
  for (const name of names) await act(app, { press: { selector: `input[aria-label="Select ${name}"]` } });
  const taken = await timeUntil(app, allRows(CONNECTIONS * PODS), { go: "/across/kind/Pod" });
  report(label("one table of their 1,000 pods each"), seconds(taken / 1000));
  await sleep(SETTLE);
  reportAtMost(label("idle on that table, share of a core"), await cpuShare(app, () => sleep(IDLE)), 2, percent);
  report(label("memory"), mebibytes(memory(appProcesses(app))));
}

async function search(app: App) {
  // Each connection has a match, so the thirtieth row shows that all have answered.
  const selector = `table[aria-label="Matches"] tbody tr:nth-child(${CONNECTIONS})`;
  const without = '[aria-label="Connections that are missing"]';
  const time = (text: string, shown = text) =>
    timeUntil(app, { selector, text: shown, without }, { fill: SEARCH, text });
  await timeUntil(app, { selector: SEARCH, without: "table" }, { go: "/across/search" });
  report(label("the first search, which loads the other kinds"), seconds((await time(pod(1).metadata.name)) / 1000));

  const taken = [];
  for (const index of [130, 510, 880]) {
    const { name, labels } = pod(index).metadata;
    const texts = [[name], [podTraits(index + 50).podIP], [`app=${labels.app}`, labels.app], ["proxy:1.31"]];
    for (const [text = "", shown] of texts) taken.push(await calm(1).then(() => time(text, shown)));
  }
  const figure = `${milliseconds(median(taken))}, worst ${milliseconds(Math.max(...taken))}`;
  report(label("a search over all"), figure, { text: "100 ms", met: median(taken) <= 100 });
}
