// Measures a release build in the real window against k9s and kubectl. docs/performance.md explains each figure.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { build } from "./lib/build.mjs";
import { prepare } from "./lib/prerequisites.mjs";
import { fail, onPath, ROOT, run, say } from "./lib/shell.mjs";

const USAGE = `npm run bench -- [OPTION...]

  --pods N        a size to measure at; may be repeated (default: 10000 and 50000)
  --soak MINUTES  instead, churn the first size for this long while views open and close
  --no-build      use the release binaries as they are`;

const flag = { type: "boolean" };
const pods = { type: "string", multiple: true, default: ["10000", "50000"] };
const { values } = parseArgs({ options: { pods, soak: { type: "string" }, "no-build": flag, help: flag } });
if (values.help) fail(USAGE);
if (process.platform !== "linux") fail("The benchmark reads /proc and needs Xvfb, so it runs only on Linux.");

function findK9s() {
  if (!onPath("tmux")) fail("k9s is measured inside tmux. Install it with: sudo apt-get install tmux");
  const prefix = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "quarterdeck/k9s");
  if (onPath("k9s")) return "k9s";
  if (!existsSync(join(prefix, "bin/k9s"))) {
    const installer =
      ["micromamba", "mamba", "conda"].find(onPath) ?? fail("Put k9s, or micromamba to get it, on PATH.");
    say(`Installing k9s into ${prefix}`);
    run([installer, "create", "--yes", "--prefix", prefix, "--channel", "conda-forge", "k9s"]);
  }
  return join(prefix, "bin/k9s");
}

if (!values["no-build"]) {
  await prepare({ tests: true });
  build("--release", "--bin=quarterdeck", "--bin=qd-lab");
}
process.env.QD_PROFILE ??= "release";
process.env.QD_TIMEOUT = "600";
const { runnerImport } = await import("vite");
const { compare, soak } = (await runnerImport(join(ROOT, "tests/bench/index.ts"))).module;
const sizes = values.pods.map(Number).sort((a, b) => a - b);
await (values.soak ? soak(sizes[0], Number(values.soak)) : compare(sizes, findK9s()));
