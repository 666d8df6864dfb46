import { rmSync } from "node:fs";
import { afterAll, expect, test } from "vitest";
import { Key } from "webdriverio";
import { until } from "../support";
import { writeLargeObjects } from "../support/large";
import { look, suiteApp } from "../support/suite";

const folder = writeLargeObjects();
const app = suiteApp({ args: ["--folder", folder] });
afterAll(() => rmSync(folder, { recursive: true }));

const elements = () => app.browser.execute(() => document.querySelectorAll("main *").length);

test("a table's heading stays one line beside the pane, at 1280 pixels", async () => {
  await app.resize(1280, 720);
  await app.goToObject("Deployment.apps", "team-0/wide");
  await app.find("button", "Edit");
  const height = await app.browser.execute(() => document.querySelector("main header")?.clientHeight);
  await app.screenshot("large-heading");
  expect(height).toBeLessThan(60);
});

test("the last of 300 variables is found and edited, and a finding leads back to it", async () => {
  await app.click("button", "Edit");
  await app.fill("Find variable", "_298");
  await app.click("button", /^SETTING_298/);
  await app.fill("Variable", "");
  await app.fill("Find variable", "");
  await app.waitForText("1 finding not in sight");
  await look(app, "large-list");
  expect(await elements()).toBeLessThan(2000);
  await app.click("button", /env\[298\]\.name/, ["complementary", "Checks"]);
  const focused = () => app.browser.execute(() => document.activeElement?.getAttribute("data-path"));
  await until("the field to have the focus", async () => (await focused())?.endsWith("env[298].name"));
});

test("a value of 1 MB is read in the pane and typed into, with little of it drawn", async () => {
  await app.goToObject("ConfigMap", "team-0/lines");
  await app.find("button", "Show all 1,020,000 characters");
  await app.screenshot("large-start");
  await app.click("button", "Show all 1,020,000 characters");
  await app.find("textbox", "content");
  await look(app, "large-pane");
  await app.click("button", "Edit");
  await app.find("textbox", "key content");
  await app.browser.execute(() => document.querySelector<HTMLElement>('[aria-label="key content"]')?.focus());
  await app.press(Key.Ctrl, Key.End);
  // The YAML scrolls to an edit's first difference, and the first key also changes the block's header.
  await app.type("l");
  await app.waitForText("content: |-");
  await app.type("ast");
  await app.waitForText(/setting\.19999.*\s+last[\s\S]+setting\.19999.*\s+last/);
  await look(app, "large-value");

  expect((await app.text()).length).toBeLessThan(20_000);
});
