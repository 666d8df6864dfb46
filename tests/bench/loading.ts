// How long pods take to reach the table, and the memory that they then take.
import { createWriteStream, statSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { App, until } from "../support";
import { ALL_PODS, download, inScratchFolder, measureK9s, SETTLE } from "./others";
import { calm, isNamed, memory, peakMemory, startedAt } from "./processes";
import { mebibytes, median, milliseconds, repeated, report, reportAtMost, seconds, times } from "./report";
import type { Round } from "./round";
import { allRows, appProcesses, FIRST_ROWS, leaveAt, lookOut, sightedAt } from "./window";

const MOST_MEMORY = 450;
/** As many as the app asks for first. */
const FIRST_PAGE = 250;
/** Launches are short and vary much, so they get at least this many runs. */
const LAUNCHES = 5;

declare global {
  var paintedAt: number | undefined;
}

export function reportMemory(what: string, app: App) {
  const all = appProcesses(app);
  const [total, rust] = [memory(all), memory(all.filter((pid) => isNamed(pid, /quarterdeck/)))];
  const target = { text: mebibytes(MOST_MEMORY), met: total < MOST_MEMORY };
  report(what, `${mebibytes(total)}, of which Rust ${mebibytes(rust)}`, target);
}

export async function load(round: Round) {
  const floor = await round.floor();
  await round.close();
  let size = 0;
  const downloaded = (compression: "gzip" | "identity") =>
    round.timed(async () => {
      const { seconds, bytes } = await download(round.estate.api, ALL_PODS, compression);
      size = bytes / 2 ** 20;
      return seconds;
    });
  const packed = await downloaded("gzip");
  report(round.label("the protobuf download, with gzip as the floor has"), seconds(packed));
  const plain = await downloaded("identity");
  report(round.label(`the protobuf download, ${mebibytes(size)} without gzip as the app has`), seconds(plain));

  const ours = median(await repeated(round.settings.runs, async () => (await round.load()).seconds));
  report(round.label("complete table, from the home page"), seconds(ours));
  reportAtMost(round.label("that, over the floor"), ours / floor, 0.8, times);
  reportAtMost(round.label("that, over the download with gzip"), ours / packed, 1.15, times);
  reportAtMost(round.label("that, over the download without"), ours / plain, 1.15, times);
  await sleep(SETTLE);
  reportMemory(round.label("memory, all processes"), (await round.loaded()).app);
}

export async function launch(round: Round) {
  const runs = Math.max(LAUNCHES, round.settings.runs);
  const { app, table } = await round.open();
  await leaveAt(app, table);
  const ours = await repeated(runs, async () => {
    await app.kill();
    await calm(3);
    await app.relaunch([], async () => {
      await lookOut(app, FIRST_ROWS);
      await sightedAt(app, FIRST_ROWS);
    });
    return (await sightedAt(app, FIRST_ROWS)) - startedAt(appProcesses(app));
  });
  await round.close();
  await calm(3);
  const pages = await repeated(runs, () => download(round.estate.api, `${ALL_PODS}?limit=${FIRST_PAGE}`));
  const page = median(pages.map(({ seconds }) => seconds * 1000));
  report(round.label(`the first page's fetch, ${FIRST_PAGE} pods`), milliseconds(page));
  const empty = await firstPaint(runs).catch((error) => {
    report(round.label("first rows, from launch"), milliseconds(median(ours)));
    throw error;
  });
  report(round.label("an empty Tauri window's first paint"), milliseconds(empty));
  reportAtMost(round.label("first rows, from launch"), median(ours), 1.25 * empty + page, milliseconds);
}

async function firstPaint(runs: number) {
  const empty = await App.launch({ program: "examples/empty_window" });
  try {
    const paints = await repeated(runs, async () => {
      await empty.kill();
      await calm(3);
      await empty.relaunch();
      const at = await until("the first paint", () => empty.browser.execute(() => globalThis.paintedAt));
      return at - startedAt(appProcesses(empty));
    });
    return median(paints);
  } finally {
    await empty.stop();
  }
}

export async function folder(round: Round) {
  const floor = await round.floor();
  await round.close();
  await inScratchFolder(async (folder) => {
    const file = join(folder, "pods.yaml");
    await pipeline(round.estate.dump(), createWriteStream(file, { highWaterMark: 2 ** 22, flush: true }));
    const runs = await repeated(round.settings.runs, () => calm().then(() => openFolder(folder, round.estate.pods)));
    const [taken, peak] = [median(runs.map((run) => run.seconds)), Math.max(...runs.map((run) => run.peak))];
    report(round.label(`a Folder with their dump of ${mebibytes(statSync(file).size / 2 ** 20)}`), seconds(taken));
    reportAtMost(round.label("that, over the floor"), taken / floor, 0.8, times);
    reportAtMost(round.label("the Folder's peak memory"), peak, MOST_MEMORY, mebibytes);
  });
}

async function openFolder(folder: string, pods: number) {
  const app = await App.launch({ args: ["--folder", folder] });
  try {
    await lookOut(app, allRows(pods));
    await app.go("~/kind/Pod");
    const at = await sightedAt(app, allRows(pods));
    return { seconds: (at - startedAt(appProcesses(app))) / 1000, peak: peakMemory(appProcesses(app)) };
  } finally {
    await app.stop();
  }
}

export async function k9s(round: Round) {
  const program = round.settings.k9s();
  await round.close();
  await calm();
  const theirs = await measureK9s(round.estate.lab, program, round.estate.pods);
  report(round.label("k9s"), `${seconds(theirs.seconds)}, ${mebibytes(theirs.mebibytes)}`);
}
