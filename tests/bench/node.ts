// Nodes as a kubelet and a cloud's controller leave them.
import { managed } from "./managed";
import { hex, type NodeTraits, stamp } from "./traits";

/** Three sizes in each of three zones. */
export const POOLS = 9;
const IMAGES = 30;

export function nodeOf(pool: number, traits: NodeTraits) {
  const { node, created } = traits;
  const zone = `lab-${"abc"[pool % 3]}`;
  const cpus = 16 * (1 + Math.floor(pool / 3));
  const metadata = {
    labels: {
      "beta.kubernetes.io/arch": "amd64",
      "beta.kubernetes.io/os": "linux",
      "kubernetes.io/arch": "amd64",
      "kubernetes.io/hostname": node,
      "kubernetes.io/os": "linux",
      "node-role.kubernetes.io/worker": "",
      "node.kubernetes.io/instance-type": `standard-${cpus}`,
      "topology.kubernetes.io/region": "lab",
      "topology.kubernetes.io/zone": zone,
    },
    annotations: {
      "csi.volume.kubernetes.io/nodeid": JSON.stringify({ "disk.csi.example": traits.machine }),
      "node.alpha.kubernetes.io/ttl": "0",
      "volumes.kubernetes.io/controller-managed-attach-detach": "true",
    },
  };
  const range = `fd00:${traits.subnet}::/64`;
  const spec = { podCIDR: range, podCIDRs: [range], providerID: `example:///${zone}/${traits.machine}` };
  const times = { lastHeartbeatTime: stamp(created), lastTransitionTime: stamp(created) };
  const condition = (type: string, status: string, reason: string, message: string) => ({
    type,
    status,
    ...times,
    reason,
    message,
  });
  const same = { "hugepages-1Gi": "0", "hugepages-2Mi": "0", pods: "110" };
  const status = {
    capacity: { cpu: `${cpus}`, memory: `${cpus * 4}Gi`, "ephemeral-storage": "200Gi", ...same },
    allocatable: { cpu: `${cpus * 1000 - 110}m`, memory: `${cpus * 4 - 3}Gi`, "ephemeral-storage": "180Gi", ...same },
    conditions: [
      condition("MemoryPressure", "False", "KubeletHasSufficientMemory", "kubelet has sufficient memory available"),
      condition("DiskPressure", "False", "KubeletHasNoDiskPressure", "kubelet has no disk pressure"),
      condition("PIDPressure", "False", "KubeletHasSufficientPID", "kubelet has sufficient PID available"),
      condition("Ready", "True", "KubeletReady", "kubelet is posting ready status"),
    ],
    // With a host name, the API server would look for a kubelet there.
    addresses: [{ type: "InternalIP", address: traits.hostIP }],
    daemonEndpoints: { kubeletEndpoint: { Port: 10250 } },
    nodeInfo: {
      machineID: traits.machine,
      systemUUID: traits.system,
      bootID: traits.boot,
      kernelVersion: "6.1.0-28-cloud-amd64",
      osImage: "Debian GNU/Linux 12 (bookworm)",
      containerRuntimeVersion: "containerd://2.1.4",
      kubeletVersion: "v1.34.3",
      kubeProxyVersion: "",
      operatingSystem: "linux",
      architecture: "amd64",
    },
    images: Array.from({ length: IMAGES }, (_, at) => {
      const image = `registry.example/platform/image-${pool}-${at}`;
      return { names: [`${image}@sha256:${hex(image).slice(64)}`, `${image}:1.${at}.0`], sizeBytes: 4e8 - at * 1e7 };
    }),
    runtimeHandlers: [{ name: "runc", features: { recursiveReadOnlyMounts: true, userNamespaces: true } }],
    features: { supplementalGroupsPolicy: true },
  };
  const managedFields = [
    managed("kubelet", "v1", created, { metadata }),
    managed("kube-controller-manager", "v1", created, { spec }),
    managed("kubelet", "v1", created, { status }),
  ];
  const identity = { name: node, uid: traits.uid, creationTimestamp: stamp(created) };
  return { apiVersion: "v1", kind: "Node", metadata: { ...identity, ...metadata, managedFields }, spec, status };
}
