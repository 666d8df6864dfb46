//! The pods that an object would make, and those that it has now. A bare pod is a workload of one.

use std::collections::{HashMap, HashSet};

use qd_spec::kubernetes::placement::{ClaimSummary, PodSummary, WorkloadSummary, template_path};
use qd_spec::kubernetes::{DAEMON_SET, DEPLOYMENT, JOB, POD, REPLICA_SET, STATEFUL_SET};
use qd_spec::labels::{Operator, Requirement};
use qd_spec::snapshot::{Meta, Owner};
use qd_spec::{Entry, Json, Object, Selector, Snapshot};
use serde_json::{Map, Value, json};

use super::cycle::Candidate;

const TEMPLATE_HASH: &str = "pod-template-hash";

pub(super) type Pod<'s> = (&'s Entry, &'s PodSummary);

pub(super) struct Workload<'a> {
    pub object: &'a Object,
    pub meta: Meta,
    pub replicas: i64,
    /// Those that have a node and are not on their way out.
    pub running: Vec<Pod<'a>>,
    /// Whether the pods that it has are made from another template, and so will be replaced.
    pub replaces_pods: bool,
    summary: WorkloadSummary,
    before: Option<&'a WorkloadSummary>,
    snapshot: &'a Snapshot,
}

impl<'a> Workload<'a> {
    pub fn new(snapshot: &'a Snapshot, object: &'a Object) -> Self {
        let mut meta = Meta::kubernetes(&object.value);
        if meta.namespace.is_empty() {
            meta.namespace = "default".into();
        }
        let summary = WorkloadSummary::new(&object.value);
        let stored = snapshot.find(&object.kind, &meta.namespace, &meta.name);
        let before = stored.and_then(Entry::summary::<WorkloadSummary>);
        let mut workload = Self {
            replicas: if object.kind == POD { 1 } else { summary.replicas },
            replaces_pods: before.is_none_or(|before| before.template_hash != summary.template_hash),
            running: Vec::new(),
            object,
            meta,
            summary,
            before,
            snapshot,
        };
        workload.running = match before {
            Some(_) => {
                snapshot.summaries(POD).filter(|(pod, _)| workload.owns(&pod.meta) && !pod.meta.deleting).collect()
            }
            None => stored.and_then(|pod| Some((pod, pod.summary()?))).into_iter().collect(),
        };
        workload.running.retain(|(_, pod)| pod.node.is_some() && !pod.finished);
        workload
    }

    pub fn owns(&self, pod: &Meta) -> bool {
        let selector = self.before.and_then(|before| before.selector.as_ref());
        pod.namespace == self.meta.namespace
            && match &pod.owner {
                Some(owner) if self.object.kind == DEPLOYMENT => deployment_behind(owner) == Some(&self.meta.name),
                Some(owner) => owner.kind == self.object.kind && owner.name == self.meta.name,
                // Files written by hand seldom have owner references.
                None => selector.is_some_and(|selector| !selector.is_empty() && selector.matches(&pod.labels)),
            }
    }

