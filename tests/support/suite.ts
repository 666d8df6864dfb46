// What the window tests share. It is apart from index.ts, which scripts import without Vitest.
import { afterAll, beforeAll, expect } from "vitest";
import { App, type AppOptions, type Within } from "./app";
import { Lab, type LabOptions } from "./lab";
import { until } from "./wait";

export const DETAILS: Within = ["complementary", "Details"];
export const DIALOG: Within = ["dialog"];

/**
 * Starts something before the tests of this file or `describe`, and stops it after them. Things start in the order of
 * these calls and of any `beforeAll` between them, and stop in reverse. The result can be used once it has started.
 */
export function forSuite<T extends { stop?(): unknown }>(start: () => T | Promise<T>): Readonly<T> {
  let started: T | undefined;
  beforeAll(async () => {
    started = await start();
  });
  afterAll(async () => {
    await started?.stop?.();
  });
  return new Proxy({} as T, {
    get(_, key) {
      if (!started) throw new Error(`${String(key)} was used before its suite started.`);
      const value = Reflect.get(started, key);
      return typeof value === "function" ? value.bind(started) : value;
    },
  });
}

export const suiteLab = (options?: LabOptions) => forSuite(() => Lab.start(options)) as Lab;

/** Options that depend on something started earlier are given as a function. */
export const suiteApp = (options?: AppOptions | (() => AppOptions | Promise<AppOptions>)) =>
  forSuite(async () => App.launch(typeof options === "function" ? await options() : options)) as App;

/** Takes screenshots in both themes, and fails on any accessibility violation. */
export async function look(app: App, name: string) {
  await app.screenshots(name);
  expect(await app.violations()).toEqual([]);
}

/** Clicks Review's button as soon as the review allows it. */
export async function confirmReview(app: App, button = "Apply") {
  const isAllowed = async () => !(await (await app.find("button", button, DIALOG)).getAttribute("aria-disabled"));
  await until("the review to allow it", isAllowed);
  await app.click("button", button, DIALOG);
}

/** Confirms the open review, waits for this outcome and closes the dialog. */
export async function apply(app: App, outcome: string | RegExp, button = "Apply") {
  await confirmReview(app, button);
  await app.waitForText(outcome, DIALOG);
  await app.click("button", "Close", DIALOG);
}

/** Waits for the open review, and unfolds every step's difference. */
export async function unfoldDifferences(app: App) {
  await app.find("button", "Difference", DIALOG);
  // Not by the pointer, since a difference moves the buttons below it as it is drawn.
  for (const button of await app.findAll("button", "Difference", DIALOG))
    await app.browser.execute((own) => (own as unknown as HTMLElement).click(), button);
}
