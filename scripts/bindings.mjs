// Writes the interface's TypeScript types from the Rust ones. With `--check` it only compares them.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { build } from "./lib/build.mjs";
import { prepare } from "./lib/prerequisites.mjs";
import { built, fail, ROOT, run } from "./lib/shell.mjs";

const { values } = parseArgs({ options: { check: { type: "boolean" }, "no-build": { type: "boolean" } } });
const committed = join(ROOT, "ui/src/bindings.ts");
const written = values.check ? built("bindings.ts") : committed;

await prepare();
if (!values["no-build"]) build("--bin=quarterdeck");
run([built("quarterdeck"), "--write-bindings", written]);
if (readFileSync(written, "utf8") !== readFileSync(committed, "utf8")) {
  fail("ui/src/bindings.ts is out of date. Run: npm run bindings");
}
