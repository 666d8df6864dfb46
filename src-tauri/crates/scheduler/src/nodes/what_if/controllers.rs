//! Finds the workloads behind pods, and the pod that one of them would create in place of another.

use std::collections::HashMap;
use std::sync::Arc;

use qd_model::kubernetes::{
    Admission, CLAIM, Claim, ClaimSummary, DAEMON_SET, DEPLOYMENT, JOB, NODE, POD, PodShape, PodSummary, REPLICA_SET,
    REPLICATION_CONTROLLER, Refusal, STATEFUL_SET, WorkloadSummary,
};
use qd_model::{Entry, Meta, Model, Snapshot};
use rustc_hash::FxHashMap;

use crate::nodes::incoming_pod::IncomingPod;
use crate::nodes::snapshot::{SPREAD_OWNERS, StoredPod, find};

/// The kinds whose templates say what a replacement would be like.
pub(super) const KINDS: [&str; 6] = [DEPLOYMENT, REPLICA_SET, REPLICATION_CONTROLLER, STATEFUL_SET, DAEMON_SET, JOB];

/// A workload's kind, namespace and name.
pub(super) type WorkloadId<'s> = (&'s str, &'s str, &'s str);

/// True for a DaemonSet's pod or a static pod. Neither can move to another node.
pub(super) fn is_daemon(pod: &Entry) -> bool {
    is_owned_by(pod, DAEMON_SET) || is_owned_by(pod, NODE)
}

pub(super) fn is_owned_by(pod: &Entry, kind: &str) -> bool {
    pod.meta.owner.as_ref().is_some_and(|owner| owner.kind == kind)
}

/// The snapshot's workloads by name.
pub(super) struct Controllers<'s> {
    snapshot: &'s Snapshot,
    by_id: FxHashMap<WorkloadId<'s>, &'s Entry>,
    /// For each Deployment, how many of its ReplicaSets ask for pods.
    active_sets: FxHashMap<WorkloadId<'s>, usize>,
    /// What admission makes of each template, asked once.
    prepared: FxHashMap<*const Entry, Option<Result<PodSummary, Refusal>>>,
}

impl<'s> Controllers<'s> {
    pub fn new(snapshot: &'s Snapshot) -> Self {
        let all = KINDS.iter().filter_map(|kind| snapshot.list(kind).ok()).flatten();
        let by_id = all.map(|entry| ((&*entry.kind, &*entry.meta.namespace, &*entry.meta.name), &**entry)).collect();
        let mut active_sets = FxHashMap::default();
        for set in snapshot.list(REPLICA_SET).into_iter().flatten() {
            if let Some(owner) = set.meta.owner.as_ref().filter(|_| set.workload().is_some_and(|it| it.replicas > 0)) {
                *active_sets.entry((&*owner.kind, &*set.meta.namespace, &*owner.name)).or_default() += 1;
            }
        }
        Self { snapshot, by_id, active_sets, prepared: FxHashMap::default() }
    }

    pub fn get(&self, id: WorkloadId<'s>) -> Option<&'s Entry> {
        self.by_id.get(&id).copied()
    }

    /// The same id, borrowed from the snapshot.
    pub fn id_of(&self, id: WorkloadId) -> Option<WorkloadId<'s>> {
        let mut ids = self.by_id.keys();
        ids.find(|own| **own == id).copied()
    }

