//! What a preview reads from its snapshot.

use qd_model::kubernetes::{
    CLAIM, CRON_JOB, CSI_NODE, DAEMON_SET, DEPLOYMENT, DISRUPTION_BUDGET, JOB, LIMIT_RANGE, NAMESPACE, NODE, POD,
    PodSummary, REPLICA_SET, SERVICE, STATEFUL_SET, STORAGE_CLASS, VOLUME,
};
use qd_model::{Availability, Entry, Snapshot};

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

/// A pod in the snapshot.
pub(super) type StoredPod<'s> = (&'s Entry, &'s PodSummary);

/// True if the snapshot has no usable list of this kind: it is forbidden, failed or still loading.
pub(super) fn is_unreadable(snapshot: &Snapshot, kind: &str) -> bool {
    matches!(snapshot.availability(kind), Availability::Forbidden | Availability::Failed | Availability::Loading)
}
