import { setTimeout as sleep } from "node:timers/promises";
import { type App, until } from "../support";
import type { Estate } from "./estate";
import type { PlainWatch } from "./others";
import { cpuSeconds, descendants, isNamed, startedAt } from "./processes";

interface Probe {
  firstRows?: number;
  complete?: number;
  /** The longest that the page's event loop was held up since this was last taken, in milliseconds. */
  stall: number;
  timer: number;
}
declare global {
  var probe: Probe;
}

export const appProcesses = (app: App) =>
  descendants(app.driverPid ?? 0).filter((pid) => isNamed(pid, /quarterdeck|WebKit/));

/** Leaves the app at a route, so that its next start goes straight there. */
export async function leaveAt(app: App, route: string) {
  await app.go(route);
  await app.find("heading");
  await sleep(1000);
}

/** Seconds until the pod table has rows and has them all: from going to `route`, or else from the app's start. */
export async function timeListing(app: App, pods: number, route?: string) {
  await app.browser.execute((rows) => {
    let last = performance.now();
    const look = () => {
      const table = document.querySelector('table[aria-label="Pods"]');
      probe.stall = Math.max(probe.stall, performance.now() - last);
      last = performance.now();
      if (table?.querySelector("tbody th")) probe.firstRows ??= Date.now();
      if (table?.getAttribute("aria-rowcount") === `${rows + 1}`) probe.complete ??= Date.now();
    };
    globalThis.probe = { stall: 0, timer: window.setInterval(look, 16) };
  }, pods);
  const from = route ? Date.now() : startedAt(appProcesses(app));
  if (route) await app.go(route);
  const seen = await until("the whole list", async () => {
    await sleep(500);
    const { firstRows, complete } = await app.browser.execute(() => probe);
    return firstRows && complete && { firstRows, complete };
  });
  return { firstRows: (seen.firstRows - from) / 1000, complete: (seen.complete - from) / 1000 };
}

export function takeLongestStall(app: App) {
  return app.browser.execute(() => {
    const { stall } = probe;
    probe.stall = 0;
    return stall;
  });
}

/** For each of 20 writes to etcd, the milliseconds until a frame of the window shows it and until a plain watch has it. */
export async function timeChanges(app: App, estate: Estate, watch: PlainWatch, base: number) {
  const delays = { screen: [] as number[], watch: [] as number[] };
  for (let restarts = base; restarts < base + 20; restarts++) {
    await app.browser.execute((text) => {
      probe.complete = undefined;
      const row = document.querySelector('[aria-rowindex="2"]') as Element;
      const observer = new MutationObserver(() => {
        if (!row.textContent?.includes(text)) return;
        observer.disconnect();
        requestAnimationFrame(() => {
          probe.complete = Date.now();
        });
      });
      observer.observe(row, { subtree: true, childList: true, characterData: true });
    }, `${restarts}`);
    const written = Date.now();
    await estate.restart(0, restarts);
    await sleep(400);
    delays.screen.push((await until("the change to show", () => app.browser.execute(() => probe.complete))) - written);
    delays.watch.push((await watch.arrival(restarts)) - written);
  }
  return delays;
}

export const stopProbe = (app: App) => app.browser.execute(() => clearInterval(probe.timer));

/** Percent of one core that the app's processes use during `work`. */
export async function cpuShare(app: App, work: () => Promise<unknown>) {
  const pids = appProcesses(app);
  const [before, started] = [cpuSeconds(pids), performance.now()];
  await work();
  return ((cpuSeconds(pids) - before) / (performance.now() - started)) * 100_000;
}
