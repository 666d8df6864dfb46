// Runs libFuzzer over the checks in tests/fuzz: `npm run fuzz -- [--seconds N] [CHECK...]`. Needs a C++ compiler.
import { mkdirSync } from "node:fs";
import { parseArgs } from "node:util";
import { attempt, built, hostTarget, run, runAll } from "./lib/shell.mjs";

const COVERAGE = ["level=4", "inline-8bit-counters", "pc-table", "trace-compares"];
const SEEDS = ["tests/fuzz/seeds", "src-tauri/crates/console/sample"];
const LONGEST = { editing: 600, objects: 6000, words: 200 };

const options = { seconds: { type: "string", default: "300" } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });

// Naming the target keeps the coverage flags off build scripts and macros.
const flags = ["-Cpasses=sancov-module", ...COVERAGE.map((option) => `-Cllvm-args=-sanitizer-coverage-${option}`)];
run(["cargo", "build", "--package=qd-fuzz", "--features=libfuzzer", "--profile=fuzz", `--target=${hostTarget()}`], {
  env: { ...process.env, RUSTFLAGS: flags.join(" ") },
});

function fuzz(check) {
  const corpus = built(check, "corpus");
  mkdirSync(corpus, { recursive: true });
  const limits = [`-max_total_time=${values.seconds}`, `-max_len=${LONGEST[check]}`, "-timeout=30"];
  const fuzzer = built("qd-fuzz", `${hostTarget()}/fuzz`);
  return attempt([fuzzer, ...limits, `-artifact_prefix=${corpus}-`, corpus, ...SEEDS], {
    env: { ...process.env, QD_FUZZ: check },
  });
}

const checks = positionals.length > 0 ? positionals : Object.keys(LONGEST);
runAll(Object.fromEntries(checks.map((check) => [check, () => fuzz(check)])));
