// Builds this platform's package, holding the app (with the Sample in it) and qdeck.
import { copyFileSync, writeFileSync } from "node:fs";
import { build } from "./lib/build.mjs";
import { prepare } from "./lib/prerequisites.mjs";
import { built, fail, hostTarget, run, say, tool } from "./lib/shell.mjs";

const format = { linux: "deb", darwin: "dmg", win32: "nsis" }[process.platform];
if (!format) fail(`No package format is set up for ${process.platform}.`);

await prepare();
build("--release", "--bin=quarterdeck", "--bin=qdeck");

// Tauri looks for an extra program under its name and the target's. Named in tauri.conf.json, every build would need it.
const qdeck = built("qdeck", "release");
const extension = process.platform === "win32" ? ".exe" : "";
copyFileSync(`${qdeck}${extension}`, `${qdeck}-${hostTarget()}${extension}`);
const settings = built("with-qdeck.json", "release");
writeFileSync(settings, JSON.stringify({ bundle: { externalBin: [qdeck] } }));

say(`Packing the ${format}`);
run(tool("tauri", "bundle", "--bundles", format, "--config", settings));
