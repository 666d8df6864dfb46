// Opens the app on a lab that is seeded with the Sample. The lab stops when the window closes.
import { build } from "./lib/build.mjs";
import { prepare, requireDisplay } from "./lib/prerequisites.mjs";
import { built, run, say } from "./lib/shell.mjs";

requireDisplay();
await prepare();
build("--bin=quarterdeck", "--bin=qd-lab");
say("Starting the lab");
const app = [built("quarterdeck"), "--context", "lab"];
run([built("qd-lab"), "run", "--yes", "--nodes=0", "--seed=src-tauri/crates/console/sample", "--", ...app]);
