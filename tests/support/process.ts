import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";

/** Ends the program's whole process group once our end of its input closes, which happens however we exit. */
const WATCHDOG = 'exec 3<&0; (read -r _ <&3; kill -s TERM 0) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-';

/** A background program that cannot outlive this process, nor leave children behind. */
export class Daemon {
  readonly #child: ChildProcess;
  readonly #exited: Promise<unknown>;
  #output = "";

  constructor(command: string[], env: NodeJS.ProcessEnv = process.env) {
    this.#child = spawn("/bin/sh", ["-c", WATCHDOG, "sh", ...command], { env, detached: true });
    this.#exited = once(this.#child, "exit");
    for (const stream of [this.#child.stdout, this.#child.stderr]) {
      stream?.on("data", (chunk) => {
        this.#output = (this.#output + chunk).slice(-20_000);
      });
    }
  }

  get pid() {
    return this.#child.pid;
  }

  /** The end of what it and its children printed. */
  get output() {
    return this.#output;
  }

  async firstLine() {
    const line = await linesOf(this.#child.stdout as Readable).next();
    if (line.done) throw new Error(`${this.#child.spawnargs[4]} stopped at once:\n${this.#output}`);
    return line.value;
  }

  async stop(signal: NodeJS.Signals = "SIGTERM") {
    const { pid, exitCode, signalCode } = this.#child;
    if (pid !== undefined && exitCode === null && signalCode === null) process.kill(-pid, signal);
    await this.#exited;
  }
}

export function linesOf(input: Readable) {
  return createInterface({ input })[Symbol.asyncIterator]();
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
