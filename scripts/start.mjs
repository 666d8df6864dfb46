// Builds and opens the app. `--release` builds it optimised; other arguments go to the app.
import { build } from "./lib/build.mjs";
import { prepare, requireDisplay } from "./lib/prerequisites.mjs";
import { built, run } from "./lib/shell.mjs";

const release = process.argv.includes("--release");
const forApp = process.argv.slice(2).filter((argument) => argument !== "--release");

requireDisplay();
await prepare();
build("--bin=quarterdeck", ...(release ? ["--release"] : []));
run([built("quarterdeck", release ? "release" : "debug"), ...forApp], { cwd: process.env.INIT_CWD });
