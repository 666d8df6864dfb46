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
pub(super) use volume_binding::reservations;

use super::framework::{PreFilter, ScorePlugin};

/// The filters for a pod that has no node yet.
pub(super) const SCHEDULER_FILTERS: &[PreFilter] = &[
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
    inter_pod_affinity::filter_affinity,
    inter_pod_affinity::filter_anti_affinity,
    inter_pod_affinity::filter_existing_anti_affinity,
];

/// The filters for a pod that sets `nodeName`. It bypasses the scheduler, but the kubelet still checks these.
pub(super) const KUBELET_FILTERS: &[PreFilter] = &[
    node_name::filter,
    taint_toleration::filter,
    node_affinity::filter,
    node_ports::filter,
    node_resources_fit::filter,
];

pub(super) const SCORE_PLUGINS: &[ScorePlugin] = &[
    ScorePlugin { name: "TaintToleration", weight: 3, score: taint_toleration::score },
    ScorePlugin { name: "NodeAffinity", weight: 2, score: node_affinity::score },
    ScorePlugin { name: "NodeResourcesFit", weight: 1, score: node_resources_fit::score },
    ScorePlugin { name: "PodTopologySpread", weight: 2, score: pod_topology_spread::score },
    ScorePlugin { name: "InterPodAffinity", weight: 2, score: inter_pod_affinity::score },
    ScorePlugin { name: "NodeResourcesBalancedAllocation", weight: 1, score: balanced_allocation::score },
    ScorePlugin { name: "ImageLocality", weight: 1, score: image_locality::score },
];
