import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const OUTPUT = join(ROOT, "tests/output");
export const SAMPLE = join(ROOT, "src-tauri/crates/console/sample");

export function binary(name: "quarterdeck" | "qdeck" | "qd-lab") {
  const path = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", process.env.QD_PROFILE ?? "debug", name);
  if (!existsSync(path)) throw new Error(`${path} is not built. Run: cargo build --bin ${name}`);
  return path;
}
