// Formatting, lints, import circles and types, over all Rust, TypeScript and scripts, and the manual's links.
import { buildUi } from "./lib/build.mjs";
import { installRustComponents, prepare } from "./lib/prerequisites.mjs";
import { attempt, runAll, tool } from "./lib/shell.mjs";

await prepare();
installRustComponents();
buildUi();
runAll({
  rustfmt: () => attempt(["cargo", "fmt", "--all", "--check"]),
  biome: () => attempt(tool("biome", "ci", "--error-on-warnings")),
  "import circles": () => attempt(["node", "scripts/circles.mjs"]),
  "the manual's links": () => attempt(["node", "scripts/doc-links.mjs"]),
  "tsc on the interface": () => attempt(tool("tsc", "-p", "ui")),
  "tsc on the test harness": () => attempt(tool("tsc", "-p", "tests")),
  clippy: () => attempt(["cargo", "clippy", "--workspace", "--all-targets", "--", "-D", "warnings"]),
});
