import { beforeAll, expect, test } from "vitest";
import { until } from "../support";
import { suiteApp } from "../support/suite";

const app = suiteApp();
beforeAll(async () => {
  await app.resize(1024, 700);
  await app.find("link", "Pods", ["navigation", "Pages"]);
});

/** Axe's findings in both themes, and whether the page is wider than the window. */
async function faults() {
  await app.waitForNoText(/Loading\b/);
  const found = [];
  for (const theme of ["dark", "light"] as const) {
    await app.setTheme(theme);
    found.push(...(await app.violations()));
  }
  const spills = await app.browser.execute(() => document.body.scrollWidth > innerWidth);
  return spills ? [...found, "It is wider than the window."] : found;
}

test("every page that the navigation lists passes axe, in both themes and the smallest window", async () => {
  const pages = await until("every area to unfold", () =>
    app.browser.execute(() => {
      const folded = [...document.querySelectorAll<HTMLElement>('nav[aria-label="Pages"] [aria-expanded=false]')];
      folded[0]?.click();
      const links = [...document.querySelectorAll<HTMLAnchorElement>("nav a")];
      return folded.length === 0 && [...new Set(links.map((link) => link.hash))];
    }),
  );
  // Tables differ only in their cells, of which these have every sort.
  const tables = ["Pod", "Node", "Event", "Ingress", "FederatedCluster", "Role"].map((kind) => `/kind/${kind}`);
  const distinct = pages.filter(
    (page) => !page.includes("/kind/") || tables.some((kind) => page.split(".")[0].endsWith(kind)),
  );
  expect(distinct.length).toBeGreaterThan(tables.length + 6);
  for (const page of distinct) {
    await app.go(page);
    await until(`${page} to be current`, () =>
      app.browser.execute((page) => document.querySelector(`nav a[aria-current][href="${page}"]`) !== null, page),
    );
    expect.soft(await faults(), page).toEqual([]);
  }
});
