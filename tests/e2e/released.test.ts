// Each folder in tests/fixtures is what a release left in $XDG_DATA_HOME, with the test keychain that it used.
// Its servers are long gone, so only the Sample is opened.

import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { App, Key, ROOT } from "../support";

const DIALOG = ["dialog"];

describe("the data of release 0.1.0", () => {
  let app: App;
  beforeAll(async () => {
    app = await App.launch({ data: join(ROOT, "tests/fixtures/data-0.1.0"), keychain: true });
  });
  afterAll(() => app?.stop());

  test("opens at the last place, with its theme and order, and the Sample as it was edited", async () => {
    await app.waitForText(/\bweb\s+shop.*\/5/s, ["table", "Deployments"]);
    expect(await (await app.find("columnheader", /^Name$/)).getAttribute("aria-sort")).toBe("descending");
    expect(await app.browser.execute(() => document.documentElement.dataset.theme)).toBe("dark");
  });

  test("lists a connection of every sort, with its settings", async () => {
    await app.go("/");
    for (const name of ["production", "workshop", "carts", "federation", "manifests"])
      await app.find("button", `Settings of ${name}`);
    await app.click("button", "Settings of production");
    for (const guard of [/^Read-only/, /^Production/])
      expect(await (await app.find("switch", guard)).isSelected()).toBe(true);
    await app.press(Key.Escape);
  });

  test("has its plain draft and its sealed one", async () => {
    await app.go("/sample/drafts");
    await app.click("link", "Deployment web");
    expect(await (await app.find("field", "Image")).getValue()).toBe("nginx:1.29");
    await app.go("/sample/drafts");
    await app.click("link", "Secret half-written");
    expect(await (await app.find("field", "key word")).getValue()).toBe("kept-sealed");
  });

  test("can undo a plain change and a sealed one", async () => {
    await app.click("link", "History");
    for (const change of [/^Delete Secret login/, /^Scale/]) {
      await app.click("button", "Undo", ["listitem", change]);
      await app.click("button", "Apply", DIALOG);
      await app.waitForText("Saved", DIALOG);
      await app.click("button", "Close", DIALOG);
    }
    await app.go("/sample/kind/Secret");
    await app.find("link", "login");
  });
});
