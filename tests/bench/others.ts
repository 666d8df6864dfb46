import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { type Lab, until } from "../support";
import { traits } from "./pod";
import { descendants, memory, peakMemory } from "./processes";

const since = (started: number) => (performance.now() - started) / 1000;

async function inScratchHome<T>(lab: Lab, work: (env: NodeJS.ProcessEnv & { HOME: string }) => Promise<T>) {
  const HOME = mkdtempSync(join(tmpdir(), "quarterdeck-bench-"));
  try {
    return await work({
      HOME,
      PATH: process.env.PATH,
      KUBECONFIG: lab.kubeconfig,
      LANG: "C.UTF-8",
      TERM: "xterm-256color",
    });
  } finally {
    rmSync(HOME, { recursive: true, force: true, maxRetries: 5 });
  }
}

export function measureKubectl(lab: Lab, ...args: string[]) {
  return inScratchHome(lab, async (env) => {
    const started = performance.now();
    const child = spawn(join(lab.programs, "kubectl"), args, { env, stdio: ["ignore", "ignore", "inherit"] });
    const mebibytes = await peakMemory(() => [child.pid ?? 0], once(child, "exit"));
    if (child.exitCode !== 0) throw new Error(`kubectl ${args.join(" ")} failed.`);
    return { seconds: since(started), mebibytes };
  });
}

/** k9s draws no row until it has them all, so one time serves for both. */
export function measureK9s(lab: Lab, k9s: string, pods: number, settle: number) {
  return inScratchHome(lab, async (env) => {
    const tmux = async (...args: string[]) =>
      (await promisify(execFile)("tmux", ["-S", join(env.HOME, "tmux"), ...args], { env })).stdout;
    const started = performance.now();
    await tmux(
      "new-session",
      "-d",
      "-x",
      "200",
      "-y",
      "50",
      k9s,
      "--all-namespaces",
      "--splashless",
      "--command",
      "pods",
    );
    try {
      await until("k9s to list every pod", async () =>
        (await tmux("capture-pane", "-p")).replaceAll(",", "").includes(`[${pods}]`),
      );
      const seconds = since(started);
      await sleep(settle);
      const pane = Number(await tmux("display-message", "-p", "#{pane_pid}"));
      return { seconds, mebibytes: memory([pane, ...descendants(pane)]) };
    } finally {
      await tmux("kill-server");
    }
  });
}

export type PlainWatch = ReturnType<typeof watchFirstPod>;

/** The floor for changes: when kubectl, watching only the first pod, hears of each count of its restarts. */
export function watchFirstPod(lab: Lab) {
  const { namespace, name } = traits(0);
  // Without a version the server waits for its cache to catch up with etcd, and gives up when no pod changes.
  const path = `/api/v1/namespaces/${namespace}/pods?watch=1&resourceVersion=0&fieldSelector=metadata.name=${name}`;
  const args = [`--kubeconfig=${lab.kubeconfig}`, "get", "--raw", path];
  const child = spawn(join(lab.programs, "kubectl"), args, { env: {}, stdio: ["ignore", "pipe", "inherit"] });
  const arrivals = new Map<number, number>();
  let last = "";
  createInterface(child.stdout).on("line", (line) => {
    last = line;
    arrivals.set(Number(line.match(/"restartCount":(\d+)/)?.[1]), Date.now());
  });
  return {
    async arrival(restarts: number) {
      if (child.exitCode !== null) throw new Error(`The plain watch ended after: ${last}`);
      return until("the plain watch to have the change", () => arrivals.get(restarts));
    },
    stop: () => child.kill(),
  };
}
