// Fails if a link in the README or the manual leads to no file, or to no heading of it.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fail, ROOT } from "./lib/shell.mjs";

const prose = (file) => readFileSync(join(ROOT, file), "utf8").replace(/^```[\s\S]*?^```/gm, "");
/** As GitHub makes them. */
const anchor = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, "")
    .replaceAll(" ", "-");
const anchors = (file) => [...prose(file).matchAll(/^#+ (.+)/gm)].map(([, heading]) => anchor(heading));

const pages = readdirSync(join(ROOT, "docs"), { recursive: true }).filter((name) => name.endsWith(".md"));
const broken = [];
for (const page of ["README.md", ...pages.map((name) => join("docs", name))]) {
  for (const [link, path, part] of prose(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)) {
    const target = path ? join(dirname(page), path) : page;
    if (!existsSync(join(ROOT, target)) || (part && !anchors(target).includes(part))) broken.push(`${page}: ${link}`);
  }
}
if (broken.length > 0) fail(`These links lead nowhere:\n${broken.join("\n")}`);
