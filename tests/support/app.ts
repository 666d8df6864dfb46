import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Key, remote } from "webdriverio";
import { audit, type Name, queryByRole } from "./accessibility";
import { Desktop } from "./desktop";
import { activate, reach, stepTo } from "./keyboard";
import type { Lab } from "./lab";
import { binary, OUTPUT, type Program } from "./paths";
import { isBlank } from "./png";
import { Daemon, freePort } from "./process";
import { TIMEOUT, until } from "./wait";

export interface AppOptions {
  /** Gives the app this lab's kubeconfig and, unless `args` is given, opens its admin context. */
  lab?: Lab;
  args?: string[];
  env?: Record<string, string>;
  /** Runs a real gnome-keyring. Without it the app has no keychain. */
  keychain?: boolean;
  /** A folder that the data folder starts as a copy of. */
  data?: string;
  /** Makes `click`, `fill` and `choose` get to their control with the keys, and never with the pointer. */
  keyboardOnly?: boolean;
  /** Another program to open in the app's place. */
  program?: Program;
}

export type Theme = "light" | "dark";

/** Narrows a search to the first element with this role and name, looked up afresh at each attempt. */
export type Within = [role: string, name?: Name];

/** The real window on a throwaway desktop. Every finder and action waits until it can succeed. */
export class App {
  readonly #desktop: Desktop;
  readonly #options: AppOptions;
  #driver?: Daemon;
  #browser?: WebdriverIO.Browser;

  private constructor(desktop: Desktop, options: AppOptions) {
    this.#desktop = desktop;
    this.#options = options;
  }

  static async launch(options: AppOptions = {}) {
    const app = new App(await Desktop.start(options), options);
    try {
      await app.relaunch();
      return app;
    } catch (error) {
      await app.stop();
      throw error;
    }
  }

  get browser() {
    if (!this.#browser) throw new Error("The app is not running.");
    return this.#browser;
  }

  /** The throwaway home folder; the app's data is under `data` in it. */
  get home() {
    return this.#desktop.home;
  }

  /** The X display that the window and its native dialogs are on. */
  get display() {
    return this.#desktop.env.DISPLAY;
  }

  /** The driver, whose descendants are the app's processes. */
  get driverPid() {
    return this.#driver?.pid;
  }

  /** Starts the app on the same data, killing it first if it runs. `first` runs as soon as there is a page. */
  async relaunch(args = this.#options.args, first?: () => Promise<unknown>) {
    await this.kill();
    const { lab, env, program = "quarterdeck" } = this.#options;
    const port = await freePort();
    const driver = new Daemon(["WebKitWebDriver", `--port=${port}`], {
      ...this.#desktop.env,
      ...(lab && { KUBECONFIG: lab.kubeconfig }),
      ...env,
      TAURI_WEBVIEW_AUTOMATION: "true",
    });
    this.#driver = driver;
    const browserOptions = { binary: binary(program), args: args ?? (lab ? ["--context", lab.context] : []) };
    const capabilities = { "wdio:enforceWebDriverClassic": true, "webkitgtk:browserOptions": browserOptions };
    try {
      await until("WebKitWebDriver to listen", () => fetch(`http://127.0.0.1:${port}/status`));
      const retries = { connectionRetryCount: 0, waitforTimeout: 1000 };
      this.#browser = await remote({ hostname: "127.0.0.1", port, capabilities, logLevel: "silent", ...retries });
      await this.browser.setTimeout({ script: TIMEOUT });
      await first?.();
      await until("the window to draw", () => this.text());
    } catch (cause) {
      throw new Error(`The app did not open. It printed:\n${driver.output}`, { cause });
    }
  }

  /** Ends the app as a crash would, and keeps its data. */
  async kill() {
    this.#browser = undefined;
    await this.#driver?.stop("SIGKILL");
  }

  async stop() {
    await this.kill();
    await this.#desktop.stop();
  }

  /** The location hash, without its `#`. */
  route() {
    return this.browser.execute(() => location.hash.slice(1));
  }

  /** A leading `~` stands for the connection on screen: `go("~/kind/Pod")`. */
  async go(route: string) {
    const connection = async () => (await this.route()).match(/^\/[^/?]+/)?.[0];
    const hash = route.startsWith("~") ? (await this.#until("a connection", connection)) + route.slice(1) : route;
    await this.browser.execute((hash) => {
      location.hash = hash;
    }, hash);
  }

  /** Opens the kind's table with this object selected. */
  goToObject(kind: string, key: string) {
    return this.go(`~/kind/${kind}?${new URLSearchParams({ kind, key })}`);
  }

  /** The matches just now, without waiting. */
  async findAll(role: string, name?: Name, within?: Within) {
    const [root] = within ? await queryByRole(this.browser, ...within) : [];
    return within && !root ? [] : queryByRole(this.browser, role, name, root);
  }

  find(role: string, name?: Name, within?: Within) {
    return this.#act(role, name, within, async () => {});
  }

  async waitUntilGone(role: string, name?: Name, within?: Within) {
    await this.#until(`${role} ${name ?? ""} to go`, async () => (await this.findAll(role, name, within)).length === 0);
  }

  async click(role: string, name?: Name, within?: Within) {
    await this.#act(role, name, within, async (element) => {
      if (!(await element.isEnabled())) throw new Error("It is disabled.");
      if ((await element.getAttribute("aria-busy")) === "true") throw new Error("It is busy.");
      if (this.#options.keyboardOnly) return activate(this.browser, element, role);
      if (role !== "button" || (name !== "Close" && name !== "Undo")) return element.click();
      // The progress dialog grows and shrinks with its objects' health, so a pointer can miss its buttons.
      await this.browser.execute((own) => {
        const button = own as unknown as HTMLElement;
        button.focus();
        button.click();
      }, element);
    });
  }

  /** Replaces a field's text by typing, as a user would. */
  async fill(name: Name, text: string, within?: Within) {
    await this.#act("field", name, within, (element) =>
      this.#options.keyboardOnly ? reach(this.browser, element, "field") : element.click(),
    );
    await this.press(Key.Ctrl, "a");
    if (text === "") await this.press(Key.Backspace);
    else await this.type(text);
  }

