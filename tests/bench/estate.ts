import { setTimeout as sleep } from "node:timers/promises";
import { Lab, until } from "../support";
import { NODES, pod } from "./pod";

/** etcd takes at most 128 operations in a transaction. */
const BATCH = 125;
const TICKS_A_SECOND = 20;

/** A lab of running pods. They are written straight to etcd, which is ten times quicker; the API server serves them. */
export class Estate {
  pods = 0;
  #restarts = 0;

  private constructor(readonly lab: Lab) {}

  static async start() {
    return new Estate(await Lab.start({ nodes: NODES, scheduler: false, controllerManager: false, simulation: false }));
  }

  async fill(pods: number) {
    for (; this.pods < pods; this.pods = Math.min(pods, this.pods + BATCH)) {
      await this.#put(Array.from({ length: Math.min(BATCH, pods - this.pods) }, (_, n) => pod(this.pods + n)));
    }
    const { namespace, name } = pod(pods - 1).metadata;
    const cached = `/api/v1/namespaces/${namespace}/pods/${name}?resourceVersion=0`;
    await until("the API server's cache to fill", () => this.lab.kubectl("get", "--raw", cached));
  }

  restart(index: number, restartCount: number) {
    return this.#put([pod(index, restartCount)]);
  }

  /** Restarts pods all over the list, never the first one. Returns the rate that was reached. */
  async churn(perSecond: number, seconds: number) {
    const started = performance.now();
    const perTick = Math.ceil(perSecond / TICKS_A_SECOND);
    for (let tick = 1; tick <= seconds * TICKS_A_SECOND; tick++) {
      const next = () => pod(1 + ((++this.#restarts * 7919) % (this.pods - 1)), this.#restarts);
      await this.#put(Array.from({ length: perTick }, next));
      await sleep(Math.max(0, started + (tick * 1000) / TICKS_A_SECOND - performance.now()));
    }
    return (perTick * TICKS_A_SECOND * seconds * 1000) / (performance.now() - started);
  }

  /** How many watches the API server holds open, its own included. */
  async watches() {
    const metrics = await this.lab.kubectl("get", "--raw", "/metrics");
    const open = metrics.matchAll(/^apiserver_longrunning_requests\{.*verb="WATCH".*\} (\d+)$/gm);
    return [...open].reduce((sum, [, count]) => sum + Number(count), 0);
  }

  async #put(pods: ReturnType<typeof pod>[]) {
    const base64 = (text: string) => Buffer.from(text).toString("base64");
    const success = pods.map((each) => ({
      request_put: {
        key: base64(`/registry/pods/${each.metadata.namespace}/${each.metadata.name}`),
        value: base64(JSON.stringify(each)),
      },
    }));
    const reply = await fetch(`${this.lab.etcd}/v3/kv/txn`, { method: "POST", body: JSON.stringify({ success }) });
    const text = await reply.text();
    if (!reply.ok) throw new Error(`etcd refused the pods: ${text}`);
  }
}
