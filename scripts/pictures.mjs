// Takes the manual's pictures in the real window, on the Sample.
import { copyFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { build } from "./lib/build.mjs";
import { prepare } from "./lib/prerequisites.mjs";
import { ROOT } from "./lib/shell.mjs";

const PICTURES = {
  async overview(app) {
    await app.waitForText("CrashLoopBackOff");
  },
  async editor(app) {
    await app.click("link", "All connections");
    await app.click("button", "Edit the storefront");
    await app.fill("Replicas", "8");
    await app.waitForText("8 pods would run");
  },
  async review(app) {
    await app.goToObject("Secret", "shop/payments");
    await app.click("button", "More actions");
    await app.click("menuitem", "Delete");
    await app.waitForText("new ones cannot start");
  },
  async "what-if"(app) {
    await app.click("button", "Cancel", ["dialog"]);
    await app.go("~/what-if");
    await app.choose("Change", "Lose a zone");
    await app.choose("Zone", "eu-west-a");
    await app.click("button", "Add change");
    await app.waitForText("storefront", ["region", "Outcome"]);
  },
  async fleet(app) {
    await app.go("~/fleet?kind=Deployment.apps&key=global/search");
    await app.waitForText("Fleet placement");
  },
  async federation(app) {
    await app.go("~/federation");
    await app.waitForText(/Party 9003\s+lakeview/, ["img", /^Routes/]);
  },
};

if (!process.argv.includes("--no-build")) {
  await prepare({ tests: true });
  build("--bin=quarterdeck");
}
const { runnerImport } = await import("vite");
const { App } = (await runnerImport(join(ROOT, "tests/support/index.ts"))).module;
const folder = join(ROOT, "docs/images");
mkdirSync(folder, { recursive: true });
const app = await App.launch();
try {
  for (const [name, arrange] of Object.entries(PICTURES)) {
    await arrange(app);
    copyFileSync(await app.screenshot(name), join(folder, `${name}.png`));
  }
} finally {
  await app.stop();
}