    pub fn template(&self) -> &'a Value {
        let value = &self.object.value;
        if self.object.kind == POD { value } else { value.at(template_path(value)) }
    }

    /// The pods that would stop, and the numbers of those that would start.
    pub fn turnover(&self) -> (Vec<Pod<'a>>, impl Iterator<Item = i64> + use<>) {
        let start = self.object.value.int("spec.ordinals.start").unwrap_or(0).clamp(0, i32::MAX.into());
        let wanted = start..start + self.replicas;
        let mut stopping = self.running.clone();
        let mut kept = HashSet::new();
        if self.object.kind == STATEFUL_SET && !self.replaces_pods {
            stopping.retain(|(pod, _)| {
                let ordinal = pod.meta.name.rsplit('-').next().and_then(|number| number.parse().ok());
                !ordinal.is_some_and(|ordinal| wanted.contains(&ordinal) && kept.insert(ordinal))
            });
        } else if !self.replaces_pods {
            // The controller stops pods that are not ready, then those that share a node, then the youngest.
            let mut sharing = HashMap::<_, usize>::new();
            self.running.iter().for_each(|(_, pod)| *sharing.entry(&pod.node).or_default() += 1);
            stopping.sort_by_key(|(entry, pod)| (!pod.ready, sharing[&pod.node], entry.meta.created));
            kept.extend(wanted.clone().take(stopping.len()));
            stopping.drain(..kept.len());
        }
        (stopping, wanted.filter(move |ordinal| !kept.contains(ordinal)))
    }

    pub fn pod_name(&self, ordinal: i64) -> String {
        if self.object.kind == POD { self.meta.name.to_string() } else { format!("{}-{ordinal}", self.meta.name) }
    }

    /// The pod with this number, as the controller would make it.
    pub fn candidate(&self, ordinal: i64) -> Candidate {
        let name = self.pod_name(ordinal);
        let mut spec = self.template().at("spec").as_object().cloned().unwrap_or_default();
        let mut labels = self.template().at("metadata.labels").as_object().cloned().unwrap_or_default();
        let mut new_claims = HashMap::new();
        for volume in self.template().list("spec.volumes").iter().filter(|volume| volume.has("ephemeral")) {
            let claim = ClaimSummary::new(volume.at("ephemeral.volumeClaimTemplate"));
            new_claims.insert(format!("{name}-{}", volume.text("name")).into(), claim);
        }
        let mut siblings = None;
        match &*self.object.kind {
            POD => siblings = siblings_of(self.snapshot, &self.meta),
            REPLICA_SET => siblings.clone_from(&self.summary.selector),
            DEPLOYMENT => {
                let revision = self.revision(TEMPLATE_HASH);
                let same_revision = Requirement::new(TEMPLATE_HASH, Operator::In, [&*revision]);
                siblings = self.summary.selector.clone().map(|it| Selector([it.0, vec![same_revision]].concat()));
                labels.insert(TEMPLATE_HASH.into(), revision.into());
            }
            STATEFUL_SET => {
                siblings.clone_from(&self.summary.selector);
                labels.insert("controller-revision-hash".into(), self.revision("controller-revision-hash").into());
                for template in self.object.value.list("spec.volumeClaimTemplates") {
                    let volume = template.text("metadata.name");
                    let claim = format!("{volume}-{name}");
                    let volumes = list_in(&mut spec, "volumes");
                    volumes.retain(|own| own.text("name") != volume);
                    volumes.push(json!({"name": volume, "persistentVolumeClaim": {"claimName": claim}}));
                    new_claims.insert(claim.into(), ClaimSummary { phase: "".into(), ..ClaimSummary::new(template) });
                }
            }
            DAEMON_SET => list_in(&mut spec, "tolerations").extend(daemon_tolerations(self.template())),
            JOB => {
                labels.extend(["job-name", "batch.kubernetes.io/job-name"].map(|it| (it.into(), json!(self.meta.name))))
            }
            _ => {}
        }
        let metadata = json!({"name": name, "namespace": self.meta.namespace, "labels": labels});
        Candidate { pod: PodSummary::new(&json!({"metadata": metadata, "spec": spec})), siblings, new_claims }
    }

    /// The label's value on the newest pod, or one that no pod has where the template is new.
    fn revision(&self, label: &str) -> String {
        let newest = self.running.iter().max_by_key(|(pod, _)| pod.meta.created).filter(|_| !self.replaces_pods);
        let current = newest.and_then(|(pod, _)| pod.meta.labels.get(label));
        current.map_or_else(|| format!("{:x}", self.summary.template_hash), str::to_owned)
    }
}

/// What the pod's ReplicaSet or StatefulSet selects.
pub(super) fn siblings_of(snapshot: &Snapshot, pod: &Meta) -> Option<Selector> {
    let owner = pod.owner.as_ref().filter(|owner| owner.kind == REPLICA_SET || owner.kind == STATEFUL_SET)?;
    snapshot.find(&owner.kind, &pod.namespace, &owner.name)?.summary::<WorkloadSummary>()?.selector.clone()
}

/// Whether the pod's replacement would be made for the same node.
pub(super) fn is_pinned(snapshot: &Snapshot, pod: &Meta) -> bool {
    let Some(owner) = &pod.owner else { return false };
    let workload = deployment_behind(owner).and_then(|name| snapshot.find(DEPLOYMENT, &pod.namespace, name));
    let workload = workload.or_else(|| snapshot.find(&owner.kind, &pod.namespace, &owner.name));
    workload.and_then(Entry::summary::<WorkloadSummary>).is_some_and(|workload| workload.names_node)
}

/// A Deployment names its ReplicaSets after itself, with a hash at the end.
fn deployment_behind(owner: &Owner) -> Option<&str> {
    owner.name.rsplit_once('-').filter(|_| owner.kind == REPLICA_SET).map(|(deployment, _)| deployment)
}

fn list_in<'a>(spec: &'a mut Map<String, Value>, key: &str) -> &'a mut Vec<Value> {
    match spec.entry(key).or_insert(Value::Null) {
        Value::Array(list) => list,
        other => {
            *other = json!([]);
            other.as_array_mut().expect("it was just made a list")
        }
    }
}

/// Those that the DaemonSet controller adds to each of its pods.
fn daemon_tolerations(template: &Value) -> impl Iterator<Item = Value> {
    let network = template.flag("spec.hostNetwork").then_some("network-unavailable");
    let pressures = ["disk-pressure", "memory-pressure", "pid-pressure", "unschedulable"].into_iter().chain(network);
    let all = pressures.map(|it| (it, "NoSchedule")).chain([("not-ready", "NoExecute"), ("unreachable", "NoExecute")]);
    all.map(|(key, effect)| json!({"key": format!("node.kubernetes.io/{key}"), "operator": "Exists", "effect": effect}))
}
