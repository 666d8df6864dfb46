/** What the command line asks of every part. */
export interface Settings {
  /** Each time is the median of this many. */
  runs: number;
  /** Numbers of pods, from the smallest. */
  sizes: number[];
  soak: { pods: number; minutes: number };
  /** The path of k9s, which is installed when it is first asked for. */
  k9s: () => string;
}

export interface Target {
  text: string;
  met: boolean;
}

export const seconds = (value: number) => `${value.toFixed(2)} s`;
export const milliseconds = (value: number) => `${value.toFixed(value < 20 ? 1 : 0)} ms`;
export const mebibytes = (value: number) => `${count(Math.round(value))} MiB`;
export const percent = (value: number) => `${value.toFixed(value < 10 ? 2 : 0)}%`;
export const times = (value: number) => `${value.toFixed(2)} times`;
export const count = (value: number) => value.toLocaleString("en");

export function median(values: number[]) {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}

export async function repeated<T>(runs: number, measure: (run: number) => Promise<T>) {
  const results = [];
  for (let run = 0; run < runs; run++) results.push(await measure(run));
  return results;
}

/** Prints a row of the table at once, so that an interrupted run still tells something. */
export function report(what: string, figure: string, target?: Target) {
  const missed = target?.met === false;
  console.log(`| ${what} | ${missed ? `**${figure}** (missed)` : figure} | ${target?.text ?? ""} |`);
}

/** Reports a figure whose target is a limit in the same unit. */
export function reportAtMost(what: string, value: number, limit: number, unit: (value: number) => string) {
  report(what, unit(value), { text: unit(limit).replace(/\.0+(?!\d)/, ""), met: value <= limit });
}

/** Runs a part. One that fails becomes a row and the exit status, and the run goes on. */
export async function attempt<T>(what: string, measure: () => Promise<T>) {
  try {
    return await measure();
  } catch (error) {
    console.error(error);
    report(what, "**not measured**");
    process.exitCode = 1;
    return undefined;
  }
}
