// The rows that criterion measures, with no window.
import { execFileSync } from "node:child_process";
import { ROOT } from "../support";
import { milliseconds, report, reportAtMost, times } from "./report";

/** Each case's median, in milliseconds. */
function medians(bench: string) {
  const options = ["--output-format=bencher", "--warm-up-time=0.5", "--measurement-time=1.5", "--sample-size=10"];
  const printed = execFileSync("cargo", ["bench", "--workspace", `--bench=${bench}`, "--", ...options], {
    cwd: ROOT,
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
  });
  const cases = [...printed.matchAll(/^test (.+?) \.\.\. [\s\S]*?bench: +([\d,]+) ns/gm)];
  if (cases.length === 0) throw new Error(`The benchmark ${bench} timed nothing. It printed:\n${printed}`);
  return new Map(cases.map(([, id = "", time = ""]) => [id, Number(time.replaceAll(",", "")) / 1e6]));
}

export async function tables() {
  for (const [id, time] of medians("table")) {
    if (/sort|filter/.test(id)) reportAtMost(`A table of ${id}`, time, 16, milliseconds);
    else report(`A table of ${id}`, milliseconds(time));
  }
}

export async function fleet() {
  const taken = medians("fleet");
  const larger = [...taken].filter(([id]) => id.endsWith("/10000"));
  if (larger.length === 0) throw new Error("No case has 10,000 clusters.");
  for (const [id, large] of larger) {
    const small = taken.get(id.slice(0, -1)) ?? Number.NaN;
    const figure = `${times(large / small)}: ${small.toFixed(2)} to ${milliseconds(large)}`;
    const what = `The fleet preview, 1,000 to 10,000 clusters: ${id.split("/")[1]}`;
    report(what, figure, { text: "12 times", met: large / small <= 12 });
    const inTurn = taken.get(id.replace(/10000$/, "10x1000")) ?? Number.NaN;
    report("The same, with ten fleets of 1,000 previewed in turn", times(large / inTurn));
  }
}
