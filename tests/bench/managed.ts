import { stamp } from "./traits";

/** The lists that Kubernetes merges by key. It owns any other list as a whole. */
const KEYS: Record<string, string[]> = {
  addresses: ["type"],
  conditions: ["type"],
  containers: ["name"],
  env: ["name"],
  initContainers: ["name"],
  ownerReferences: ["uid"],
  podIPs: ["ip"],
  ports: ["containerPort", "protocol"],
  topologySpreadConstraints: ["topologyKey", "whenUnsatisfiable"],
  volumeMounts: ["mountPath"],
  volumes: ["name"],
};
const ATOMIC = new Set(["fieldRef", "labelSelector", "nodeSelector", "secretKeyRef", "selector"]);

function members(value: object) {
  const set = Object.entries(value).filter(([, inner]) => inner !== undefined);
  set.sort(([a], [b]) => (a < b ? -1 : 1));
  return Object.fromEntries(set.map(([name, inner]) => [`f:${name}`, fields(name, inner)]));
}

function fields(name: string, value: unknown): object {
  if (typeof value !== "object" || value === null || ATOMIC.has(name)) return {};
  if (!Array.isArray(value)) return Object.keys(value).length > 0 ? { ".": {}, ...members(value) } : {};
  const keys = KEYS[name];
  if (!keys) return {};
  const owned = (item: object) => (name === "ownerReferences" ? {} : fields("", item));
  return { ".": {}, ...Object.fromEntries(value.map((item) => [`k:${JSON.stringify(item, keys)}`, owned(item)])) };
}

/** The entry of `managedFields` that a manager gets for writing these parts of an object. */
export function managed(manager: string, apiVersion: string, time: Date, parts: Record<string, object>) {
  return {
    manager,
    operation: "Update",
    apiVersion,
    time: stamp(time),
    fieldsType: "FieldsV1",
    fieldsV1: Object.fromEntries(Object.entries(parts).map(([name, part]) => [`f:${name}`, members(part)])),
    subresource: "status" in parts ? "status" : undefined,
  };
}
