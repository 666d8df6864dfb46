import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { confirmReview, DETAILS, DIALOG, forSuite, look, suiteApp, suiteLab } from "../support/suite";

const config = (name: string, colour: string) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\ndata:\n  colour: ${colour}\n`;

const FILES = {
  "base/kustomization.yaml": "resources: [theme.yaml, banner.yaml]\n",
  "base/theme.yaml": config("theme", "blue"),
  "base/banner.yaml": config("banner", "red"),
  "prod/kustomization.yaml":
    "resources: [../base]\nnamespace: default\nnamePrefix: prod-\npatches: [{path: theme.yaml}]\n",
  "prod/theme.yaml": config("theme", "green"),
  "plain/accent.yaml": `# Chosen by the designers.\n${config("accent", "teal")}`,
};

const lab = suiteLab({ nodes: 0, scheduler: false, controllerManager: false });
const checkout = forSuite(() => {
  const path = mkdtempSync(join(tmpdir(), "checkout-"));
  for (const [name, text] of Object.entries(FILES)) {
    mkdirSync(dirname(join(path, name)), { recursive: true });
    writeFileSync(join(path, name), text);
  }
  return { path, stop: () => rmSync(path, { recursive: true }) };
});
const app = suiteApp(() => ({
  lab,
  args: ["--folder", checkout.path],
  env: { PATH: [lab.programs, process.env.PATH].join(delimiter) },
}));

async function colours() {
  const { items } = await lab.get("configmaps");
  return Object.fromEntries(items.map(({ metadata, data }) => [metadata.name, data.colour]));
}

test("an overlay is rendered, its drift is applied, and that is undone", async () => {
  await lab.apply(config("prod-theme", "pink"), config("stray", "grey"));
  await app.click("link", "Render");
  await app.click("button", "Render prod");
  await app.waitForText("2 objects, rendered by");
  await app.goToObject("ConfigMap", "default/prod-banner");
  await app.find("link", "base/banner.yaml", DETAILS);
  expect(await (await app.find("button", "Edit", DETAILS)).getAttribute("aria-disabled")).toBe("true");

  await app.click("link", "Compare");
  await app.choose("Cluster", lab.context);
  await app.click("button", "Compare");
  await app.waitForText(/3 objects are out of sync[\s\S]*colour: pink[\s\S]*colour: green/);
  await app.click("checkbox", "Select all to apply");
  await app.click("checkbox", "Select ConfigMap stray");
  await app.click("checkbox", "Overwrite fields that others set");
  await look(app, "compare");
  await app.click("button", "Apply 2 and prune 1…");
  await confirmReview(app);
  await app.find("button", "Undo", DIALOG);
  expect(await colours()).toEqual({ "prod-theme": "green", "prod-banner": "red" });

  await app.click("button", "Undo", DIALOG);
  await app.find("dialog", /^Undo: Apply from prod/);
  await confirmReview(app);
  await app.click("button", "Close", DIALOG);
  await app.waitForText("3 objects are out of sync");
  expect(await colours()).toEqual({ "prod-theme": "pink", stray: "grey" });
});

test("the cluster's value is taken into a plain file", async () => {
  await lab.apply(config("accent", "gold"));
  await app.click("link", /^checkout-/);
  await app.click("link", "Compare");
  await app.choose("Cluster", lab.context);
  await app.click("button", /^Compare/);
  await app.waitForText("accent");
  await app.screenshot("compare-take");
  await app.click("button", "Take the cluster's…");
  await confirmReview(app);
  await app.find("button", "Undo", DIALOG);
  const taken = FILES["plain/accent.yaml"].replace("teal", "gold");
  expect(readFileSync(join(checkout.path, "plain/accent.yaml"), "utf8")).toBe(taken);
});
