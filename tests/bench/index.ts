import { cpus, totalmem } from "node:os";
import { changes } from "./changes";
import { connections } from "./connections";
import { fleet, tables } from "./criterion";
import { Estate } from "./estate";
import { far } from "./far";
import { folder, k9s, launch, load } from "./loading";
import { attempt, count, mebibytes, type Settings } from "./report";
import { Round } from "./round";
import { soak } from "./soak";
import { traffic } from "./traffic";
import { typing } from "./typing";
import { views } from "./views";

/** The parts that run on one growing lab, at each size. */
const SIZED: Record<string, (round: Round) => Promise<void>> = { load, changes, views, launch, folder, k9s };
/** A dump and k9s sit out the sizes above this. */
const MODEST = 50_000;

/** The parts that bring what they need. The long ones come last. */
const ALONE: Record<string, (settings: Settings) => Promise<void>> = {
  connections,
  typing,
  far,
  tables,
  fleet,
  traffic,
  soak,
};

export const PARTS = [...Object.keys(SIZED), ...Object.keys(ALONE)];

function runsAt(part: string, pods: number, sizes: number[]) {
  if (part === "views") return pods === sizes.at(-1);
  return pods <= MODEST || (part !== "folder" && part !== "k9s");
}

/** Says on standard error how long the work took, for whoever plans a run. */
async function clocked(what: string, work: () => Promise<void>) {
  const started = performance.now();
  await work();
  console.error(`(${what} took ${Math.round((performance.now() - started) / 1000)} s)`);
}

async function grow(estate: Estate, parts: string[], settings: Settings) {
  for (const pods of settings.sizes) {
    const due = Object.entries(SIZED).filter(([part]) => parts.includes(part) && runsAt(part, pods, settings.sizes));
    if (due.length === 0) continue;
    await clocked(`filling the lab with ${count(pods)} pods`, () => estate.fill(pods));
    const round = new Round(estate, settings);
    for (const [part, measure] of due) {
      const isMeasured = await attempt(round.label(part), () => clocked(part, () => measure(round)).then(() => true));
      // The next part must not inherit a window in an unknown state.
      if (!isMeasured) await round.close();
    }
    await round.close();
  }
}

export async function bench(parts: string[], settings: Settings) {
  console.log(`${cpus().length} cores of ${cpus()[0]?.model}, ${mebibytes(totalmem() / 2 ** 20)}\n`);
  console.log("| | Measured | Target, at most |\n|---|---|---|");
  if (parts.some((part) => part in SIZED))
    await attempt("A large cluster", () => Estate.during((estate) => grow(estate, parts, settings)));
  for (const [part, measure] of Object.entries(ALONE))
    if (parts.includes(part)) await attempt(part, () => clocked(part, () => measure(settings)));
}
