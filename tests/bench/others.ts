// What the app is held against: kubectl, plain downloads and k9s.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { createGunzip } from "node:zlib";
import { type Lab, until } from "../support";
import { type Api, PROTOBUF } from "./api";
import { descendants, memory } from "./processes";

export const ALL_PODS = "/api/v1/pods";
/** Memory is read this long after the list is complete, for k9s and for the app alike. */
export const SETTLE = 10_000;

const since = (started: number) => (performance.now() - started) / 1000;

export async function inScratchFolder<T>(work: (folder: string) => Promise<T>) {
  const folder = mkdtempSync(join(tmpdir(), "quarterdeck-bench-"));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

function inScratchHome<T>(KUBECONFIG: string, work: (env: NodeJS.ProcessEnv & { HOME: string }) => Promise<T>) {
  return inScratchFolder((HOME) => {
    // k9s would otherwise ask the internet for its latest version.
    mkdirSync(join(HOME, ".config/k9s"), { recursive: true });
    writeFileSync(join(HOME, ".config/k9s/config.yaml"), "k9s:\n  skipLatestRevCheck: true\n");
    return work({ HOME, PATH: process.env.PATH, KUBECONFIG, LANG: "C.UTF-8", TERM: "xterm-256color" });
  });
}

/** Seconds that kubectl takes, with its output discarded. */
export function timeKubectl(lab: Lab, ...args: string[]) {
  return inScratchHome(lab.kubeconfig, async (env) => {
    const started = performance.now();
    const child = spawn(join(lab.programs, "kubectl"), args, { env, stdio: ["ignore", "ignore", "inherit"] });
    const [status] = await once(child, "exit");
    if (status !== 0) throw new Error(`kubectl ${args.join(" ")} failed.`);
    return since(started);
  });
}

/** Fetches protobuf on a new connection, and discards it once it is unpacked. */
export async function download(api: Api, path: string, compression: "gzip" | "identity" = "identity") {
  const started = performance.now();
  const response = await api.get(path, { ...PROTOBUF, "accept-encoding": compression, connection: "close" });
  let bytes = 0;
  const discard = new Writable({
    write(chunk: Buffer, _, done) {
      bytes += chunk.length;
      done();
    },
  });
  const unpack = response.headers["content-encoding"] === "gzip" ? [createGunzip({ chunkSize: 2 ** 20 })] : [];
  await pipeline([response, ...unpack, discard]);
  return { seconds: since(started), bytes };
}

interface K9s {
  untilListed(pods: number): Promise<unknown>;
  /** As typed after a colon. */
  command(line: string): Promise<unknown>;
  mebibytes(): Promise<number>;
}

/** Runs k9s in tmux, opened on the pods of all namespaces. */
export function duringK9s<T>(kubeconfig: string, program: string, work: (k9s: K9s) => Promise<T>) {
  return inScratchHome(kubeconfig, async (env) => {
    const tmux = async (...args: string[]) =>
      (await promisify(execFile)("tmux", ["-S", join(env.HOME, "tmux"), ...args], { env })).stdout;
    const line = [program, "--all-namespaces", "--splashless", "--command", "pods"];
    await tmux("new-session", "-d", "-x", "200", "-y", "50", ...line);
    try {
      return await work({
        untilListed: (pods) =>
          until("k9s to list every pod", async () =>
            (await tmux("capture-pane", "-p")).replaceAll(",", "").includes(`[${pods}]`),
          ),
        command: (line) => tmux("send-keys", ":", line, "Enter"),
        async mebibytes() {
          const pane = Number(await tmux("display-message", "-p", "#{pane_pid}"));
          return memory([pane, ...descendants(pane)]);
        },
      });
    } finally {
      await tmux("kill-server");
    }
  });
}

/** k9s draws no row until it has them all, so one time serves for both. */
export function measureK9s(lab: Lab, program: string, pods: number) {
  const started = performance.now();
  return duringK9s(lab.kubeconfig, program, async (k9s) => {
    await k9s.untilListed(pods);
    const seconds = since(started);
    await sleep(SETTLE);
    return { seconds, mebibytes: await k9s.mebibytes() };
  });
}
