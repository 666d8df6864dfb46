// Opens the app on its practice cluster: a lab that is seeded with the Sample, and stops when the window closes.
import { build } from "./lib/build.mjs";
import { prepare, requireDisplay } from "./lib/prerequisites.mjs";
import { built, run } from "./lib/shell.mjs";

requireDisplay();
await prepare();
build("--bin=quarterdeck");
run([built("quarterdeck"), "--practice"]);
