// Fails if Rust files import each other in a circle. An import counts against the file that defines the item, so a
// mod.rs that only re-exports is in no circle. Test modules are left out.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";

/** `a::{b, c::{d as e}}` as `[["a", "b"], ["a", "c", "d"]]`. */
function paths(tree) {
  const open = tree.indexOf("{");
  if (open < 0) return tree.trim() ? [tree.trim().split(" as ")[0].split("::")] : [];
  const branches = [""];
  let depth = 0;
  for (const letter of tree.slice(open + 1, tree.lastIndexOf("}"))) {
    depth += Number(letter === "{") - Number(letter === "}");
    if (letter === "," && depth === 0) branches.push("");
    else branches[branches.length - 1] += letter;
  }
  return branches.filter((branch) => branch.trim()).flatMap((branch) => paths(tree.slice(0, open) + branch.trim()));
}

function readModule(file, parent) {
  const code = readFileSync(file, "utf8")
    .replace(/^#\[cfg\(.*\btest\b.*\]\n(?:[^{;]*;|[^{;]*\{\n[\s\S]*?^\})/gm, "")
    .replace(/\/\/.*/g, "");
  const module = { file, parent, children: new Map(), exports: [], imports: [], inline: [] };
  const folder = /(lib|main|mod)\.rs$/.test(file) ? dirname(file) : file.slice(0, -".rs".length);
  for (const [, name] of code.matchAll(/^(?:pub\S* )?mod (\w+);/gm)) {
    const found = [join(folder, `${name}.rs`), join(folder, name, "mod.rs")].find(existsSync);
    if (found) module.children.set(name, readModule(found, module));
  }
  const body = code.replace(/^ *(pub\S* )?use ([^;]+);/gm, (_, exported, tree) => {
    (exported ? module.exports : module.imports).push(...paths(tree));
    return "";
  });
  const items = body.matchAll(/^(?:pub\S* )?(?:(?:const|async) )?(?:fn|struct|enum|const|static|type|trait) (\w+)/gm);
  module.items = new Set([...items].map(([, name]) => name));
  module.inline = [...body.matchAll(/\b\w+(?:::\w+)+/g)].map(([path]) => path.split("::"));
  module.words = new Set(body.match(/\w+/g));
  return module;
}

/** What a name means in a module: `{ module }` for a module, `{ definer }` for an item, or nothing. */
function lookUp(module, name, seen = new Set()) {
  if (name === "self") return { module };
  if (name === "super") return module.parent && { module: module.parent };
  if (name === "crate") return module.parent ? lookUp(module.parent, name) : { module };
  if (module.children.has(name)) return { module: module.children.get(name) };
  if (module.items.has(name)) return { definer: module };
  if (seen.has(`${module.file} ${name}`)) return undefined;
  seen.add(`${module.file} ${name}`);
  for (const path of [...module.exports, ...module.imports]) {
    const last = path.at(-1) === "self" ? path.at(-2) : path.at(-1);
    const found = [name, "*"].includes(last) && resolve(module, last === "*" ? path.with(-1, name) : path, seen);
    if (found) return found;
  }
  return undefined;
}

function resolve(from, path, seen) {
  let found = { module: from };
  for (const name of path) if (found?.module) found = lookUp(found.module, name, seen);
  return found;
}

function dependencies(module) {
  const used = (path) => (path.at(-1) === "*" ? [...module.words].map((word) => path.with(-1, word)) : [path]);
  const definers = [...module.imports.flatMap(used), ...module.inline].map((path) => resolve(module, path)?.definer);
  return new Set(definers.filter((definer) => definer && definer !== module));
}

const allModules = (module) => [module, ...[...module.children.values()].flatMap(allModules)];

/** One shortest circle through each file that is in any, less those already reported. */
function circles(root) {
  const edges = new Map(allModules(root).map((module) => [module, dependencies(module)]));
  const found = [];
  for (const start of edges.keys()) {
    if (found.some((circle) => circle.includes(start))) continue;
    const trails = new Map([[start, [start]]]);
    for (const [module, trail] of trails) {
      if (edges.get(module).has(start)) {
        found.push(trail);
        break;
      }
      for (const next of edges.get(module)) if (!trails.has(next)) trails.set(next, [...trail, next]);
    }
  }
  return found;
}

const sources = ["src-tauri", ...readdirSync("src-tauri/crates").map((name) => join("src-tauri/crates", name))];
const roots = sources.flatMap((crate) => ["lib.rs", "main.rs"].map((file) => join(crate, "src", file)));
const all = roots.filter(existsSync).flatMap((root) => circles(readModule(root)));
for (const circle of all) {
  console.error([...circle, circle[0]].map(({ file }) => relative("src-tauri/crates", file)).join(" → "));
}
if (all.length > 0) {
  console.error(`${all.length} import circle(s). Move what these files share into a file of its own.`);
  process.exit(1);
}
