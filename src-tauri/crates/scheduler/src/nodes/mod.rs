//! Where kube-scheduler 1.34, with its default profile, would put a pod, and why.

mod changes;
mod claims;
mod cluster;
mod cycle;
mod loads;
mod notes;
mod obstacle;
mod plugins;
mod preview;
mod ranking;
mod remedy;
mod rollout;
mod subject;
mod what_if;
mod workload;

pub use changes::{ChangeError, NodeChange};
pub use loads::NodeLoad;
pub use notes::PlacementNote;
pub use preview::{NodePreview, ReplicaShare, awaits_placement, has_pods, preview};
use qd_model::kubernetes::{
    CLAIM, CRON_JOB, CSI_NODE, DAEMON_SET, DEPLOYMENT, DISRUPTION_BUDGET, JOB, LIMIT_RANGE, NAMESPACE, NODE, POD,
    REPLICA_SET, SERVICE, STATEFUL_SET, STORAGE_CLASS, VOLUME,
};
pub use ranking::{NodeFit, NodeRanking, NodeVerdict};
pub use what_if::{NodeWhatIf, PodFate, PodMove, what_if};

/// The kinds that a preview reads from its snapshot.
pub const READS: &[&str] = &[
    NODE,
    POD,
    NAMESPACE,
    SERVICE,
    DEPLOYMENT,
    STATEFUL_SET,
    DAEMON_SET,
    REPLICA_SET,
    JOB,
    CRON_JOB,
    CLAIM,
    VOLUME,
    STORAGE_CLASS,
    CSI_NODE,
    DISRUPTION_BUDGET,
    LIMIT_RANGE,
];

/// A count as it crosses to the window.
fn count(number: impl TryInto<u32>) -> u32 {
    number.try_into().unwrap_or(u32::MAX)
}

/// `1 pod`, `3 pods`.
pub(crate) fn counted(number: impl TryInto<u32>, noun: &str) -> String {
    match count(number) {
        1 => format!("1 {noun}"),
        number => format!("{number} {noun}s"),
    }
}
