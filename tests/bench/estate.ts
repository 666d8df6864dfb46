import { buffer, text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { Lab, until } from "../support";
import { Api, PROTOBUF } from "./api";
import { Etcd, put, remove } from "./etcd";
import { inProtobuf, inYaml, Mould, type Traits } from "./mould";
import { nodeOf, POOLS } from "./node";
import { deploymentOf, namespaceWithContents, replicaSetOf, settingsOf } from "./owners";
import { podName, podOf, shapeOf } from "./pod";
import { appName, TEMPLATES } from "./template";
import {
  NAMESPACES,
  nodeName,
  nodesFor,
  nodeTraits,
  podTraits,
  REPLICAS,
  workloadsFor,
  workloadTraits,
} from "./traits";

const TICKS_A_SECOND = 20;
/** A count of restarts that is found nowhere else in a mould. */
const MARK = 113;

interface Named {
  apiVersion: string;
  kind: string;
  metadata: { name: string; namespace?: string };
}

const plural = (kind: string) => `${kind.toLowerCase()}s`;

function keyOf(kind: string, namespace: string | undefined, name: string) {
  return ["/registry", kind === "Node" ? "minions" : plural(kind), namespace, name].filter(Boolean).join("/");
}

function addresses({ apiVersion, kind, metadata: { name, namespace } }: Named) {
  const scope = namespace ? `/namespaces/${namespace}` : "";
  const path = `${apiVersion === "v1" ? "/api" : "/apis"}/${apiVersion}${scope}/${plural(kind)}/${name}`;
  return { key: keyOf(kind, namespace, name), path };
}

const putJson = (object: Named) => put(addresses(object).key, JSON.stringify(object));

function example<T extends Traits>(shape: number, traits: T, make: (shape: number, traits: T) => Named) {
  return { shape, traits, object: make(shape, traits) };
}

/** The first pod that has the same shape as this one. */
function firstLike(index: number) {
  const { template, health } = shapeOf(index);
  return template * REPLICAS + (health === "running" ? 0 : REPLICAS - 1);
}

function* range(from: number, to: number) {
  for (let index = from; index < to; index++) yield index;
}

/**
 * A lab of Deployments and their pods. They are written straight to etcd, in protobuf as the API server would store
 * them, since it takes twice as long to list what is stored as JSON.
 */
export class Estate {
  pods = 0;
  readonly api: Api;
  readonly #etcd: Etcd;
  readonly #moulds = new Map<string, Mould>();
  #updates = 0;

  private constructor(readonly lab: Lab) {
    this.api = new Api(lab);
    this.#etcd = new Etcd(lab.etcd);
  }

  static async during<T>(work: (estate: Estate) => Promise<T>) {
    const estate = new Estate(
      await Lab.start({ nodes: 0, scheduler: false, controllerManager: false, simulation: false }),
    );
    try {
      await estate.#makeMoulds();
      return await work(estate);
    } finally {
      estate.#etcd.close();
      await estate.lab.stop();
    }
  }

  /** Grows to this many pods. The API server is down meanwhile, since one list costs it less than so many events. */
  async fill(pods: number) {
    await this.lab.killApiServer();
    await this.#etcd.commit(this.#growth(this.pods, pods));
    this.pods = pods;
    // The usual minute is too short for the largest list.
    await this.lab.restartApiServer("--request-timeout=10m");
    const cached = "/api/v1/pods?resourceVersion=0&fieldSelector=metadata.name=none";
    await until("the API server's cache to fill", async () => text(await this.api.get(cached)));
  }

  /** Sets a pod's count of restarts, which must be below 128. */
  restart(index: number, restarts: number) {
    return this.#etcd.commit([this.#putPod(index, restarts)]);
  }

  /** Restarts pods all over the list, other than `spared`, until `signal`. Returns the rate that was reached. */
  async churn(perSecond: number, signal: AbortSignal, spared?: number) {
    const [started, before] = [performance.now(), this.#updates];
    const next = (): string => {
      const index = (++this.#updates * 7919) % this.pods;
      return index === spared ? next() : this.#putPod(index, 1 + (Math.floor(this.#updates / this.pods) % 9));
    };
    for (let tick = 1; !signal.aborted; tick++) {
      await this.#etcd.commit(Array.from({ length: Math.ceil(perSecond / TICKS_A_SECOND) }, next));
      await sleep(Math.max(0, started + (tick * 1000) / TICKS_A_SECOND - performance.now()));
    }
    return ((this.#updates - before) * 1000) / (performance.now() - started);
  }

  /** How many watches the API server holds open, its own included. */
  async watches() {
    const metrics = await text(await this.api.get("/metrics"));
    const open = metrics.matchAll(/^apiserver_longrunning_requests\{.*verb="WATCH".*\} (\d+)$/gm);
    return [...open].reduce((sum, [, count]) => sum + Number(count), 0);
  }

  /** What `kubectl get pods -A -o yaml` prints, which would take it minutes. */
  *dump() {
    yield "apiVersion: v1\nitems:\n";
    for (const index of range(0, this.pods)) yield this.#mould("YAML", firstLike(index)).cast(podTraits(index));
    yield 'kind: List\nmetadata:\n  resourceVersion: ""\n';
  }

  /** Has the API server and kubectl encode one object of each shape, while the cluster is still empty. */
  async #makeMoulds() {
    const pods = [...new Set([...range(0, TEMPLATES * REPLICAS)].map(firstLike))].map((shape) =>
      example(shape, podTraits(shape, MARK), (_, traits) => podOf(shapeOf(shape), traits)),
    );
    const owners = [...range(0, TEMPLATES)].flatMap((shape) =>
      [deploymentOf, replicaSetOf].map((owner) => example(shape, workloadTraits(shape), owner)),
    );
    const nodes = [...range(0, POOLS)].map((shape) => example(shape, nodeTraits(shape), nodeOf));
    const examples = [...pods, ...owners, ...nodes];
    await this.#etcd.commit(examples.map(({ object }) => putJson(object)));
    for (const { shape, traits, object } of examples) {
      const encoded = await buffer(await this.api.get(addresses(object).path, PROTOBUF));
      this.#moulds.set(`${object.kind} ${shape}`, new Mould(encoded.toString("latin1"), traits, inProtobuf));
    }
    const printed = (await this.lab.run("get pods --all-namespaces --output=yaml")).split(/^(?=- |kind: List)/m);
    for (const { shape, traits, object } of pods) {
      const item = printed.find((each) => each.includes(`name: ${object.metadata.name}\n`));
      if (item) this.#moulds.set(`YAML ${shape}`, new Mould(item, traits, inYaml));
    }
    await this.#etcd.commit(examples.map(({ object }) => remove(addresses(object).key)));
  }

  #mould(kind: string, shape: number) {
    const mould = this.#moulds.get(`${kind} ${shape}`);
    if (!mould) throw new Error(`There is no mould for ${kind} ${shape}.`);
    return mould;
  }

  *#growth(from: number, to: number) {
    for (const index of range(workloadsFor(from), workloadsFor(to))) {
      const [template, traits] = [index % TEMPLATES, workloadTraits(index)];
      const [app, { namespace }] = [appName(template, traits), traits];
      if (index < NAMESPACES) yield* namespaceWithContents(index, this.api.authority).map(putJson);
      yield putJson(settingsOf(template, traits));
      yield this.#putCast("Deployment", template, traits, namespace, app);
      yield this.#putCast("ReplicaSet", template, traits, namespace, `${app}-${traits.hash}`);
    }
    for (const index of range(nodesFor(from), nodesFor(to)))
      yield this.#putCast("Node", index % POOLS, nodeTraits(index), undefined, nodeName(index));
    for (const index of range(from, to)) yield this.#putPod(index);
  }

  #putPod(index: number, restarts = 0) {
    const traits = podTraits(index, restarts);
    return this.#putCast("Pod", firstLike(index), traits, traits.namespace, podName(shapeOf(index), traits));
  }

  #putCast(kind: string, shape: number, traits: Traits, namespace: string | undefined, name: string) {
    return put(keyOf(kind, namespace, name), this.#mould(kind, shape).cast(traits));
  }
}
