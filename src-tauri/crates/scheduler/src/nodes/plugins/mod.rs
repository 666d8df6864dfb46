//! The plugins of kube-scheduler's default profile, with its order, names and weights.

mod balanced_allocation;
mod image_locality;
mod inter_pod_affinity;
mod node_affinity;
mod node_name;
mod node_ports;
mod node_resources_fit;
mod node_unschedulable;
mod node_volume_limits;
mod pod_topology_spread;
mod taint_toleration;
mod volume_binding;
mod volume_restrictions;
mod volume_zone;

pub(super) use node_affinity::{accepts as affinity_accepts, named_nodes};
pub(super) use node_resources_fit::Room;
pub(super) use volume_binding::reservations;

use super::framework::Score::{Absolute, Relative};
use super::framework::{Cycle, Filter, ScorePlugin, Stage, State};
use super::tally::Tallies;

/// Does each plugin's cluster-wide work for a pod.
pub(super) fn prepare(cycle: &Cycle) -> State {
    prepare_with(
        cycle,
        &[taint_toleration::prepare, node_affinity::prepare, pod_topology_spread::prepare, image_locality::prepare],
    )
}

/// As [`prepare`], for running the filters only. It leaves out the work over all nodes that scores need.
pub(super) fn prepare_filters(cycle: &Cycle) -> State {
    let must_spread = cycle.shape.spreads.iter().any(|spread| spread.required);
    prepare_with(cycle, if must_spread { &[pod_topology_spread::prepare] } else { &[] })
}

fn prepare_with(cycle: &Cycle, more: &[fn(&Cycle, &mut State)]) -> State {
    let priority = cycle.cluster.priority_of(cycle.shape);
    let mut state = State {
        tallies: Tallies::new(cycle.cluster),
        priority: priority.value,
        may_preempt: !priority.never_preempts && cycle.incoming.pod.node.is_none(),
        ..State::default()
    };
    let steps = [
        node_unschedulable::prepare,
        node_ports::prepare,
        volume_restrictions::prepare,
        node_volume_limits::prepare,
        inter_pod_affinity::prepare,
    ];
    steps.iter().chain(more).for_each(|step| step(cycle, &mut state));
    state.tallies.count_all(cycle.cluster);
    state
}

/// Whether the filters of [`Stage::Room`] ask of a node only what a [`Room`] holds.
pub(super) fn needs_only_room(cycle: &Cycle, state: &State) -> bool {
    cycle.other_requests.is_empty()
        && state.ports.is_empty()
        && state.disks.is_empty()
        && state.attach_limits.is_empty()
}

/// The filters for a pod that has no node yet. One of [`Stage::Room`] needs its line in [`needs_only_room`].
pub(super) const SCHEDULER_FILTERS: &[(Stage, Filter)] = &[
    (Stage::Node, node_unschedulable::filter),
    (Stage::Node, taint_toleration::filter),
    (Stage::Node, node_affinity::filter),
    (Stage::Room, node_ports::filter),
    (Stage::Room, node_resources_fit::filter),
    (Stage::Room, volume_restrictions::filter_disks),
    (Stage::Topology, volume_restrictions::filter_claims),
    (Stage::Room, node_volume_limits::filter),
    (Stage::Node, volume_binding::filter),
    (Stage::Node, volume_zone::filter),
    (Stage::Topology, pod_topology_spread::filter),
    (Stage::Topology, inter_pod_affinity::filter_affinity),
    (Stage::Topology, inter_pod_affinity::filter_anti_affinity),
    (Stage::Topology, inter_pod_affinity::filter_existing_anti_affinity),
];

/// The filters for a pod that sets `nodeName`. It bypasses the scheduler, but the kubelet still checks these.
pub(super) const KUBELET_FILTERS: &[(Stage, Filter)] = &[
    (Stage::Node, node_name::filter),
    (Stage::Node, taint_toleration::filter),
    (Stage::Node, node_affinity::filter),
    (Stage::Room, node_ports::filter),
    (Stage::Room, node_resources_fit::filter),
];

pub(super) const SCORE_PLUGINS: &[ScorePlugin] = &[
    ScorePlugin { name: "TaintToleration", weight: 3, score: Relative(taint_toleration::score) },
    ScorePlugin { name: "NodeAffinity", weight: 2, score: Relative(node_affinity::score) },
    ScorePlugin { name: "NodeResourcesFit", weight: 1, score: Absolute(node_resources_fit::score) },
    ScorePlugin { name: "PodTopologySpread", weight: 2, score: Relative(pod_topology_spread::score) },
    ScorePlugin { name: "InterPodAffinity", weight: 2, score: Relative(inter_pod_affinity::score) },
    ScorePlugin { name: "NodeResourcesBalancedAllocation", weight: 1, score: Absolute(balanced_allocation::score) },
    ScorePlugin { name: "ImageLocality", weight: 1, score: Absolute(image_locality::score) },
];
