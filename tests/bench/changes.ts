// How long a change takes from its write to etcd until the frame that shows it.
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { type App, until } from "../support";
import type { Estate } from "./estate";
import { pod } from "./pod";
import { calm } from "./processes";
import { median, milliseconds, percent, repeated, report, reportAtMost } from "./report";
import type { Round } from "./round";
import { REPLICAS } from "./traits";
import { cpuShare, lookOut, PODS, sightedAt } from "./window";

export const WORST_DELAY = 150;
const UPDATES_A_SECOND = 500;
const FIRST_ROW = `${PODS} [aria-rowindex="2"]`;

/** The pod in the table's first row, whose count of restarts is changed. */
export class FirstPod {
  /** Between 20 and 99, which no other cell reads and no churn writes. */
  static #restarts = 20;

  private constructor(
    readonly app: App,
    readonly estate: Estate,
    readonly index: number,
  ) {}

  static async of(app: App, estate: Estate) {
    const name = await app.browser.execute((row) => document.querySelector(`${row} th`)?.textContent, FIRST_ROW);
    const first = Number(name?.match(/-s(\d+)-/)?.[1]) * REPLICAS;
    const index = Array.from({ length: REPLICAS }, (_, at) => first + at).find((at) => pod(at).metadata.name === name);
    if (index === undefined) throw new Error(`The first row, ${name}, is no pod of the benchmark.`);
    return new FirstPod(app, estate, index);
  }

  /** Writes a change, just after `meanwhile`, and waits until it is drawn. */
  async change(meanwhile?: () => Promise<unknown>) {
    FirstPod.#restarts = 20 + ((FirstPod.#restarts - 19) % 80);
    const restarts = FirstPod.#restarts;
    const sight = { selector: `${FIRST_ROW} td`, text: `^${restarts}( |$)` };
    await lookOut(this.app, sight);
    await meanwhile?.();
    const written = Date.now();
    await this.estate.restart(this.index, restarts);
    // A question through WebDriver would compete with the change itself.
    await sleep(WORST_DELAY);
    return { restarts, written, delay: (await sightedAt(this.app, sight, 60_000)) - written };
  }

  /** The delays of so many changes: on screen, and in a plain watch of this pod alone. */
  async sample(changes: number) {
    const { namespace, name } = pod(this.index).metadata;
    const path = `/api/v1/namespaces/${namespace}/pods?watch=1&resourceVersion=0&fieldSelector=metadata.name=${name}`;
    const watch = await this.estate.api.get(path);
    const heard = new Map<number, number>();
    const lines = createInterface(watch).on("error", () => {});
    lines.on("line", (line) =>
      heard.set(JSON.parse(line).object.status.containerStatuses?.[0].restartCount, Date.now()),
    );
    try {
      return await repeated(changes, async (run) => {
        // Uneven pauses keep the changes from falling in step with the app's own pace.
        const { restarts, written, delay } = await this.change(() => sleep(50 + ((run * 37) % 100)));
        return { screen: delay, watch: (await until("the plain watch", () => heard.get(restarts))) - written };
      });
    } finally {
      watch.destroy();
    }
  }
}

const spread = (delays: number[]) => `${milliseconds(median(delays))}, worst ${milliseconds(Math.max(...delays))}`;

export function reportDelays(what: string, delays: number[]) {
  report(what, spread(delays), { text: `worst ${WORST_DELAY} ms`, met: Math.max(...delays) <= WORST_DELAY });
}

export async function changes(round: Round) {
  const { app } = await round.loaded();
  const first = await FirstPod.of(app, round.estate);
  await calm();
  const alone = await first.sample(10);
  reportDelays(
    round.label("a change on screen"),
    alone.map(({ screen }) => screen),
  );

  const stop = new AbortController();
  const churn = round.estate.churn(UPDATES_A_SECOND, stop.signal, first.index);
  const sampling = sleep(1000)
    .then(() => first.sample(50))
    .finally(() => stop.abort());
  const [rate, busy, share] = await Promise.all([churn, sampling, cpuShare(app, () => sampling)]);
  reportDelays(
    round.label(`a change under ${Math.round(rate)} updates a second`),
    busy.map(({ screen }) => screen),
  );
  report(round.label("the same in a plain watch of that pod"), spread(busy.map(({ watch }) => watch)));
  reportAtMost(round.label("the app's share of a core meanwhile"), share, 25, percent);
  if (rate < 0.95 * UPDATES_A_SECOND) throw new Error(`The lab took only ${Math.round(rate)} updates a second.`);
}
