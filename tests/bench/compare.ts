import { createWriteStream, mkdtempSync, rmSync, statSync } from "node:fs";
import { cpus, tmpdir, totalmem } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { App } from "../support";
import { Estate } from "./estate";
import { measureK9s, measureKubectl, watchFirstPod } from "./others";
import { pod } from "./pod";
import { memory, peakMemory } from "./processes";
import { appProcesses, cpuShare, leaveAt, stopProbe, takeLongestStall, timeChanges, timeListing } from "./window";

/** Memory is read this long after the list is complete, for k9s and for the app alike. */
const SETTLE = 10_000;
const RUNS = 3;

const seconds = (value: number) => `${value.toFixed(2)} s`;
const size = (mebibytes: number) => `${Math.round(mebibytes)} MiB`;
const median = (values: number[]) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;
const delays = (values: number[]) => `${median(values)} ms median, ${Math.max(...values)} ms worst`;
const report = (what: string, figure: string) => console.log(`  ${what.padEnd(46)}${figure}`);

async function repeated<T>(measure: () => Promise<T>) {
  const results = [];
  for (let run = 0; run < RUNS; run++) results.push(await measure());
  return results;
}

export async function compare(sizes: number[], k9s: string) {
  console.log(`${cpus().length} cores of ${cpus()[0]?.model}, ${size(totalmem() / 2 ** 20)}`);
  const estate = await Estate.start();
  try {
    for (const pods of sizes) {
      await estate.fill(pods);
      console.log(`${pods} pods`);
      const floors = await repeated(() => measureKubectl(estate.lab, "get", "--raw", "/api/v1/pods"));
      report("floor", seconds(median(floors.map((floor) => floor.seconds))));
      const kubectl = await measureKubectl(estate.lab, "get", "pods", "--all-namespaces");
      report("kubectl", `${seconds(kubectl.seconds)}, ${size(kubectl.mebibytes)}`);
      const rival = await measureK9s(estate.lab, k9s, pods, SETTLE);
      report("k9s", `${seconds(rival.seconds)}, ${size(rival.mebibytes)}`);
      await measureLive(estate);
      await measureFolder(estate);
    }
  } finally {
    await estate.lab.stop();
  }
}

function reportListings(from: string, runs: { firstRows: number; complete: number }[]) {
  report(`first rows, ${from}`, seconds(median(runs.map((run) => run.firstRows))));
  report(`complete list, ${from}`, seconds(median(runs.map((run) => run.complete))));
}

function reportChanges(what: string, { screen, watch }: { screen: number[]; watch: number[] }) {
  report(what, delays(screen));
  report("  the floor, a watch of that pod alone", delays(watch));
}

async function measureLive(estate: Estate) {
  const app = await App.launch({ lab: estate.lab });
  const watch = watchFirstPod(estate.lab);
  try {
    await app.find("link", "Pods");
    const table = `/${(await app.route()).split("/")[1]}/kind/Pod`;
    await leaveAt(app, table);
    const launches = await repeated(async () => {
      await app.relaunch([]);
      return timeListing(app, estate.pods);
    });
    reportListings("from launch", launches);
    const clicks = await repeated(async () => {
      await leaveAt(app, "/");
      await app.relaunch([]);
      await sleep(2000);
      return timeListing(app, estate.pods, table);
    });
    reportListings("from the home page", clicks);
    report("longest stall while loading", `${Math.round(await takeLongestStall(app))} ms`);
    await sleep(SETTLE);
    report("memory", size(memory(appProcesses(app))));
    reportChanges("a change reaches the screen", await timeChanges(app, estate, watch, 900_000));

    await takeLongestStall(app);
    const churn = estate.churn(500, 20);
    const [underChurn, busy] = await Promise.all([
      timeChanges(app, estate, watch, 800_000),
      cpuShare(app, () => churn),
    ]);
    reportChanges(`under ${Math.round(await churn)} updates a second: a change`, underChurn);
    report(
      "  longest stall, and share of a core",
      `${Math.round(await takeLongestStall(app))} ms, ${Math.round(busy)}%`,
    );
    await stopProbe(app);
    await sleep(3000);
    report("idle, share of a core", `${(await cpuShare(app, () => sleep(20_000))).toFixed(2)}%`);
  } finally {
    watch.stop();
    await app.stop();
  }
}

/** The dump is kubectl's own YAML of the first pod, repeated under each pod's name. */
async function measureFolder(estate: Estate) {
  const { name } = pod(0).metadata;
  const yaml = await estate.lab.kubectl(
    "get",
    "pods",
    "--all-namespaces",
    `--field-selector=metadata.name=${name}`,
    "--output=yaml",
  );
  const [head = "", item = "", tail = ""] = yaml.split(/(?=^- apiVersion|^kind: List)/m);
  const folder = mkdtempSync(join(tmpdir(), "quarterdeck-bench-"));
  const file = join(folder, "pods.yaml");
  await pipeline(function* () {
    yield head;
    for (let index = 0; index < estate.pods; index++)
      yield item.replace(`name: ${name}`, `name: ${pod(index).metadata.name}`);
    yield tail;
  }, createWriteStream(file));

  const app = await App.launch({ args: ["--folder", folder] });
  try {
    await app.go(`/${(await app.route()).split("/")[1]}/kind/Pod`);
    const listing = timeListing(app, estate.pods);
    const peak = await peakMemory(() => appProcesses(app), listing);
    report(
      `a Folder with a ${size(statSync(file).size / 2 ** 20)} YAML dump`,
      `${seconds((await listing).complete)}, ${size(peak)} at most`,
    );
  } finally {
    await app.stop();
    rmSync(folder, { recursive: true });
  }
}
