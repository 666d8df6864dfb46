import { setTimeout as sleep } from "node:timers/promises";
import { Lab, until } from "../support";
import { NODES, pod, traits } from "./pod";

/** etcd takes at most 128 operations in a transaction. */
const BATCH = 125;
const TICKS_A_SECOND = 20;

type Stored = { index: number; bytes: Buffer };

const asJson = (index: number, restartCount = 0) => ({
  index,
  bytes: Buffer.from(JSON.stringify(pod(index, restartCount))),
});

function etcdKey(index: number) {
  const { namespace, name } = traits(index);
  return btoa(`/registry/pods/${namespace}/${name}`);
}

/** A lab of running pods. They are written straight to etcd, which is ten times quicker; the API server serves them. */
export class Estate {
  pods = 0;
  #restarts = 0;
  /** By the lengths of its traits, a pod as the API server stores it. */
  readonly #moulds = new Map<string, { texts: string[]; stored: string }>();

  private constructor(readonly lab: Lab) {}

  static async start() {
    return new Estate(await Lab.start({ nodes: NODES, scheduler: false, controllerManager: false, simulation: false }));
  }

  async fill(pods: number) {
    for (; this.pods < pods; this.pods = Math.min(pods, this.pods + BATCH)) {
      const batch: Stored[] = [];
      for (let index = this.pods; index < Math.min(pods, this.pods + BATCH); index++)
        batch.push(await this.#cast(index));
      await this.#put(batch);
    }
    const { namespace, name } = traits(pods - 1);
    const cached = `/api/v1/namespaces/${namespace}/pods/${name}?resourceVersion=0`;
    await until("the API server's cache to fill", () => this.lab.kubectl("get", "--raw", cached));
  }

  restart(index: number, restartCount: number) {
    return this.#put([asJson(index, restartCount)]);
  }

  /** Restarts pods all over the list, never the first one. Returns the rate that was reached. */
  async churn(perSecond: number, seconds: number) {
    const started = performance.now();
    const perTick = Math.ceil(perSecond / TICKS_A_SECOND);
    for (let tick = 1; tick <= seconds * TICKS_A_SECOND; tick++) {
      const next = () => asJson(1 + ((++this.#restarts * 7919) % (this.pods - 1)), this.#restarts);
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

  /**
   * The pod in protobuf, since the server takes twice as long to list what is stored as JSON. The server encodes one
   * pod, and the others are copies of that with texts of the same lengths swapped in.
   */
  async #cast(index: number): Promise<Stored> {
    const texts = Object.values(traits(index));
    const shape = texts.map((text) => text.length).join();
    const mould = this.#moulds.get(shape) ?? { texts, stored: await this.#encodedByServer(index) };
    this.#moulds.set(shape, mould);
    const any = new RegExp(mould.texts.map((text) => text.replaceAll(".", "\\.")).join("|"), "g");
    const swapped = mould.stored.replace(any, (found) => texts[mould.texts.indexOf(found)] ?? found);
    return { index, bytes: Buffer.from(swapped, "latin1") };
  }

  async #encodedByServer(index: number) {
    const { namespace, name } = traits(index);
    await this.#put([asJson(index)]);
    await this.lab.apply({ apiVersion: "v1", kind: "Namespace", metadata: { name: namespace } });
    await this.lab.kubectl("annotate", "pod", name, `--namespace=${namespace}`, "team.example/on-call=platform");
    const { kvs } = await this.#etcd("range", { key: etcdKey(index) });
    return atob(kvs[0].value);
  }

  async #put(pods: Stored[]) {
    const success = pods.map(({ index, bytes }) => ({
      request_put: { key: etcdKey(index), value: bytes.toString("base64") },
    }));
    await this.#etcd("txn", { success });
  }

  async #etcd(call: string, request: object) {
    const reply = await fetch(`${this.lab.etcd}/v3/kv/${call}`, { method: "POST", body: JSON.stringify(request) });
    const text = await reply.text();
    if (!reply.ok) throw new Error(`etcd refused: ${text}`);
    return JSON.parse(text);
  }
}
