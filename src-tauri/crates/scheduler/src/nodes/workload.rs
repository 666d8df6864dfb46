//! A workload's current pods, and the pods that its controller would create. A bare pod is a workload of one.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use qd_model::kubernetes::{
    Admission, ClaimSummary, DAEMON_SET, DEPLOYMENT, JOB, ObjectMeta, POD, Pod, PodSpec, PodVolume, REPLICA_SET,
    REPLICATION_CONTROLLER, Refusal, STATEFUL_SET, TolerationSpec, VolumeSource, WorkloadSummary,
};
use qd_model::{Entry, Meta, Model, Object, Operator, Owner, Requirement, Selector, Snapshot};

use super::claims::Storage;
use super::incoming_pod::IncomingPod;
use super::manifest::WorkloadManifest;
use super::resident::NewPod;
use super::snapshot::{SPREAD_OWNERS, StoredPod, find};

const TEMPLATE_HASH: &str = "pod-template-hash";

/// A workload as it would be applied, with its current state in the snapshot.
#[derive(Clone)]
pub(super) struct Workload<'a> {
    pub object: &'a Object,
    pub meta: Meta,
    pub replicas: i64,
    /// Its current pods that have a node and have not finished. A controller's terminating pods are left out.
    pub running: Vec<StoredPod<'a>>,
    /// Its current pods that have no node yet.
    pub waiting: Vec<StoredPod<'a>>,
    /// True if the pod template is new or has changed, so that all current pods are replaced.
    pub replaces_pods: bool,
    /// True for a pod that the API server has stored, and so does not admit again.
    pub is_admitted: bool,
    pub manifest: WorkloadManifest,
    stored_summary: Option<&'a WorkloadSummary>,
    snapshot: &'a Snapshot,
}

impl<'a> Workload<'a> {
    /// `None` for a kind that runs no pods.
    pub fn new(snapshot: &'a Snapshot, object: &'a Object) -> Option<Self> {
        let manifest = WorkloadManifest::read(object)?;
        let meta =
            Meta { namespace: manifest.metadata.namespace_or_default().into(), ..Meta::from(&manifest.metadata) };
        let stored = find(snapshot, &object.kind, &meta.namespace, &meta.name);
        let stored_summary = stored.and_then(Entry::workload);
        let mut workload = Self {
            replicas: manifest.summary.replicas,
            replaces_pods: stored_summary
                .is_none_or(|stored_summary| stored_summary.template_hash != manifest.summary.template_hash),
            running: Vec::new(),
            waiting: Vec::new(),
            is_admitted: object.kind == POD && !(meta.uid.is_empty() && manifest.pod.status.phase.is_empty()),
            object,
            meta,
            manifest,
            stored_summary,
            snapshot,
        };
        let own: Vec<_> = match stored_summary {
            Some(_) => {
                let pods = snapshot.list_covering(POD, &workload.meta.namespace).into_iter().flatten();
                pods.map(|pod| &**pod).filter(|pod| workload.owns(&pod.meta) && !pod.meta.deleting).collect()
            }
            None => stored.into_iter().collect(),
        };
        let own = own.into_iter().filter_map(|entry| Some((entry, entry.summary::<Pod>()?)));
        (workload.running, workload.waiting) =
            own.filter(|(_, pod)| !pod.finished).partition(|(_, pod)| pod.node.is_some());
        Some(workload)
    }

    /// Gives the template what admission adds to each of its pods.
    pub fn prepare(&mut self, admission: &mut dyn Admission) -> Result<(), Refusal> {
        if !self.is_admitted {
            let metadata = &mut self.manifest.pod.metadata;
            (metadata.name, metadata.namespace) = (self.meta.name.to_string(), self.meta.namespace.to_string());
            self.manifest.pod = admission.prepare(&self.manifest.pod)?;
        }
        Ok(())
    }

    /// True for a StatefulSet that creates a pod only once those before it run.
    pub fn is_ordered(&self) -> bool {
        self.manifest.stateful_set.as_ref().is_some_and(|set| set.pod_management_policy != "Parallel")
    }

    /// True if a claim of this pod alone already exists, so that the next pod may fare differently.
    pub fn has_own_claims(&self, pod: &IncomingPod, storage: &Storage) -> bool {
        self.object.kind == STATEFUL_SET
            && pod.new_claims.keys().any(|claim| storage.claim(&self.meta.namespace, claim).is_some())
    }

    /// The ordinals of the pods that it asks for.
    pub fn ordinals(&self) -> Range<i64> {
        let start = self.manifest.stateful_set.as_ref().map_or(0, |set| set.ordinals.start).clamp(0, i32::MAX.into());
        start..start + self.replicas
    }

