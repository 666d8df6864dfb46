import { execFileSync, spawnSync } from "node:child_process";
import { accessSync, constants, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline/promises";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export function say(message) {
  console.error(`==> ${message}`);
}

export function fail(message) {
  console.error(message);
  process.exit(1);
}

/** Runs a command in the project's folder with its output shown, and returns whether it succeeded. */
export function attempt([program, ...args], options = {}) {
  // On Windows npm is a batch file, which only a shell can start.
  const shell = process.platform === "win32" && program === "npm";
  const { status, error } = spawnSync(program, args, { cwd: ROOT, stdio: "inherit", shell, ...options });
  if (error && options.stdio !== "ignore") console.error(`${program} could not be run: ${error.message}`);
  return status === 0;
}

export function run(command, options) {
  if (!attempt(command, options)) fail(`Failed: ${command.join(" ")}`);
}

export function succeeds(...command) {
  return attempt(command, { stdio: "ignore" });
}

/** Runs every step, so that one run shows every failure, and exits with 1 if any failed. */
export function runAll(steps) {
  const failed = Object.entries(steps).filter(([name, step]) => {
    say(name);
    return !step();
  });
  if (failed.length > 0) fail(`Failed: ${failed.map(([name]) => name).join(", ")}`);
}

/** Should a test fall back on a default, it finds these and not the user's kubeconfig, data or keychain. */
export function isolatedEnvironment() {
  const scratch = mkdtempSync(join(tmpdir(), "quarterdeck-test-"));
  process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
  return {
    ...process.env,
    KUBECONFIG: join(scratch, "kubeconfig"),
    XDG_DATA_HOME: join(scratch, "data"),
    XDG_CONFIG_HOME: join(scratch, "config"),
    DBUS_SESSION_BUS_ADDRESS: `unix:path=${join(scratch, "bus")}`,
  };
}

export function onPath(program) {
  return (process.env.PATH ?? "").split(delimiter).some((folder) => {
    try {
      accessSync(join(folder, program), constants.X_OK);
      return true;
    } catch {
      return false;
    }
  });
}

/** With nobody to ask, the answer is no. */
export async function confirm(question) {
  if (!process.stdin.isTTY) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`${question} [y/N] `);
  terminal.close();
  return /^y/i.test(answer.trim());
}

/** The command line of one of the project's npm tools. */
export function tool(...command) {
  return ["npm", "exec", "--no", "--", ...command];
}

export function hostTarget() {
  return execFileSync("rustc", ["--print", "host-tuple"], { encoding: "utf8" }).trim();
}

export function built(name, profile = "debug") {
  return resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", profile, name);
}
