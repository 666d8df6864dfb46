// Writes the interface's TypeScript types from the Rust ones. With `--check` it only compares them.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "./lib/build.mjs";
import { prepare } from "./lib/prerequisites.mjs";
import { built, fail, ROOT, run } from "./lib/shell.mjs";

const check = process.argv.includes("--check");
const committed = join(ROOT, "ui/src/bindings.ts");
const written = check ? built("bindings.ts") : committed;

await prepare();
// A check follows `npm test`, and the same targets reuse its build.
build(...(check ? ["--bins", "--tests"] : ["--bin=quarterdeck"]));
run([built("quarterdeck"), "--write-bindings", written]);
if (readFileSync(written, "utf8") !== readFileSync(committed, "utf8")) {
  fail("ui/src/bindings.ts is out of date. Run: npm run bindings");
}
