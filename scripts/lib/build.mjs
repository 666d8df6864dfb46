import { run, say, tool } from "./shell.mjs";

/** The app's binary embeds the result, so this comes before any cargo command that compiles the app. */
export function buildUi() {
  say("Building the interface");
  run(tool("vite", "build", "ui", "--logLevel=warn"));
}

/** Selecting the whole workspace gives dependencies the same features for every script, so they compile once. */
export function build(...targets) {
  buildUi();
  say("Compiling; the first time takes several minutes");
  run(["cargo", "build", "--workspace", ...targets]);
}
