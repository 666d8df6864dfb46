// Times `qdeck validate` on generated manifests at two sizes, beside kubeconform where that is on PATH.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { CORPORA, KINDS } from "./lib/corpora.mjs";
import { built, fail, onPath, say } from "./lib/shell.mjs";

const USAGE = `node scripts/bench-validate.mjs [OPTION...]

  --qdeck PATH   the binary to time (default: the release build)
  --documents N  the smaller size; the larger is ten times that (default: 6300)
  --runs N       the best of this many runs counts (default: 3)
  --only NAME    one corpus of: ${Object.keys(CORPORA).join(", ")}

kubeconform gets its schemas from a lab, so it needs qd-lab beside qdeck. It exits with 1 if ten times the documents
take more than twelve times as long, or if kubeconform is faster.`;

const MAX_GROWTH = 12;
const text = (fallback) => ({ type: "string", default: fallback });
const options = { qdeck: text(built("qdeck", "release")), documents: text("6300"), runs: text("3"), only: text("") };
const { values } = parseArgs({ options: { ...options, help: { type: "boolean" } } });
const [qdeck, documents, runs] = [resolve(values.qdeck), Number(values.documents), Number(values.runs)];
if (values.help || !(documents >= 10 && runs >= 1) || (values.only && !CORPORA[values.only])) fail(USAGE);

const scratch = mkdtempSync(join(tmpdir(), "qd-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

/** A schema as kubeconform's own strict ones are: with its references written out, and closed to unknown fields. */
function standalone(schema, definitions) {
  if (schema.format === "int-or-string" || schema.$ref?.endsWith(".Quantity")) return { type: ["string", "number"] };
  if (schema.$ref) return standalone(definitions[schema.$ref.split("/").at(-1)], definitions);
  const inner = (own) => standalone(own, definitions);
  const { type, required, items, properties, additionalProperties } = schema;
  const fields = properties && Object.fromEntries(Object.entries(properties).map(([name, own]) => [name, inner(own)]));
  const others = additionalProperties ? inner(additionalProperties) : properties && false;
  return { type, required, items: items && inner(items), properties: fields, additionalProperties: others };
}

/** kubeconform's command line, with schemas in local files. It has no other place to look, so it downloads nothing. */
function kubeconform() {
  say("Reading the schemas of a lab");
  const ask = ["run", "--nodes", "0", "--", "kubectl", "get", "--raw", "/openapi/v2"];
  const { definitions } = JSON.parse(execFileSync(join(dirname(qdeck), "qd-lab"), ask, { maxBuffer: 1 << 28 }));
  for (const [kind, schema] of Object.entries(KINDS)) {
    writeFileSync(join(scratch, `${kind}.json`), JSON.stringify(standalone(schema, definitions)));
  }
  const schemas = ["-schema-location", join(scratch, "{{.ResourceKind}}.json"), "-skip", "CustomResourceDefinition"];
  return ["kubeconform", "-strict", "-n", String(Math.max(4, availableParallelism())), ...schemas];
}

/** The best time in seconds. Every corpus is free of errors, so any other exit status than 0 is a fault. */
function time([program, ...args], folder) {
  const times = Array.from({ length: runs }, () => {
    const start = performance.now();
    const { status, error, stdout, stderr } = spawnSync(program, [...args, folder], { maxBuffer: 1 << 30 });
    if (status !== 0) fail(`${program} failed: ${error ?? `${stderr}${stdout}`.slice(0, 2000)}`);
    return (performance.now() - start) / 1000;
  });
  return Math.min(...times);
}

function write(name, size) {
  const folder = join(scratch, `${name}-${size}`);
  for (const [file, content] of CORPORA[name](size)) {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    writeFileSync(join(folder, file), content);
  }
  return folder;
}

const rival = onPath("kubeconform") ? kubeconform() : undefined;
const sizes = [documents, documents * 10];
const counts = sizes.map((size) => size.toLocaleString("en"));
console.log(`| Corpus | qdeck, ${counts[0]} | ${counts[1]} | Growth | kubeconform, ${counts[0]} | ${counts[1]} |`);
console.log("|---|---|---|---|---|---|");
for (const name of values.only ? [values.only] : Object.keys(CORPORA)) {
  const folders = sizes.map((size) => write(name, size));
  const ours = folders.map((folder) => time([qdeck, "validate"], folder));
  const theirs = folders.map((folder) => rival && time(rival, folder));
  const seconds = (times) => times.map((own) => (own ? `${own.toFixed(2)} s` : "not run")).join(" | ");
  const growth = ours[1] / ours[0];
  console.log(`| ${name} | ${seconds(ours)} | ${growth.toFixed(1)} times | ${seconds(theirs)} |`);
  if (growth > MAX_GROWTH || ours.some((own, size) => own > theirs[size])) process.exitCode = 1;
}
