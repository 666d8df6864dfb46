//! Where kube-scheduler 1.34, with its default profile, would put a pod, and why.
//!
//! [`preview()`] and [`what_if()`] are the entry points. Both build a `Cluster` from a snapshot. A `Placer` puts pods on
//! it by running the `plugins`, with `preemption` where there is no room, and `victims` follows the evicted pods. A
//! `Decision` runs the same plugins on every node, and `ranking`, `remedy` and `notes` explain it to the user.

mod admission;
mod claims;
mod cluster;
mod decision;
mod disruptions;
mod domains;
mod eviction_notes;
mod filtering;
mod framework;
mod headline;
mod incoming_pod;

mod manifest;
mod node;
mod notes;
mod outcome;
mod placer;
mod plugins;
mod preemption;
mod preview;
mod ranking;
mod reason;
mod remedy;
mod resident;
mod rollout;
mod shortlist;
mod snapshot;
mod tally;
mod trial;
mod victims;
mod what_if;
mod workload;

pub use admission::AdmitAll;

pub(crate) use headline::earned;

pub use preview::{NodePreview, ReplicaShare, awaits_placement, has_pods, preview};
pub use ranking::{NodeFit, NodeRanking, NodeVerdict};
pub use snapshot::READS;
pub use victims::{Preemption, Victim, VictimFate, ViolatedBudget};

pub use what_if::{
    ChangeError, ContainerRequests, NodeChange, NodeWhatIf, PodFate, PodMove, WhatIfAnswer, WhatIfError, consequences,
    disturbs_pods, what_if,
};

/// Converts a count to the `u32` that the UI receives. One that is out of range becomes `u32::MAX`.
fn to_u32(number: impl TryInto<u32>) -> u32 {
    number.try_into().unwrap_or(u32::MAX)
}
