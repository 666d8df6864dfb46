// The overview, a detail pane, a form's preview and Review, beside a complete table of pods.
import { setTimeout as sleep } from "node:timers/promises";
import { FirstPod, reportDelays, WORST_DELAY } from "./changes";
import { reportMemory } from "./loading";
import { pod } from "./pod";
import { calm } from "./processes";
import { attempt, median, milliseconds, repeated, report } from "./report";
import type { Opened, Round } from "./round";
import { REPLICAS } from "./traits";
import { type Action, act, allRows, type Sight, SPINNER, timeUntil } from "./window";

const PANE = '[aria-label="Details"]';
const DIALOG = '[role="dialog"]';
const USABLE = 1000;
/** The first opening also fetches the other kinds that a view reads. */
const OPENINGS = 3;
const PATIENCE = 120_000;

interface View {
  name: string;
  /** From the table, gets ready for the nth opening, and says what opens the view and when it is usable. */
  prepare(run: number): Promise<{ action: Action; sight: Sight }>;
  /** Whether the table stays on screen. */
  isBeside: boolean;
}

function viewsOf({ app, connection, table }: Opened, pods: number): View[] {
  const press = (selector: string, text: string): Action => ({ press: { selector, text } });
  const somePod = (run: number) => pod((Math.floor(pods / 2) + run * REPLICAS) % pods).metadata;
  const pane = (kind: string, key: string): Action => ({ go: `${table}?${new URLSearchParams({ kind, key })}` });
  const wait = (sight: Sight, action?: Action) => timeUntil(app, sight, action, PATIENCE);
  return [
    {
      name: "the overview",
      isBeside: false,
      prepare: async () => ({
        action: { go: `${connection}/overview` },
        sight: {
          selector: "main",
          text: "Needs attention(?![^]*There may be more)[^]*Requested of",
          without: `main ${SPINNER}`,
        },
      }),
    },
    {
      name: "a pod's pane",
      isBeside: true,
      async prepare(run) {
        const { namespace, name } = somePod(run);
        const sight = { selector: PANE, text: `${name}.*Summary`, without: `${PANE} ${SPINNER}` };
        return { action: pane("Pod", `${namespace}/${name}`), sight };
      },
    },
    {
      name: "a form's preview",
      isBeside: false,
      async prepare(run) {
        const { namespace, labels } = somePod(run);
        const edit = { selector: `${PANE} button`, text: "^Edit$" };
        await wait(edit, pane("Deployment.apps", `${namespace}/${labels.app}`));
        const sight = { selector: "main", text: `${REPLICAS} pods would`, without: `main ${SPINNER}` };
        return { action: { press: edit }, sight };
      },
    },
    {
      name: "Review of a Deployment scaled to 100",
      isBeside: true,
      async prepare(run) {
        const { namespace, labels } = somePod(run);
        const scale = { selector: `${PANE} button`, text: "^Scale$" };
        await wait(scale, pane("Deployment.apps", `${namespace}/${labels.app}`));
        await wait({ selector: `${DIALOG} input` }, { press: scale });
        await act(app, { fill: `${DIALOG} input`, text: "100" });
        const sight = {
          selector: `${DIALOG}:has([aria-label="Verdict"])`,
          text: "pods would",
          without: `${DIALOG} ${SPINNER}`,
        };
        return { action: press(`${DIALOG} button`, "^Review$"), sight };
      },
    },
  ];
}

export async function views(round: Round) {
  const opened = await round.loaded();
  const { app, connection, table } = opened;
  const rows = { ...allRows(round.estate.pods), without: `${PANE}, ${DIALOG}` };
  const first = await FirstPod.of(app, round.estate);
  const runs = Math.max(OPENINGS, round.settings.runs);
  const toTable = async () => {
    const cancel = { selector: `${DIALOG} button`, text: "^Cancel$" };
    if (await app.browser.execute((own) => !!document.querySelector(own), DIALOG)) await act(app, { press: cancel });
    await app.go(table);
    await timeUntil(app, rows, undefined, PATIENCE);
  };
  /** Milliseconds to the table, from a page that was asked for just before. */
  const turnBack = async (action: Action) => {
    await act(app, action);
    await timeUntil(app, { selector: "main", without: rows.selector }, undefined, PATIENCE);
    await sleep(150);
    return timeUntil(app, rows, { go: table }, PATIENCE);
  };
  const usual = median(await repeated(runs, () => turnBack({ go: `${connection}/history` })));
  report(round.label("back to the table, from an empty page"), milliseconds(usual));

  for (const { name, prepare, isBeside } of viewsOf(opened, round.estate.pods)) {
    await attempt(round.label(name), async () => {
      const ready = async (run: number) => {
        await toTable();
        const prepared = await prepare(run);
        await calm(1);
        return prepared;
      };
      const [cold = 0, ...warm] = await repeated(1 + runs, async (run) => {
        const { action, sight } = await ready(run);
        return timeUntil(app, sight, action, PATIENCE);
      });
      const figure = `${milliseconds(median(warm))}; the first time ${milliseconds(cold)}`;
      report(round.label(name), figure, { text: "1 s, once loaded", met: median(warm) <= USABLE });

      const delays = await repeated(runs, async (run) => {
        const { action, sight } = await ready(1 + runs + run);
        if (!isBeside) return turnBack(action);
        const { delay } = await first.change(() => act(app, action).then(() => sleep(30 + 60 * run)));
        await timeUntil(app, sight, undefined, PATIENCE);
        return delay;
      });
      if (isBeside) return reportDelays(round.label("a change in the table meanwhile"), delays);
      const target = {
        text: `${WORST_DELAY} ms more than from an empty page`,
        met: median(delays) <= usual + WORST_DELAY,
      };
      report(round.label("back to the table meanwhile"), milliseconds(median(delays)), target);
    });
  }
  await toTable();
  reportMemory(round.label("memory after those views"), app);
}
