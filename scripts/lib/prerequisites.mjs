import { existsSync, lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { attempt, confirm, fail, onPath, ROOT, run, say, succeeds } from "./shell.mjs";

/** What Linux must have, how to tell, and the package's name for apt and dnf. */
const TO_BUILD = [
  { has: () => onPath("cc"), apt: "build-essential", dnf: "gcc" },
  { has: () => onPath("pkg-config"), apt: "pkg-config", dnf: "pkgconf-pkg-config" },
  { has: () => succeeds("pkg-config", "webkit2gtk-4.1"), apt: "libwebkit2gtk-4.1-dev", dnf: "webkit2gtk4.1-devel" },
  { has: () => succeeds("pkg-config", "openssl"), apt: "libssl-dev", dnf: "openssl-devel" },
  { has: () => succeeds("pkg-config", "dbus-1"), apt: "libdbus-1-dev", dnf: "dbus-devel" },
];

const TO_TEST = [
  { has: () => onPath("Xvfb"), apt: "xvfb", dnf: "xorg-x11-server-Xvfb" },
  { has: () => onPath("openssl"), apt: "openssl", dnf: "openssl" },
  { has: () => onPath("WebKitWebDriver"), apt: "webkit2gtk-driver", dnf: "webkitgtk6.0" },
  { has: () => onPath("dbus-daemon") && onPath("dbus-send"), apt: "dbus", dnf: "dbus-daemon dbus-tools" },
  { has: () => onPath("gnome-keyring-daemon"), apt: "gnome-keyring", dnf: "gnome-keyring" },
];

/** Installs what building lacks and, with `tests`, what the window tests lack. */
export async function prepare({ tests = false } = {}) {
  const [major, minor] = process.versions.node.split(".").map(Number);
  // Vite's own range.
  if (!((major === 20 && minor >= 19) || (major === 22 && minor >= 12) || major > 22))
    fail(`This is Node ${process.versions.node}. Install 20.19, 22.12 or a newer one, and run this again.`);
  if (!succeeds("cargo", "--version")) fail("Rust is not installed. Get it from https://rustup.rs and run this again.");
  if (process.platform === "linux") await installSystemPackages(tests ? [...TO_BUILD, ...TO_TEST] : TO_BUILD);
  installNpmPackages();
}

export function installRustComponents() {
  if (succeeds("cargo", "fmt", "--version") && succeeds("cargo", "clippy", "--version")) return;
  say("Installing rustfmt and clippy");
  run(["rustup", "component", "add", "rustfmt", "clippy"]);
}

export function requireDisplay() {
  if (process.platform === "linux" && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) {
    fail(
      "Quarterdeck is a desktop app, and there is no display here: neither DISPLAY nor WAYLAND_DISPLAY is set.\n" +
        "Run it on a desktop. Without one, `npm run screenshot` pictures the app and `cargo run --bin qdeck` is its " +
        "command line.",
    );
  }
}

async function installSystemPackages(needs) {
  const missing = needs.filter((need) => !need.has());
  if (missing.length === 0) return;
  const names = (manager) => missing.map((need) => need[manager]).join(" ");
  if (!onPath("apt-get")) {
    fail(
      onPath("dnf")
        ? `System packages are missing. Run:\n  sudo dnf install ${names("dnf")}`
        : `Install your system's equivalents of these Debian packages: ${names("apt")}`,
    );
  }
  const script = `apt-get update && apt-get install --yes --no-install-recommends ${names("apt")}`;
  const byHand = `Run this, then try again:\n  sudo sh -c '${script}'`;
  const isRoot = process.getuid() === 0;
  say(`Installing system packages: ${names("apt")}`);
  if (!isRoot && !process.env.CI && !(await confirm("This needs sudo. Go ahead?"))) fail(byHand);
  const install = ["env", "DEBIAN_FRONTEND=noninteractive", "sh", "-c", script];
  if (!attempt(isRoot ? install : ["sudo", ...install])) fail(byHand);
}

function installNpmPackages() {
  const read = (path) => (existsSync(join(ROOT, path)) ? JSON.parse(readFileSync(join(ROOT, path), "utf8")) : {});
  const locked = read("package-lock.json").packages;
  const { dependencies, devDependencies } = read("package.json");
  const stale = Object.keys({ ...dependencies, ...devDependencies }).filter(
    (name) => read(`node_modules/${name}/package.json`).version !== (locked[`node_modules/${name}`]?.version ?? ""),
  );
  if (stale.length === 0) return;
  if (lstatSync(join(ROOT, "node_modules"), { throwIfNoEntry: false })?.isSymbolicLink()) {
    fail(`node_modules is a link, so it is left alone, but it lacks the locked version of: ${stale.join(", ")}`);
  }
  say("Installing npm packages");
  run(["npm", "ci", "--include=dev", "--no-audit", "--no-fund"]);
}
