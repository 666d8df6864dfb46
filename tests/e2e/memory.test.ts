// What keeps WebKit's memory down. The soak in `npm run bench` measures the memory itself.
import { beforeAll, expect, test } from "vitest";
import { TIMEOUT, until } from "../support";
import { suiteApp } from "../support/suite";

const app = suiteApp();
beforeAll(async () => {
  await app.find("link", "Pods", ["navigation", "Pages"]);
});

test("text is set in the bundled fonts, none of which is variable, since WebKit leaks those", async () => {
  const faces = await app.browser.execute(async () => {
    await document.fonts.ready;
    return [...document.fonts].map(({ family, weight, status }) => ({ family, weight, status }));
  });
  expect(faces).toContainEqual({ family: "Inter", weight: "600", status: "loaded" });
  expect(faces.filter(({ weight }) => weight.includes(" "))).toEqual([]);
});

test("a form that is left is emptied, since WebKit keeps it", async () => {
  await app.go("/sample/what-if");
  await app.find("button", "Add change");
  const held = () => app.browser.execute(() => globalThis.kept.map((part) => part.childElementCount));
  await app.browser.execute(() => {
    globalThis.kept = [...document.querySelectorAll("main :is(form, form select)")];
  });
  expect((await held()).map(Boolean)).toEqual([true, true, true]);
  await app.go("/sample/history");
  await until("them to empty", async () => (await held()).join() === "0,0,0");
});

test("the root's line height changes after each page is left, which frees that page's styles", async () => {
  const sweeps = () => app.browser.execute(() => globalThis.sweeps);
  await app.browser.execute(() => {
    globalThis.sweeps = 0;
    new MutationObserver(() => globalThis.sweeps++).observe(document.documentElement, { attributeFilter: ["style"] });
  });
  for (const page of ["overview", "kind/Pod"]) {
    const before = await sweeps();
    await app.go(`/sample/${page}`);
    await expect.poll(sweeps, { timeout: TIMEOUT, interval: 500 }).toBeGreaterThan(before);
  }
});
