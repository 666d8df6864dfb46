// The workloads, Services and claims that the chart fate 1.11 makes of an Eggroll party, put into a lab by kubectl.
import { execFile } from "node:child_process";
import { promisify } from "node:util";

/** By module. One with a claim is a StatefulSet. */
const MODULES = {
  clustermanager: { service: "clustermanager", port: 4670 },
  rollsite: { service: "rollsite", port: 9370 },
  fateboard: { service: "fateboard", port: 8080 },
  nodemanager: { service: "nodemanager", port: 4671, claim: "data-dir", replicas: 2 },
  client: { service: "notebook", port: 20000, claim: "persistence" },
  mysql: { service: "mysql", port: 3306, claim: "data" },
  python: { service: "fateflow", port: 9380, claim: "python-data" },
};

async function kubectl(args, input) {
  const running = promisify(execFile)(process.env.KUBECTL, [...args, "--filename=-"]);
  running.child.stdin.end(input);
  return (await running).stdout;
}

/** kubectl reads any YAML that has a kind. */
async function parse(values) {
  const document = `apiVersion: stand.in/v1\nkind: Values\nmetadata: {name: values}\n${values}`;
  return JSON.parse(await kubectl(["patch", "--local", "--type=merge", "--patch={}", "--output=json"], document));
}

function objectsOf(party, module) {
  const { service, port, claim, replicas = 1 } = MODULES[module];
  const block = party[module] ?? {};
  const selector = { name: party.name, partyId: String(party.partyId), fateMoudle: module };
  const labels = { ...selector, owner: "kubefate" };
  const metadata = (name) => ({ name, namespace: party.namespace, labels });
  const pod = { containers: [{ name: module, image: `federatedai/${module}:1.11.2-release` }] };
  const spec = {
    replicas: block.replicas ?? replicas,
    selector: { matchLabels: selector },
    template: { metadata: { labels }, spec: pod },
  };
  if (claim && party.persistence && block.existingClaim) {
    pod.volumes = [{ name: claim, persistentVolumeClaim: { claimName: block.existingClaim } }];
  } else if (claim && party.persistence) {
    const accessModes = [block.accessMode ?? "ReadWriteOnce"];
    const resources = { requests: { storage: block.size ?? "1Gi" } };
    spec.volumeClaimTemplates = [
      { metadata: { name: claim }, spec: { accessModes, resources, storageClassName: block.storageClass } },
    ];
  }
  const front = { type: block.type, selector, ports: [{ port, nodePort: block.nodePort }] };
  return [
    { apiVersion: "apps/v1", kind: claim ? "StatefulSet" : "Deployment", metadata: metadata(module), spec },
    { apiVersion: "v1", kind: "Service", metadata: metadata(service), spec: front },
  ];
}

/** `verb` is `apply` or `delete`, done as `ACCOUNT`. Without `KUBECTL` there is no lab, and nothing happens. */
export async function release(verb, values) {
  if (!process.env.KUBECTL) return;
  const party = await parse(values);
  const items = party.modules.filter((module) => module in MODULES).flatMap((module) => objectsOf(party, module));
  await kubectl([verb, `--as=${process.env.ACCOUNT}`], JSON.stringify({ apiVersion: "v1", kind: "List", items }));
}
