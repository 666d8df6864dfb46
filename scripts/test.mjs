// Runs every test that needs no root: Rust's, the interface's, and those in the real window.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "./lib/build.mjs";
import { prepare } from "./lib/prerequisites.mjs";
import { attempt, built, run, runAll, say, tool } from "./lib/shell.mjs";

await prepare({ tests: true });
build("--bins", "--tests");
run([built("qd-lab"), "install", "--yes"]);

// Should a test fall back on a default, it finds these and not the user's kubeconfig, data or keychain.
const scratch = mkdtempSync(join(tmpdir(), "quarterdeck-test-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
const env = {
  ...process.env,
  KUBECONFIG: join(scratch, "kubeconfig"),
  XDG_DATA_HOME: join(scratch, "data"),
  XDG_CONFIG_HOME: join(scratch, "config"),
  DBUS_SESSION_BUS_ADDRESS: `unix:path=${join(scratch, "bus")}`,
};

const hasWindowTests = process.platform === "linux";
if (!hasWindowTests) say("Skipping the window tests: they need Xvfb and WebKitWebDriver, which only Linux has");
runAll({
  "Rust tests": () => attempt(["cargo", "test", "--workspace", "--no-fail-fast"], { env }),
  "TypeScript tests": () => attempt(tool("vitest", "run", ...(hasWindowTests ? [] : ["--project=unit"])), { env }),
});
