// Runs the connection and change tests against other control planes: the series given, or the oldest and the newest.
import { build } from "./lib/build.mjs";
import { prepare } from "./lib/prerequisites.mjs";
import { attempt, built, isolatedEnvironment, runAll, say } from "./lib/shell.mjs";

/** The ends of the range that docs/reference/connections.md states. */
const ENDS = ["1.29", "1.34"];
/** Each test binary, with the modules of it that speak to an API server. */
const SUITES = [["connections"], ["console", "changes::", "faults::"]];
/** The tests of what older servers lack, with the first series that has it. */
const SINCE = {
  an_admission_policy_has_its_say_on_a_workloads_pods: "1.30",
  a_name_that_the_server_takes_is_not_our_error: "1.34",
};

const given = process.argv.slice(2);
await prepare({ tests: true });
build("--bins", "--tests");

const isolated = isolatedEnvironment();
const test = (series) => {
  const env = { ...isolated, QD_KUBERNETES: series };
  const skipped = Object.keys(SINCE).filter((name) => series.localeCompare(SINCE[name], "en", { numeric: true }) < 0);
  for (const name of skipped) say(`Skipping ${name}: it needs Kubernetes ${SINCE[name]}`);
  const skips = skipped.flatMap((name) => ["--skip", name]);
  const passes = ([name, ...modules]) =>
    attempt(["cargo", "test", "--workspace", "--test", name, "--", ...modules, ...skips], { env });
  return attempt([built("qd-lab"), "install", "--yes"], { env }) && SUITES.map(passes).every(Boolean);
};
const chosen = given.length > 0 ? given : ENDS;
runAll(Object.fromEntries(chosen.map((series) => [`Kubernetes ${series}`, () => test(series)])));