    /// How many pods at the end of `stopping` are scaled away before a rolling update begins.
    pub fn surplus(&self, stopping: &[StoredPod]) -> usize {
        if self.object.kind == STATEFUL_SET {
            stopping.iter().filter(|(pod, _)| ordinal_of(pod).is_none_or(|it| !self.ordinals().contains(&it))).count()
        } else {
            stopping.len().saturating_sub(self.replicas as usize)
        }
    }

    /// True if the pod belongs to this workload.
    pub fn owns(&self, pod: &Meta) -> bool {
        let selector = self.stored_summary.and_then(|stored_summary| stored_summary.selector.as_ref());
        *pod.namespace == *self.meta.namespace
            && match &pod.owner {
                Some(owner) if self.object.kind == DEPLOYMENT => owning_deployment(owner) == Some(&self.meta.name),
                Some(owner) => owner.kind == self.object.kind && owner.name == self.meta.name,
                // Files written by hand seldom have owner references.
                None => selector.is_some_and(|selector| !selector.is_empty() && selector.matches(&pod.labels)),
            }
    }

    /// The spec of its pods.
    pub fn pod_spec(&self) -> &PodSpec {
        &self.manifest.pod.spec
    }

    /// The pods that would stop, the first to go last, and the ordinals of those that would start, in order.
    pub fn pods_to_stop_and_start(&self) -> (Vec<StoredPod<'a>>, impl Iterator<Item = i64> + use<>) {
        let wanted = self.ordinals();
        let mut stopping = self.running.clone();
        let (mut taken, mut replaced) = (HashSet::new(), Vec::new());
        if self.object.kind == STATEFUL_SET {
            let ordinal = |pod: &StoredPod| ordinal_of(pod.0).filter(|ordinal| wanted.contains(ordinal));
            stopping.sort_by_cached_key(|pod| ordinal(pod).unwrap_or(i64::MAX));
            if !self.replaces_pods {
                stopping.retain(|pod| !ordinal(pod).is_some_and(|ordinal| taken.insert(ordinal)));
            } else if self.manifest.rolling_update.is_some() {
                // The controller creates the missing pods, and then replaces the others from the last one down.
                replaced.extend(stopping.iter().rev().filter_map(ordinal).filter(|ordinal| taken.insert(*ordinal)));
            }
        } else {
            // The controller stops pods that are not ready, then those that share a node, then the youngest.
            let mut sharing = HashMap::<_, usize>::new();
            self.running.iter().for_each(|(_, pod)| *sharing.entry(&pod.node).or_default() += 1);
            stopping.sort_by_cached_key(|(entry, pod)| (!pod.ready, sharing[&pod.node], entry.meta.created));
            if !self.replaces_pods {
                taken.extend(wanted.clone().take(stopping.len()));
                stopping.drain(..taken.len());
            }
        }
        (stopping, wanted.filter(move |ordinal| !taken.contains(ordinal)).chain(replaced))
    }

    pub fn pod_name(&self, ordinal: i64) -> String {
        if self.object.kind == POD { self.meta.name.to_string() } else { format!("{}-{ordinal}", self.meta.name) }
    }

    /// [`Self::incoming_pod`], with its name and controller.
    pub fn new_pod(&self, ordinal: i64) -> Arc<NewPod> {
        let Meta { name, uid, owner, .. } = self.meta.clone();
        let (name, owner) = match &*self.object.kind {
            POD => (name.into(), owner),
            kind => (format!("a new pod of {name}"), Some(Arc::new(Owner { kind: kind.into(), name, uid }))),
        };
        Arc::new(NewPod { incoming: self.incoming_pod(ordinal), name, owner })
    }

