// Runs every test that needs no root: Rust's, the interface's, and those in the real window.
import { build } from "./lib/build.mjs";
import { prepare } from "./lib/prerequisites.mjs";
import { attempt, built, isolatedEnvironment, run, runAll, say, tool } from "./lib/shell.mjs";

await prepare({ tests: true });
build("--bins", "--tests");
run([built("qd-lab"), "install", "--yes"]);

const env = isolatedEnvironment();
const hasWindowTests = process.platform === "linux";
if (!hasWindowTests) say("Skipping the window tests: they need Xvfb and WebKitWebDriver, which only Linux has");
runAll({
  "Rust tests": () => attempt(["cargo", "test", "--workspace", "--no-fail-fast"], { env }),
  "TypeScript tests": () => attempt(tool("vitest", "run", ...(hasWindowTests ? [] : ["--project=unit"])), { env }),
});
