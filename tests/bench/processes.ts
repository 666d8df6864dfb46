import { readdirSync, readFileSync } from "node:fs";
import { cpus } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";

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

const kibibytes = (text: string, line: string) => Number(text.match(new RegExp(`^${line}:\\s+(\\d+)`, "m"))?.[1] ?? 0);

/** The sum of a line of smaps_rollup, in MiB: `Pss`, or `Anonymous` for what no other program can share. */
export function memory(pids: number[], line: "Pss" | "Anonymous" = "Pss") {
  return pids.reduce((sum, pid) => sum + kibibytes(read(pid, "smaps_rollup"), line), 0) / 1024;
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

/** Their PSS, plus what each has given back since its peak, in MiB. Unlike sampling, this misses no peak. */
export function peakMemory(pids: number[]) {
  const status = (pid: number, line: string) => kibibytes(read(pid, "status"), line);
  return memory(pids) + pids.reduce((sum, pid) => sum + status(pid, "VmHWM") - status(pid, "VmRSS"), 0) / 1024;
}

/** Waits until the machine is nearly idle, as after a collection of the API server's garbage, but not for long. */
export async function calm(seconds = 10) {
  const idle = () => cpus().reduce((sum, { times }) => sum + times.idle, 0);
  for (let turn = 0; turn < seconds * 4; turn++) {
    const before = idle();
    await sleep(250);
    if (idle() - before > 250 * (cpus().length - 0.25)) return;
  }
}
