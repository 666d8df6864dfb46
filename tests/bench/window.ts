// Times what the window shows from inside its page, since to poll through WebDriver would take a core's share.
import { setTimeout as sleep } from "node:timers/promises";
import { type App, TIMEOUT } from "../support";
import { cpuSeconds, descendants, isNamed } from "./processes";

/** An element, and a pattern for its text. */
interface Match {
  selector: string;
  text?: string;
}

/** What must be on screen, and a selector for what must not. */
export type Sight = Match & { without?: string };

export type Action = { go: string } | { press: Match } | { fill: string; text: string };

declare global {
  /** When the frame that first had the awaited sight was drawn. */
  var sighted: Promise<number>;
}

export const SPINNER = ".lucide-loader-circle";
export const PODS = 'table[aria-label="Pods"]';
export const FIRST_ROWS: Sight = { selector: `${PODS} tbody th` };
export const allRows = (pods: number): Sight => ({ selector: `${PODS}[aria-rowcount="${pods + 1}"] tbody th` });

export const appProcesses = (app: App) =>
  descendants(app.driverPid ?? 0).filter((pid) => isNamed(pid, /quarterdeck|empty_window|WebKit/));

/** Starts to look out for a sight. Returns the time, at which it also takes the action. */
export function lookOut(app: App, sight: Sight | null, action: Action | null = null) {
  return app.browser.execute(
    (sight, action) => {
      const find = ({ selector, text = "" }: Match) =>
        [...document.querySelectorAll<HTMLElement>(selector)].find((own) => new RegExp(text).test(own.textContent));
      const started = Date.now();
      if (sight) {
        globalThis.sighted = new Promise((drawn) => {
          const look = () => {
            if (!find(sight) || (sight.without && document.querySelector(sight.without))) return;
            observer.disconnect();
            requestAnimationFrame(() => setTimeout(() => drawn(Date.now())));
          };
          const observer = new MutationObserver(look);
          observer.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
          if (!action) look();
        });
      }
      if (!action) return started;
      if ("go" in action) {
        location.hash = action.go;
        return started;
      }
      const element = find("press" in action ? action.press : { selector: action.fill });
      if (!element) throw new Error(`Nothing on screen fits ${JSON.stringify(action)}`);
      if ("press" in action) {
        element.dispatchEvent(new MouseEvent("mousedown", { bubbles: true }));
        element.click();
      } else {
        // React ignores a value that is set through the element's own property.
        Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value")?.set?.call(element, action.text);
        element.dispatchEvent(new Event("input", { bubbles: true }));
      }
      return started;
    },
    sight,
    action,
  );
}

export const act = (app: App, action: Action) => lookOut(app, null, action);

/** When the sight of `lookOut` was drawn, in milliseconds since 1970. */
export async function sightedAt(app: App, sight: Sight, timeout = TIMEOUT) {
  for (const deadline = Date.now() + timeout; Date.now() < deadline; ) {
    const at = await app.browser.execute(() => Promise.race([sighted, new Promise((end) => setTimeout(end, 5000))]));
    if (typeof at === "number") return at;
  }
  throw new Error(
    `Gave up waiting for ${JSON.stringify(sight)}. The window reads:\n${(await app.text()).slice(0, 2000)}`,
  );
}

/** Milliseconds from the action, or else from now, to the frame that has the sight. */
export async function timeUntil(app: App, sight: Sight, action?: Action, timeout?: number) {
  const started = await lookOut(app, sight, action);
  return (await sightedAt(app, sight, timeout)) - started;
}

/** Goes to a page and gives the app time to store that, so that its next start goes straight there. */
export async function leaveAt(app: App, route: string) {
  await app.go(route);
  await sleep(700);
}

/** Percent of one core that the app's processes use during `work`. */
export async function cpuShare(app: App, work: () => Promise<unknown>) {
  const pids = appProcesses(app);
  const [before, started] = [cpuSeconds(pids), performance.now()];
  await work();
  return ((cpuSeconds(pids) - before) / (performance.now() - started)) * 100_000;
}
