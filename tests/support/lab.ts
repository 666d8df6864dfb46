import { type ChildProcessByStdio, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { dirname } from "node:path";
import type { Readable, Writable } from "node:stream";
import { promisify } from "node:util";
import { binary } from "./paths";
import { linesOf } from "./process";

export interface LabOptions {
  /** How many simulated nodes to create; 3 unless given. The Sample brings its own. */
  nodes?: number;
  /** A manifest file or folder, such as `SAMPLE`. */
  seed?: string;
  scheduler?: boolean;
  controllerManager?: boolean;
  /** False leaves bound pods to a real kubelet. */
  simulation?: boolean;
}

type Process = ChildProcessByStdio<Writable, Readable, null>;

/** A real control plane, which ends with `stop` or with this process. */
export class Lab {
  readonly kubeconfig: string;
  readonly server: string;
  readonly etcd: string;
  /** The admin's context. */
  readonly context: string;
  /** The context of a user who may act only in `userNamespace`. */
  readonly userContext: string;
  readonly userNamespace: string;
  /** The folder that holds kubectl. */
  readonly programs: string;
  readonly #process: Process;
  readonly #answers: AsyncIterator<string>;
  readonly #exited: Promise<unknown>;

  private constructor(child: Process, answers: AsyncIterator<string>, description: string) {
    const described = JSON.parse(description);
    this.kubeconfig = described.kubeconfig;
    this.server = described.server;
    this.etcd = described.etcd;
    this.context = described.context;
    this.userContext = described.userContext;
    this.userNamespace = described.userNamespace;
    this.programs = dirname(described.kubectl);
    this.#process = child;
    this.#answers = answers;
    this.#exited = once(child, "exit");
  }

  static async start(options: LabOptions = {}) {
    const flags = [
      options.nodes !== undefined && `--nodes=${options.nodes}`,
      options.seed !== undefined && `--seed=${options.seed}`,
      options.scheduler === false && "--no-scheduler",
      options.controllerManager === false && "--no-controller-manager",
      options.simulation === false && "--no-simulation",
    ].filter((flag) => flag !== false);
    const child = spawn(binary("qd-lab"), ["serve", "--yes", ...flags], { stdio: ["pipe", "pipe", "inherit"] });
    const answers = linesOf(child.stdout);
    const first = await answers.next();
    if (first.done) throw new Error("The lab did not start; its message is above.");
    return new Lab(child, answers, first.value);
  }

  /** What kubectl prints, run as the admin. */
  kubectl(...args: string[]) {
    return this.#kubectl(args, "");
  }

  /** Like `kubectl`, with the arguments in one string that is split at spaces. */
  run(command: string) {
    return this.kubectl(...command.split(" "));
  }

  /** Applies YAML text or objects. */
  async apply(...manifests: (string | object)[]) {
    const documents = manifests.map((each) => (typeof each === "string" ? each : JSON.stringify(each)));
    await this.#kubectl(["apply", "--filename=-"], `---\n${documents.join("\n---\n")}`);
  }

  /** `kubectl get ARGS`, parsed. */
  async get(...args: string[]) {
    return JSON.parse(await this.kubectl("get", "--output=json", ...args));
  }

  killApiServer() {
    return this.#order("kill-api-server");
  }

  /** Starts it again, with these flags added. */
  restartApiServer(...flags: string[]) {
    return this.#order(["restart-api-server", ...flags].join(" "));
  }

  async stop() {
    this.#process.stdin.end();
    await this.#exited;
  }

  async #kubectl(args: string[], input: string) {
    const env = { KUBECONFIG: this.kubeconfig, HOME: dirname(this.kubeconfig) };
    const running = promisify(execFile)(`${this.programs}/kubectl`, args, { env, maxBuffer: 2 ** 28 });
    // A kubectl that exits without reading its input reports its own error.
    running.child.stdin?.on("error", () => {}).end(input);
    return (await running).stdout;
  }

  async #order(line: string) {
    this.#process.stdin.write(`${line}\n`);
    if ((await this.#answers.next()).done) throw new Error(`The lab stopped during ${line}.`);
  }
}
