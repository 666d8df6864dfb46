import { App, until } from "../support";
import type { Estate } from "./estate";
import { ALL_PODS, download, timeKubectl } from "./others";
import { calm } from "./processes";
import { count, median, repeated, report, type Settings, seconds } from "./report";
import { allRows, timeUntil } from "./window";

export interface Opened {
  app: App;
  /** The routes of the lab and of its pods. */
  connection: string;
  table: string;
}

/** The parts at one size share the floor and a window on the complete table. Each is made when it is first needed. */
export class Round {
  #floor?: number;
  #app?: App;
  #loaded?: Opened;

  constructor(
    readonly estate: Estate,
    readonly settings: Settings,
  ) {}

  label(what: string) {
    return `${count(this.estate.pods)} pods: ${what}`;
  }

  /** The median of the runs, each on a calm machine. */
  async timed(measure: () => Promise<number>) {
    return median(await repeated(this.settings.runs, () => calm().then(measure)));
  }

  /** Seconds that kubectl takes to fetch all pods. */
  async floor() {
    if (this.#floor === undefined) {
      await this.close();
      // The first large list also pays for growing the heaps of etcd and the API server.
      await download(this.estate.api, ALL_PODS);
      this.#floor = await this.timed(() => timeKubectl(this.estate.lab, "get", "--raw", ALL_PODS));
      report(this.label("the floor, `kubectl get --raw /api/v1/pods`"), seconds(this.#floor));
    }
    return this.#floor;
  }

  /** A new user's window on the home page, with no connection open. */
  async open(): Promise<Opened> {
    await this.close();
    const app = await App.launch({ lab: this.estate.lab, args: [] });
    this.#app = app;
    const link = `nav a[aria-label="${this.estate.lab.context}"]`;
    const href = await until("the lab's link", () =>
      app.browser.execute((link) => document.querySelector(link)?.getAttribute("href"), link),
    );
    const connection = `/${href.split("/")[1]}`;
    return { app, connection, table: `${connection}/kind/Pod` };
  }

  /** Goes from the home page to the complete table, and says how many seconds that took. */
  async load() {
    const opened = await this.open();
    await calm();
    const taken = await timeUntil(opened.app, allRows(this.estate.pods), { go: opened.table });
    this.#loaded = opened;
    return { ...opened, seconds: taken / 1000 };
  }

  async loaded() {
    return this.#loaded ?? (await this.load());
  }

  async close() {
    await this.#app?.stop();
    [this.#app, this.#loaded] = [undefined, undefined];
  }
}