    /// The pod with this ordinal, as the controller would create it.
    pub fn incoming_pod(&self, ordinal: i64) -> IncomingPod {
        let name = self.pod_name(ordinal);
        let (mut spec, mut labels) = (self.pod_spec().clone(), self.manifest.pod.metadata.labels.clone());
        let mut new_claims = HashMap::new();
        for volume in &spec.volumes {
            if let Some(ephemeral) = volume.sources.get("ephemeral") {
                let claim = ClaimSummary::new(&ephemeral.volume_claim_template.clone().unwrap_or_default());
                new_claims.insert(format!("{name}-{}", volume.name).into(), claim);
            }
        }
        let mut controller_selector = None;
        match &*self.object.kind {
            POD => controller_selector = controller_selector_of(self.snapshot, &self.meta),
            REPLICA_SET | REPLICATION_CONTROLLER => controller_selector.clone_from(&self.manifest.summary.selector),
            DEPLOYMENT => {
                let revision = self.revision(TEMPLATE_HASH);
                let same_revision = Requirement::new(TEMPLATE_HASH, Operator::In, [&*revision]);
                controller_selector =
                    self.manifest.summary.selector.clone().map(|it| Selector([it.0, vec![same_revision]].concat()));
                labels.insert(TEMPLATE_HASH, &revision);
            }
            STATEFUL_SET => {
                controller_selector.clone_from(&self.manifest.summary.selector);
                labels.insert("controller-revision-hash", &self.revision("controller-revision-hash"));
                for template in self.manifest.stateful_set.iter().flat_map(|set| &set.volume_claim_templates) {
                    let volume = template.metadata.name.clone();
                    let claim = format!("{volume}-{name}");
                    let source = VolumeSource { claim_name: claim.as_str().into(), ..VolumeSource::default() };
                    spec.volumes.retain(|own| own.name != volume);
                    spec.volumes.push(PodVolume {
                        name: volume,
                        sources: [("persistentVolumeClaim".to_owned(), source)].into(),
                    });
                    new_claims.insert(claim.into(), ClaimSummary { phase: "".into(), ..ClaimSummary::new(template) });
                }
            }
            DAEMON_SET => spec.tolerations.extend(daemon_tolerations(spec.host_network)),
            JOB => {
                ["job-name", "batch.kubernetes.io/job-name"].iter().for_each(|key| labels.insert(key, &self.meta.name))
            }
            _ => {}
        }
        let metadata = ObjectMeta { name, namespace: self.meta.namespace.to_string(), labels, ..ObjectMeta::default() };
        IncomingPod {
            pod: Pod { metadata, spec, status: self.manifest.pod.status.clone() }.summary(),
            controller_selector,
            new_claims,
        }
    }

    /// The value of a revision label for new pods: that of the newest running pod, or a new one if the template
    /// changed.
    fn revision(&self, label: &str) -> String {
        let newest = self.running.iter().max_by_key(|(pod, _)| pod.meta.created).filter(|_| !self.replaces_pods);
        let current = newest.and_then(|(pod, _)| pod.meta.labels.get(label));
        current.map_or_else(|| format!("{:x}", self.manifest.summary.template_hash), str::to_owned)
    }
}

/// The number at the end of the name of a StatefulSet's pod.
fn ordinal_of(pod: &Entry) -> Option<i64> {
    pod.meta.name.rsplit('-').next()?.parse().ok()
}

/// The selector of the pod's controller, if the scheduler spreads by it.
pub(super) fn controller_selector_of(snapshot: &Snapshot, pod: &Meta) -> Option<Selector> {
    let owner = pod.owner.as_ref().filter(|owner| SPREAD_OWNERS.contains(&&*owner.kind))?;
    find(snapshot, &owner.kind, &pod.namespace, &owner.name)?.workload()?.selector.clone()
}

/// True if the template of the pod's controller sets `nodeName`, so that a replacement gets the same node.
pub(super) fn template_names_node(snapshot: &Snapshot, pod: &Meta) -> bool {
    let Some(owner) = &pod.owner else { return false };
    let workload = owning_deployment(owner).and_then(|name| find(snapshot, DEPLOYMENT, &pod.namespace, name));
    let workload = workload.or_else(|| find(snapshot, &owner.kind, &pod.namespace, &owner.name));
    workload.and_then(Entry::workload).is_some_and(|workload| workload.names_node)
}

/// The template from which the pod's controller makes another, in the pod's namespace.
pub(super) fn template_of(snapshot: &Snapshot, pod: &Meta) -> Option<Pod> {
    let owner = pod.owner.as_ref()?;
    let template = |kind: &str, name| find(snapshot, kind, &pod.namespace, name)?.workload()?.template.as_deref();
    let template = template(&owner.kind, &owner.name).or_else(|| template(DEPLOYMENT, owning_deployment(owner)?))?;
    let metadata = ObjectMeta { namespace: pod.namespace.to_string(), ..template.pod.metadata.clone() };
    Some(Pod { metadata, ..template.pod.clone() })
}

/// The name of the Deployment that owns a ReplicaSet, which is the ReplicaSet's name without its hash suffix.
fn owning_deployment(owner: &Owner) -> Option<&str> {
    owner.name.rsplit_once('-').filter(|_| owner.kind == REPLICA_SET).map(|(deployment, _)| deployment)
}

/// The tolerations that the DaemonSet controller adds to each of its pods.
pub(super) fn daemon_tolerations(host_network: bool) -> impl Iterator<Item = TolerationSpec> {
    let network = host_network.then_some("network-unavailable");
    let pressures = ["disk-pressure", "memory-pressure", "pid-pressure", "unschedulable"].into_iter().chain(network);
    let all = pressures.map(|it| (it, "NoSchedule")).chain([("not-ready", "NoExecute"), ("unreachable", "NoExecute")]);
    all.map(|(key, effect)| TolerationSpec {
        key: format!("node.kubernetes.io/{key}"),
        operator: "Exists".to_owned(),
        effect: effect.to_owned(),
        ..TolerationSpec::default()
    })
}
