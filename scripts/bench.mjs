// Measures a release build in the real window against its targets. docs/reference/performance.md explains each figure.
import { existsSync } from "node:fs";
import { homedir, totalmem } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { build } from "./lib/build.mjs";
import { prepare } from "./lib/prerequisites.mjs";
import { attempt, fail, onPath, ROOT, say } from "./lib/shell.mjs";

const USAGE = `npm run bench -- [OPTION...]

  --only PART     measure this part alone; may be repeated
  --skip PART     leave this part out; may be repeated
  --runs N        each time is the median of this many (default: 3)
  --pods N        a size from 1000 to 200000; may be repeated (default: 50000 and 150000; 10000 for the soak)
  --minutes N     how long the soak lasts (default: 60)
  --no-build      use the release binaries as they are

The parts are listed in docs/reference/performance.md. It exits with 1 only if something could not be measured.`;

const [flag, list] = [{ type: "boolean" }, { type: "string", multiple: true }];
const number = (fallback) => ({ type: "string", default: fallback });
const options = {
  only: list,
  skip: list,
  pods: list,
  runs: number("3"),
  minutes: number("60"),
  "no-build": flag,
  help: flag,
};

function parsed() {
  try {
    return parseArgs({ options }).values;
  } catch (error) {
    return fail(`${error.message}\n\n${USAGE}`);
  }
}

const values = parsed();
const [runs, minutes] = [Number(values.runs), Number(values.minutes)];
const sizes = [...new Set(values.pods?.map(Number) ?? [50_000, 150_000])].sort((a, b) => a - b);
const isWithin = (least, most) => (value) => Number.isInteger(value) && value >= least && value <= most;
if (values.help || ![runs, minutes].every(isWithin(1, 10_000)) || !sizes.every(isWithin(1000, 200_000))) fail(USAGE);
if (process.platform !== "linux") fail("The benchmark reads /proc and needs Xvfb, so it runs only on Linux.");

function k9s() {
  if (!onPath("tmux")) throw new Error("k9s is measured inside tmux. Install it with: sudo apt-get install tmux");
  if (onPath("k9s")) return "k9s";
  const prefix = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "quarterdeck/k9s");
  if (!existsSync(join(prefix, "bin/k9s"))) {
    const installer = ["micromamba", "mamba", "conda"].find(onPath);
    if (!installer) throw new Error("Put k9s, or micromamba to get it, on PATH.");
    say(`Installing k9s into ${prefix}`);
    const command = [installer, "create", "--yes", "--prefix", prefix, "--channel", "conda-forge", "k9s"];
    if (!attempt(command, { stdio: ["ignore", 2, 2] })) throw new Error("k9s could not be installed.");
  }
  return join(prefix, "bin/k9s");
}

if (!values["no-build"]) await prepare({ tests: true });
process.env.QD_PROFILE ??= "release";
process.env.QD_TIMEOUT ??= "300";
// With 150,000 pods the API server's heap would otherwise outgrow a machine of 24 GiB.
process.env.GOMEMLIMIT ??= `${Math.round(totalmem() * 0.55)}`;
const { runnerImport } = await import("vite");
const { bench, PARTS } = (await runnerImport(join(ROOT, "tests/bench/index.ts"))).module;

const { only = PARTS, skip = [] } = values;
const unknown = [...only, ...skip].find((part) => !PARTS.includes(part));
if (unknown) fail(`There is no part ${unknown}. The parts are: ${PARTS.join(", ")}.`);
if (!values["no-build"]) build("--release", "--bins", "--example=empty_window");
const soak = { pods: values.pods ? sizes[0] : 10_000, minutes };
await bench(
  only.filter((part) => !skip.includes(part)),
  { runs, sizes, soak, k9s },
);
