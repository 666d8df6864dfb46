import { readdirSync, readFileSync } from "node:fs";

const TICKS_A_SECOND = 100;

function read(pid: number, file: string) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return "";
  }
}

/** The fields of /proc/PID/stat that follow the command's name, starting with the state. */
const stat = (pid: number) => read(pid, "stat").split(") ").at(-1)?.split(" ").map(Number) ?? [];

export function descendants(root: number): number[] {
  const all = readdirSync("/proc")
    .map(Number)
    .filter(Number.isInteger)
    .map((pid) => ({ pid, parent: stat(pid)[1] }));
  const below = (pid: number): number[] =>
    all.filter(({ parent }) => parent === pid).flatMap((child) => [child.pid, ...below(child.pid)]);
  return below(root);
}

/** The sum of a line of smaps_rollup, in MiB: `Pss`, or `Anonymous` for what no other program can share. */
export function memory(pids: number[], line: "Pss" | "Anonymous" = "Pss") {
  const kibibytes = (pid: number) =>
    Number(read(pid, "smaps_rollup").match(new RegExp(`^${line}: +(\\d+)`, "m"))?.[1] ?? 0);
  return pids.reduce((sum, pid) => sum + kibibytes(pid), 0) / 1024;
}

export function cpuSeconds(pids: number[]) {
  return pids.map(stat).reduce((sum, fields) => sum + (fields[11] ?? 0) + (fields[12] ?? 0), 0) / TICKS_A_SECOND;
}

/** When the oldest of them began, in milliseconds since 1970. */
export function startedAt(pids: number[]) {
  const uptime = Number.parseFloat(readFileSync("/proc/uptime", "utf8"));
  const began = Math.min(...pids.map((pid) => stat(pid)[19] ?? Number.POSITIVE_INFINITY)) / TICKS_A_SECOND;
  return Date.now() - (uptime - began) * 1000;
}

export const isNamed = (pid: number, name: RegExp) => name.test(read(pid, "comm"));

/** The highest PSS seen while `work` runs. */
export async function peakMemory(pids: () => number[], work: Promise<unknown>) {
  let peak = 0;
  const sample = () => {
    peak = Math.max(peak, memory(pids()));
  };
  const timer = setInterval(sample, 500);
  await work.finally(() => clearInterval(timer));
  sample();
  return peak;
}
