// What the app and k9s ask of a server: to open each main page, and while they are left alone.
import { setTimeout as sleep } from "node:timers/promises";
import { type FarLink, startFarLink } from "../stand-ins/far-link";
import { App, until } from "../support";
import { Estate } from "./estate";
import { duringK9s } from "./others";
import { count, report, type Settings } from "./report";
import { allRows, SPINNER, timeUntil } from "./window";

/** Slow enough to pass for a distant server, whose answers are compressed. */
const LINE = { roundTrip: 50, bitsPerSecond: 1e8 };
const PODS = 1000;
const IDLE_MINUTES = 10;
/** A page has been opened once nothing has been asked for this long. */
const LULL = 1500;

const PAGES = [
  { name: "Deployments", route: "kind/Deployment.apps", command: "deploy all" },
  { name: "Nodes", route: "kind/Node", command: "nodes" },
  { name: "Services", route: "kind/Service", command: "svc all" },
  { name: "Events", route: "kind/Event", command: "events all" },
];

function figure(link: FarLink) {
  const { exchanges, bytes } = link.traffic();
  return `${count(exchanges.length)} requests, ${count(Math.round(bytes / 1024))} KiB`;
}

export const reportTraffic = (what: string, link: FarLink) => report(what, figure(link));

async function during(link: FarLink, work: () => Promise<unknown>) {
  link.reset();
  await work();
  for (let seen = -1, turns = 0; seen !== link.traffic().exchanges.length && turns < 5; turns++) {
    seen = link.traffic().exchanges.length;
    await sleep(LULL);
  }
  return figure(link);
}

/** Each program has a line of its own, so that they can idle side by side. */
export function traffic({ k9s }: Settings) {
  return Estate.during(async (estate) => {
    await estate.fill(PODS);
    const [ours, theirs] = [await startFarLink(estate.lab, LINE), await startFarLink(estate.lab, LINE)];
    const app = await App.launch({ args: [], env: { KUBECONFIG: ours.kubeconfig } });
    const compare = (what: string, own: string, other?: string) =>
      report(`Traffic: ${what}`, other ? `${own}; k9s ${other}` : own);
    try {
      const home = 'nav a[aria-label="far"]';
      const href = await until("the lab's link", () =>
        app.browser.execute((link) => document.querySelector(link)?.getAttribute("href"), home),
      );
      const go = (route: string) => `/${href.split("/")[1]}/${route}`;
      const show = (route: string) => timeUntil(app, { selector: "main", without: SPINNER }, { go: go(route) });
      const showPods = () => timeUntil(app, allRows(PODS), { go: go("kind/Pod") });
      await duringK9s(theirs.kubeconfig, k9s(), async ({ untilListed, command }) => {
        await untilListed(PODS);
        await sleep(LULL);
        const started = figure(theirs);
        compare("connecting, and the table of 1,000 pods", await during(ours, showPods), started);
        for (const page of PAGES)
          compare(
            page.name,
            await during(ours, () => show(page.route)),
            await during(theirs, () => command(page.command)),
          );
        compare("the overview", await during(ours, () => show("overview")));

        await Promise.all([showPods(), command("pods all")]);
        await sleep(30_000);
        for (const link of [ours, theirs]) link.reset();
        await sleep(IDLE_MINUTES * 60_000);
        compare(`${IDLE_MINUTES} idle minutes on the table of pods`, figure(ours), figure(theirs));
      });
    } finally {
      await app.stop();
      for (const link of [ours, theirs]) link.stop();
    }
  });
}
