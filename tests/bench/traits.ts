// What tells the objects of one template apart. Each text has one length, so that a `Mould` can swap it.
import { createHash } from "node:crypto";

export const REPLICAS = 25;
export const NAMESPACES = 200;
/** Each 3,000 pods have 100 nodes to themselves, so a cluster grows without moving a pod. */
const [BLOCK_PODS, BLOCK_NODES] = [3000, 100];
/** The letters of the names that Kubernetes generates. */
const LETTERS = "bcdfghjklmnpqrstvwxz2456789";
const BORN = Date.parse("2025-06-01T00:00:00Z");

export const workloadOf = (pod: number) => Math.floor(pod / REPLICAS);
export const workloadsFor = (pods: number) => Math.ceil(pods / REPLICAS);
export const nodesFor = (pods: number) => Math.ceil(pods / BLOCK_PODS) * BLOCK_NODES;

const digits = (value: number, width: number) => String(value).padStart(width, "0");
export const hex = (seed: string) => createHash("sha512").update(seed).digest("hex");
export const uuid = (from: string) => from.replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, "$1-$2-4$3-a$4-$5");
const after = (seconds: number) => new Date(BORN + seconds * 1000);

/** Five letters, which differ for each number. */
function letters(value: number) {
  const scattered = ((value + 1) * 7_368_787) % LETTERS.length ** 5;
  return [4, 3, 2, 1, 0].map((at) => LETTERS[Math.floor(scattered / LETTERS.length ** at) % LETTERS.length]).join("");
}

function address(network: number, index: number) {
  return `10.${network + Math.floor(index / 22_500)}.${100 + (Math.floor(index / 150) % 150)}.${100 + (index % 150)}`;
}

export const namespaceName = (index: number) => `team-${digits(index % NAMESPACES, 3)}`;
export const nodeName = (index: number) => `node-${digits(index + 1, 4)}`;

export function nodeTraits(index: number) {
  const random = hex(`node ${index}`);
  return {
    node: nodeName(index),
    hostIP: address(100, index),
    uid: uuid(random),
    machine: random.slice(32, 64),
    system: uuid(random.slice(64)),
    boot: uuid(random.slice(96)),
    subnet: `cafe:${(0x1000 + index).toString(16)}`,
    created: after(index * 7),
  };
}

export function workloadTraits(index: number) {
  const random = hex(`workload ${index}`);
  return {
    serial: `s${digits(index, 4)}`,
    namespace: namespaceName(index),
    hash: `${letters(index + 2_000_000).slice(1)}d${letters(index + 3_000_000)}`,
    deploymentUid: uuid(random),
    replicaSetUid: uuid(random.slice(32)),
    digest: random.slice(64),
    checksum: hex(`settings ${index}`).slice(64),
    deployed: after(100_000 + index * 600),
  };
}

export function podTraits(index: number, restarts = 0) {
  const node = Math.floor(index / BLOCK_PODS) * BLOCK_NODES + (index % BLOCK_NODES);
  const [own, first, second] = [hex(`pod ${index}`), hex(`first ${index}`), hex(`second ${index}`)];
  const created = 100_001 + index * 24;
  return {
    ...workloadTraits(workloadOf(index)),
    suffix: letters(index),
    token: letters(index + 1_000_000),
    uid: uuid(own),
    node: nodeName(node),
    hostIP: address(100, node),
    podIP: address(128, index),
    container0: own.slice(64),
    container1: first.slice(0, 64),
    container2: first.slice(64),
    container3: second.slice(0, 64),
    former: second.slice(64),
    created: after(created),
    started: after(created + 3),
    ready: after(created + 11),
    restarts,
  };
}

export type NodeTraits = ReturnType<typeof nodeTraits>;
export type WorkloadTraits = ReturnType<typeof workloadTraits>;
export type PodTraits = ReturnType<typeof podTraits>;

/** A time as Kubernetes writes it. */
export const stamp = (time: Date) => time.toISOString().replace(".000", "");