    /// The pod's own controller. Files may hold a Deployment without its ReplicaSets, and it then stands in for them.
    pub fn of(&self, pod: &'s Meta) -> Option<&'s Entry> {
        let owner = pod.owner.as_ref()?;
        self.get((&*owner.kind, &*pod.namespace, &*owner.name)).or_else(|| self.get(self.workload_of(pod)?))
    }

    /// The workload that a user would name: the Deployment rather than its ReplicaSet.
    pub fn workload_of(&self, pod: &'s Meta) -> Option<WorkloadId<'s>> {
        let owner = pod.owner.as_ref()?;
        let own = (&*owner.kind, &*pod.namespace, &*owner.name);
        if owner.kind != REPLICA_SET {
            return Some(own);
        }
        Some(match self.get(own) {
            Some(set) => set.meta.owner.as_ref().map_or(own, |above| (&*above.kind, own.1, &*above.name)),
            None => {
                let deployment = owner.name.rsplit_once('-').map(|(name, _)| (DEPLOYMENT, own.1, name));
                deployment.filter(|id| self.by_id.contains_key(id)).unwrap_or(own)
            }
        })
    }

    /// The workload that holds the template of the pod's replacement. A Deployment holds that of its ReplicaSet, unless
    /// it has several at work.
    fn template_of(&self, pod: &'s Meta) -> Option<&'s Entry> {
        let own = self.of(pod).filter(|own| own.workload().is_some_and(|it| it.template.is_some()));
        own.or_else(|| {
            self.get(self.workload_of(pod).filter(|id| self.active_sets.get(id).is_none_or(|sets| *sets < 2))?)
        })
    }

    /// A pod of the workload's template as admission would store it. `None` if the template is not at hand.
    pub fn prepared(&mut self, workload: &Entry, admission: &mut dyn Admission) -> Option<Result<PodSummary, Refusal>> {
        let prepare = || {
            let mut pod = workload.workload()?.template.as_ref()?.pod.clone();
            pod.metadata.name = workload.meta.name.to_string();
            pod.metadata.namespace = workload.meta.namespace.to_string();
            Some(admission.prepare(&pod).map(Model::summary))
        };
        self.prepared.entry(workload).or_insert_with(prepare).clone()
    }

    /// Creates the pod that replaces this one, unless admission refuses it.
    pub fn replace(&mut self, stored: StoredPod<'s>, admission: &mut dyn Admission) -> Result<IncomingPod, Refusal> {
        let prepared = self.template_of(&stored.0.meta).and_then(|it| self.prepared(it, admission)).transpose()?;
        admission.charge(prepared.as_ref().unwrap_or(stored.1))?;
        let mut incoming = self.like(stored);
        // A limit range may give the new pod more than the old one has, and a webhook may have added to the old one.
        for (resource, amount) in prepared.iter().flat_map(|pod| pod.requests.iter()) {
            incoming.pod.requests.set(resource, amount.max(stored.1.requests.get(resource)));
        }
        Ok(incoming)
    }

    /// The pod itself if it is pending, and otherwise a new one like it, as the scheduler would get it.
    pub fn like(&self, (entry, pod): StoredPod<'s>) -> IncomingPod {
        let controller = self.of(&entry.meta).and_then(Entry::workload);
        let spreads = SPREAD_OWNERS.iter().any(|kind| is_owned_by(entry, kind));
        let node = pod.node.clone().filter(|_| controller.is_some_and(|it: &WorkloadSummary| it.names_node));
        let mut incoming = IncomingPod {
            pod: PodSummary { node, ..pod.clone() },
            controller_selector: controller.filter(|_| spreads).and_then(|it| it.selector.clone()),
            new_claims: HashMap::new(),
        };
        if pod.node.is_some() {
            self.renew_ephemeral_claims(&entry.meta, &mut incoming);
        }
        incoming
    }

    /// The claim of an ephemeral volume goes with its pod, so it does not tie the replacement to a node or a zone.
    fn renew_ephemeral_claims(&self, pod: &Meta, incoming: &mut IncomingPod) {
        let shape = Arc::clone(&incoming.pod.shape);
        for (position, name) in shape.claims.iter().enumerate().filter(|(_, name)| name.starts_with(&*pod.name)) {
            let claim = find(self.snapshot, CLAIM, &pod.namespace, name).filter(|claim| is_owned_by(claim, POD));
            let Some(claim) = claim.and_then(Entry::summary::<Claim>) else { continue };
            let renewed: Box<str> = format!("{name}-new").into();
            let unbound = ClaimSummary { volume: None, phase: "".into(), selected_node: None, ..claim.clone() };
            Arc::<PodShape>::make_mut(&mut incoming.pod.shape).claims[position] = renewed.clone();
            incoming.new_claims.insert(renewed, unbound);
        }
    }
}
