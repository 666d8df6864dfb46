// Pods as a ReplicaSet, admission, the scheduler and a kubelet leave them.
import { managed } from "./managed";
import { appName, type Container, podTemplate, TEMPLATES } from "./template";
import { hex, type PodTraits, podTraits, REPLICAS, stamp, workloadOf } from "./traits";

type Health = "running" | "crashing" | "unpulled" | "unscheduled";

/** All that differs between pods other than their traits. */
export interface Shape {
  template: number;
  health: Health;
}

/** How the last replica fares. The others all run. */
export function worstHealth(template: number): Health {
  if (template % 50 === 17) return "crashing";
  if (template % 100 === 31) return "unscheduled";
  return template % 100 === 73 ? "unpulled" : "running";
}

export function shapeOf(index: number): Shape {
  const template = workloadOf(index) % TEMPLATES;
  return { template, health: index % REPLICAS === REPLICAS - 1 ? worstHealth(template) : "running" };
}

export const pod = (index: number, restarts = 0) => podOf(shapeOf(index), podTraits(index, restarts));
export const podName = ({ template }: Shape, traits: PodTraits) =>
  `${appName(template, traits)}-${traits.hash}-${traits.suffix}`;

export function podOf(shape: Shape, traits: PodTraits) {
  const template = podTemplate(shape.template, traits);
  const owner = `${appName(shape.template, traits)}-${traits.hash}`;
  const reference = { apiVersion: "apps/v1", kind: "ReplicaSet", name: owner, uid: traits.replicaSetUid };
  const metadata = {
    generateName: `${owner}-`,
    labels: { ...template.metadata.labels, "pod-template-hash": traits.hash },
    annotations: template.metadata.annotations,
    ownerReferences: [{ ...reference, controller: true, blockOwnerDeletion: true }],
  };
  const placed = shape.health !== "unscheduled";
  const spec = { ...admitted(template.spec, traits), nodeName: placed ? traits.node : undefined };
  const status = placed ? kubeletStatus(shape.health, spec, traits) : schedulerStatus(traits);
  return {
    apiVersion: "v1",
    kind: "Pod",
    metadata: {
      name: podName(shape, traits),
      namespace: traits.namespace,
      uid: traits.uid,
      generation: 1,
      creationTimestamp: stamp(traits.created),
      ...metadata,
      managedFields: [
        managed("kube-controller-manager", "v1", traits.created, { metadata, spec: template.spec }),
        managed(placed ? "kubelet" : "kube-scheduler", "v1", traits.ready, { status }),
      ],
    },
    spec,
    status: { ...status, qosClass: "Burstable" },
  };
}

function admitted(spec: ReturnType<typeof podTemplate>["spec"], { token }: PodTraits) {
  const name = `kube-api-access-${token}`;
  const mount = { name, readOnly: true, mountPath: "/var/run/secrets/kubernetes.io/serviceaccount" };
  const mounting = (own: Container) => ({ ...own, volumeMounts: [...own.volumeMounts, mount] });
  const sources = [
    { serviceAccountToken: { expirationSeconds: 3607, path: "token" } },
    { configMap: { name: "kube-root-ca.crt", items: [{ key: "ca.crt", path: "ca.crt" }] } },
    {
      downwardAPI: { items: [{ path: "namespace", fieldRef: { apiVersion: "v1", fieldPath: "metadata.namespace" } }] },
    },
  ];
  const tolerated = (key: string) => ({ key, operator: "Exists", effect: "NoExecute", tolerationSeconds: 300 });
  return {
    ...spec,
    volumes: [...spec.volumes, { name, projected: { sources, defaultMode: 420 } }],
    initContainers: spec.initContainers?.map(mounting),
    containers: spec.containers.map(mounting),
    serviceAccountName: "default",
    serviceAccount: "default",
    tolerations: [tolerated("node.kubernetes.io/not-ready"), tolerated("node.kubernetes.io/unreachable")],
    priority: 0,
    enableServiceLinks: true,
    preemptionPolicy: "PreemptLowerPriority",
  };
}

function condition(type: string, time: Date, fault?: { reason: string; message: string }) {
  const status = fault ? "False" : "True";
  return { type, observedGeneration: 1, status, lastProbeTime: null, lastTransitionTime: stamp(time), ...fault };
}

function schedulerStatus({ created }: PodTraits) {
  const fault = { reason: "Unschedulable", message: "0/100 nodes are available: 100 Insufficient memory." };
  return { phase: "Pending", conditions: [condition("PodScheduled", created, fault)] };
}

function kubeletStatus(health: Health, spec: ReturnType<typeof admitted>, traits: PodTraits) {
  const { created, started, ready, hostIP, podIP } = traits;
  const ids = [traits.container0, traits.container1, traits.container2];
  const running = ({ name, image, resources, volumeMounts }: Container, id: string | undefined) => ({
    name,
    state: { running: { startedAt: stamp(started) } },
    lastState: {},
    ready: true,
    restartCount: name === "app" ? traits.restarts : 0,
    image,
    imageID: `${image.split(":")[0]}@sha256:${image.includes(traits.serial) ? traits.digest : hex(image).slice(64)}`,
    containerID: `containerd://${id}`,
    started: true,
    allocatedResources: resources.requests,
    resources,
    volumeMounts: volumeMounts.map((mount) => ({ ...mount, recursiveReadOnly: mount.readOnly && "Disabled" })),
    user: { linux: { uid: 10001, gid: 0, supplementalGroups: [0] } },
  });
  const ended = (exitCode: number, reason: string, id: string) => {
    const times = { startedAt: stamp(created), finishedAt: stamp(started) };
    return { terminated: { exitCode, reason, ...times, containerID: `containerd://${id}` } };
  };
  const waiting = (reason: string, message: string) => ({
    state: { waiting: { reason, message } },
    ready: false,
    started: false,
  });
  const crashed = { lastState: ended(1, "Error", traits.former), restartCount: 212 };
  const fault = {
    running: undefined,
    unscheduled: undefined,
    crashing: { ...waiting("CrashLoopBackOff", "back-off 5m0s restarting failed container=app"), ...crashed },
    unpulled: { ...waiting("ImagePullBackOff", "Back-off pulling image"), imageID: "", containerID: undefined },
  }[health];
  const unready = fault && { reason: "ContainersNotReady", message: "containers with unready status: [app]" };
  const completed = { state: ended(0, "Completed", traits.container3), started: false };
  return {
    observedGeneration: 1,
    phase: health === "unpulled" ? "Pending" : "Running",
    conditions: [
      condition("PodReadyToStartContainers", started),
      condition("Initialized", started),
      condition("Ready", ready, unready),
      condition("ContainersReady", ready, unready),
      condition("PodScheduled", created),
    ],
    hostIP,
    hostIPs: [{ ip: hostIP }],
    podIP,
    podIPs: [{ ip: podIP }],
    startTime: stamp(created),
    initContainerStatuses: spec.initContainers?.map((own) => ({ ...running(own, traits.container3), ...completed })),
    containerStatuses: spec.containers.map((own, at) => ({ ...running(own, ids[at]), ...(at === 0 && fault) })),
  };
}
