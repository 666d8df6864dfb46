//! Runs the filter plugins on one node.

use std::sync::Arc;

use super::cluster::Cluster;
use super::framework::{Cycle, Filter, Stage, State};
use super::incoming_pod::IncomingPod;
use super::node::Node;
use super::plugins::{self, KUBELET_FILTERS, SCHEDULER_FILTERS};
use super::reason::Reason;
use super::resident::{Identity, Resident};

pub(super) const ALL_STAGES: &[Stage] = &[Stage::Node, Stage::Room, Stage::Topology];

/// The result of filtering one node.
#[derive(Default)]
pub(super) struct Verdict<'a> {
    /// The reasons from all filters, in plugin order. Empty if the node passed.
    pub reasons: Vec<Reason<'a>>,
    /// How many of the reasons come from the first filter that failed. kube-scheduler reports only those.
    pub reported: usize,
    /// True if the pod would pass but for the room that is held for pending pods of at least its priority.
    pub is_reserved: bool,
}

impl Verdict<'_> {
    /// Whether kube-scheduler would try evicting pods from this node. It judges by the first filter that failed.
    pub fn is_resolvable(&self, node: &Node) -> bool {
        self.reasons[..self.reported].iter().all(|reason| match *reason {
            Reason::Insufficient { resource, needed, .. } => needed <= node.summary.allocatable.get(resource),
            Reason::HostPortInUse(_)
            | Reason::TooManyPods(_)
            | Reason::DiskInUse(_)
            | Reason::ClaimInUse(_)
            | Reason::TooManyVolumes { .. }
            | Reason::MaxSkewExceeded { .. }
            | Reason::PodAntiAffinity { .. }
            | Reason::ExistingPodAntiAffinity { .. } => true,
            _ => false,
        })
    }
}

/// Starts to schedule a pod. Also returns a reason that rules out every node, such as a gate or a missing claim.
pub(super) fn begin<'a>(cluster: &'a Cluster<'a>, incoming: &'a IncomingPod) -> (Cycle<'a>, Option<Reason<'a>>) {
    let shape = &*incoming.pod.shape;
    let (claims, claim_reason) = match cluster.storage.claims_of(incoming) {
        Ok(claims) => (claims, None),
        Err(reason) => (Vec::new(), Some(reason)),
    };
    let reason = match incoming.pod.node.as_deref() {
        Some(name) => cluster.node_named(name).is_none().then_some(Reason::UnknownNode(name)),
        None => {
            let gate = shape.gates.first().map(|gate| Reason::SchedulingGate(gate));
            let conflict = plugins::named_nodes(shape).filter(Vec::is_empty).map(|_| Reason::NodeAffinityConflict);
            gate.or(conflict).or(claim_reason)
        }
    };
    let other_requests = incoming.pod.requests.iter().filter(|(name, _)| !matches!(*name, "cpu" | "memory")).collect();
    (Cycle { cluster, incoming, shape, claims, other_requests }, reason)
}

/// Runs the filters of these stages. The pod must pass both with and without the pods that are nominated for the node,
/// since those may never come. `state` is as before when it returns.
pub(super) fn verdict<'a>(cycle: &Cycle<'a>, state: &mut State, node: &Node, stages: &[Stage]) -> Verdict<'a> {
    let alone = run(cycle, state, node, stages);
    if node.nominees.is_empty() || cycle.incoming.pod.node.is_some() {
        return alone;
    }
    let groups = &cycle.cluster.groups;
    let mut ahead: Vec<_> = node.nominees.iter().copied().filter(|it| groups[*it].priority >= state.priority).collect();
    if let Some(itself) = ahead.iter().position(|it| Arc::ptr_eq(&groups[*it].pod.shape, &cycle.incoming.pod.shape)) {
        ahead.swap_remove(itself);
    }
    let mut crowded = node.clone();
    for &group in &ahead {
        crowded.add(Resident { identity: Identity::Unnamed, group, started: u32::MAX }, &groups[group].pod);
        state.tallies.count(group, node.index, 1);
    }
    let together = run(cycle, state, &crowded, stages);
    ahead.into_iter().for_each(|group| state.tallies.count(group, node.index, -1));
    if together.reasons.is_empty() { alone } else { Verdict { is_reserved: alone.reasons.is_empty(), ..together } }
}

/// Whether the node passes the filters of these stages.
pub(super) fn passes(cycle: &Cycle, state: &mut State, node: &Node, stages: &[Stage]) -> bool {
    if !node.nominees.is_empty() {
        return verdict(cycle, state, node, stages).reasons.is_empty();
    }
    let mut reasons = Vec::new();
    filters(cycle, stages).all(|filter| {
        filter(cycle, state, node, &mut reasons);
        reasons.is_empty()
    })
}

fn filters(cycle: &Cycle, stages: &[Stage]) -> impl Iterator<Item = Filter> + use<> {
    let all = if cycle.incoming.pod.node.is_some() { KUBELET_FILTERS } else { SCHEDULER_FILTERS };
    let wanted = stages.iter().fold(0_u8, |wanted, stage| wanted | (1 << *stage as u8));
    all.iter().filter(move |(stage, _)| wanted & (1 << *stage as u8) != 0).map(|(_, filter)| *filter)
}

fn run<'a>(cycle: &Cycle<'a>, state: &State, node: &Node, stages: &[Stage]) -> Verdict<'a> {
    let mut verdict = Verdict::default();
    for filter in filters(cycle, stages) {
        filter(cycle, state, node, &mut verdict.reasons);
        if verdict.reported == 0 {
            verdict.reported = verdict.reasons.len();
        }
    }
    verdict
}
