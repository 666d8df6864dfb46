import { existsSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const OUTPUT = join(ROOT, "tests/output");
export const SAMPLE = join(ROOT, "src-tauri/crates/console/sample");

export type Program = "quarterdeck" | "qdeck" | "qd-lab" | "examples/empty_window";

export function binary(name: Program) {
  const path = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", process.env.QD_PROFILE ?? "debug", name);
  const target = name.includes("/") ? `--example ${basename(name)}` : `--bin ${name}`;
  if (!existsSync(path)) throw new Error(`${path} is not built. Run: cargo build ${target}`);
  return path;
}
