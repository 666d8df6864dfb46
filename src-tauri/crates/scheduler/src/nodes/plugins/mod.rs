//! The default profile: its plugins in upstream's order, with upstream's names and weights.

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
pub(super) use volume_binding::reservations;

use super::framework::{Prepare, Scorer};

pub(super) const SCHEDULER_FILTERS: &[Prepare] = &[
    node_unschedulable::filter,
    taint_toleration::filter,
    node_affinity::filter,
    node_ports::filter,
    node_resources_fit::filter,
    volume_restrictions::filter,
    node_volume_limits::filter,
    volume_binding::filter,
    volume_zone::filter,
    pod_topology_spread::filter,
    inter_pod_affinity::filter_sought,
    inter_pod_affinity::filter_avoided,
    inter_pod_affinity::filter_unwelcome,
];

/// A pod that names its node skips the scheduler, but the kubelet still checks this much.
pub(super) const KUBELET_FILTERS: &[Prepare] = &[
    node_name::filter,
    taint_toleration::filter,
    node_affinity::filter,
    node_ports::filter,
    node_resources_fit::filter,
];

pub(super) const SCORERS: &[Scorer] = &[
    Scorer { name: "TaintToleration", weight: 3, score: taint_toleration::score },
    Scorer { name: "NodeAffinity", weight: 2, score: node_affinity::score },
    Scorer { name: "NodeResourcesFit", weight: 1, score: node_resources_fit::score },
    Scorer { name: "PodTopologySpread", weight: 2, score: pod_topology_spread::score },
    Scorer { name: "InterPodAffinity", weight: 2, score: inter_pod_affinity::score },
    Scorer { name: "NodeResourcesBalancedAllocation", weight: 1, score: balanced_allocation::score },
    Scorer { name: "ImageLocality", weight: 1, score: image_locality::score },
];
