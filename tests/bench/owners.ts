// What the pods belong to, and what they refer to.
import { managed } from "./managed";
import { worstHealth } from "./pod";
import { appName, podTemplate } from "./template";
import { hex, namespaceName, REPLICAS, stamp, uuid, type WorkloadTraits, workloadTraits } from "./traits";

function counts(template: number) {
  const readyReplicas = REPLICAS - (worstHealth(template) === "running" ? 0 : 1);
  return { observedGeneration: 1, replicas: REPLICAS, readyReplicas, availableReplicas: readyReplicas };
}

type Parts = { metadata: object; spec: object; status: object };

function workload(kind: string, name: string, uid: string, author: string, traits: WorkloadTraits, parts: Parts) {
  const { metadata, spec, status } = parts;
  const managedFields = [
    managed(author, "apps/v1", traits.deployed, { metadata, spec }),
    managed("kube-controller-manager", "apps/v1", traits.deployed, { status }),
  ];
  const identity = { name, namespace: traits.namespace, uid, generation: 1, creationTimestamp: stamp(traits.deployed) };
  return { apiVersion: "apps/v1", kind, metadata: { ...identity, ...metadata, managedFields }, spec, status };
}

export function deploymentOf(index: number, traits: WorkloadTraits) {
  const app = appName(index, traits);
  const template = podTemplate(index, traits);
  const times = { lastUpdateTime: stamp(traits.deployed), lastTransitionTime: stamp(traits.deployed) };
  const condition = (type: string, reason: string, message: string) => ({
    type,
    status: "True",
    ...times,
    reason,
    message,
  });
  return workload("Deployment", app, traits.deploymentUid, "kubectl-create", traits, {
    metadata: { labels: template.metadata.labels, annotations: { "deployment.kubernetes.io/revision": "1" } },
    spec: {
      replicas: REPLICAS,
      selector: { matchLabels: { app } },
      template,
      strategy: { type: "RollingUpdate", rollingUpdate: { maxUnavailable: "25%", maxSurge: "25%" } },
      revisionHistoryLimit: 10,
      progressDeadlineSeconds: 600,
    },
    status: {
      ...counts(index),
      updatedReplicas: REPLICAS,
      conditions: [
        condition("Available", "MinimumReplicasAvailable", "Deployment has minimum availability."),
        condition("Progressing", "NewReplicaSetAvailable", `ReplicaSet "${app}-${traits.hash}" has progressed.`),
      ],
    },
  });
}

export function replicaSetOf(index: number, traits: WorkloadTraits) {
  const app = appName(index, traits);
  const { metadata, spec } = podTemplate(index, traits);
  const hash = { "pod-template-hash": traits.hash };
  const labels = { ...metadata.labels, ...hash };
  const owner = { apiVersion: "apps/v1", kind: "Deployment", name: app, uid: traits.deploymentUid };
  return workload("ReplicaSet", `${app}-${traits.hash}`, traits.replicaSetUid, "kube-controller-manager", traits, {
    metadata: {
      labels,
      annotations: { "deployment.kubernetes.io/revision": "1" },
      ownerReferences: [{ ...owner, controller: true, blockOwnerDeletion: true }],
    },
    spec: {
      replicas: REPLICAS,
      selector: { matchLabels: { app, ...hash } },
      template: { metadata: { ...metadata, labels }, spec },
    },
    status: { ...counts(index), fullyLabeledReplicas: REPLICAS },
  });
}

function plain(kind: string, name: string, namespace: string | undefined, rest: object) {
  const uid = uuid(hex(`${kind} ${namespace} ${name}`));
  const metadata = { name, namespace, uid, creationTimestamp: stamp(workloadTraits(0).deployed) };
  return { apiVersion: "v1", kind, metadata, ...rest };
}

export function settingsOf(template: number, traits: WorkloadTraits) {
  const app = appName(template, traits);
  return plain("ConfigMap", app, traits.namespace, { data: { "config.yaml": `name: ${app}\nlisten: 8080\n` } });
}

/** A namespace, with what the controllers put in each. */
export function namespaceWithContents(index: number, authority: string) {
  const name = namespaceName(index);
  return [
    plain("Namespace", name, undefined, { spec: { finalizers: ["kubernetes"] }, status: { phase: "Active" } }),
    plain("ServiceAccount", "default", name, {}),
    plain("ConfigMap", "kube-root-ca.crt", name, { data: { "ca.crt": authority } }),
  ];
}