  /** Picks an option of a select, native or not. */
  async choose(name: Name, option: string, within?: Within) {
    const select = await this.find("combobox", name, within);
    if ((await select.getTagName()) === "select")
      return this.#options.keyboardOnly ? stepTo(this.browser, select, option) : select.selectByVisibleText(option);
    await this.click("combobox", name, within);
    await this.click("option", option);
  }

  /** Types into whatever has the focus. */
  async type(text: string) {
    const [focused] = Object.values(await this.browser.getActiveElement());
    await this.browser.elementSendKeys(focused as string, text);
  }

  /** One key, or a chord: `press(Key.Ctrl, "k")`. */
  async press(...keys: string[]) {
    await this.browser.keys(keys);
  }

  /** The visible text of the window, or of a part of it. */
  async text(within?: Within) {
    const root = within && (await this.find(...within));
    // biome-ignore lint/performance/useDomNodeTextContent: only rendered text counts
    return this.browser.execute((part) => ((part as HTMLElement | null) ?? document.body).innerText, root ?? null);
  }

  async waitForText(text: string | RegExp, within?: Within) {
    await this.#until(`the text ${text}`, async () => holds(await this.text(within), text));
  }

  async waitForNoText(text: string | RegExp, within?: Within) {
    await this.#until(`the text ${text} to go`, async () => !holds(await this.text(within), text));
  }

  async setTheme(theme: Theme) {
    await this.browser.execute((name) => {
      document.documentElement.dataset.theme = name;
    }, theme);
  }

  async resize(width: number, height: number) {
    await this.browser.setWindowSize(width, height);
    await until("the window to resize", () => this.browser.execute((wanted) => innerWidth === wanted, width));
  }

  /** Writes tests/output/NAME.png, and fails if the window stays one colour. */
  async screenshot(name: string) {
    await this.#settle();
    const picture = await until(`${name} to show more than one colour`, async () => {
      const png = await this.#picture();
      return !isBlank(png) && png;
    });
    return save(name, picture);
  }

  /** Writes NAME-light.png and NAME-dark.png, and leaves the window light. */
  async screenshots(name: string) {
    const files = [];
    for (const theme of ["dark", "light"] as const) {
      await this.setTheme(theme);
      files.push(await this.screenshot(`${name}-${theme}`));
    }
    return files;
  }

  /** What axe-core objects to: `expect(await app.violations()).toEqual([])`. */
  async violations() {
    await this.#settle();
    return audit(this.browser);
  }

  async #settle() {
    await this.browser.execute(async () => {
      await document.fonts.ready;
      await new Promise(requestAnimationFrame);
      const finite = document.getAnimations().filter((each) => each.effect?.getTiming().iterations !== Infinity);
      await Promise.allSettled(finite.map((each) => each.finished));
    });
  }

  /** WebKit answers only after its next paint, which a still page never makes. So a speck changes meanwhile. */
  async #picture() {
    await this.browser.execute(() => {
      const speck = document.documentElement.appendChild(document.createElement("test-speck"));
      speck.style.cssText = "position: fixed; inset: 0 auto auto 0; width: 1px; height: 1px";
      speck.animate({ backgroundColor: ["#00000008", "#ffffff08"] }, { duration: 200, iterations: Infinity });
    });
    try {
      return Buffer.from(await this.browser.takeScreenshot(), "base64");
    } finally {
      await this.browser.execute(() => document.querySelector("test-speck")?.remove());
    }
  }

  #act(role: string, name: Name | undefined, within: Within | undefined, act: (found: WebdriverIO.Element) => unknown) {
    return this.#until(`${role} ${name ?? ""}`, async () => {
      const [element] = await this.findAll(role, name, within);
      if (element) await act(element);
      return element;
    });
  }

  /** A failure says what the window showed instead. */
  async #until<T>(what: string, attempt: () => Promise<T>) {
    try {
      return await until(what, attempt);
    } catch (error) {
      const file = save(`failed-${what.replace(/\W+/g, "-").slice(0, 60)}`, await this.#picture());
      (error as Error).message += `\nThe window (${file}) reads:\n${(await this.text()).slice(0, 3000)}`;
      throw error;
    }
  }
}

function holds(shown: string, text: string | RegExp) {
  return typeof text === "string" ? shown.includes(text) : text.test(shown);
}

function save(name: string, png: Buffer) {
  mkdirSync(OUTPUT, { recursive: true });
  const file = join(OUTPUT, `${name}.png`);
  writeFileSync(file, png);
  return file;
}
