//! What a preview reads from its snapshot.

use qd_model::kubernetes::{
    CLAIM, CRON_JOB, CSI_NODE, DAEMON_SET, DEPLOYMENT, DISRUPTION_BUDGET, JOB, NAMESPACE, NODE, POD, PRIORITY_CLASS,
    PodSummary, REPLICA_SET, REPLICATION_CONTROLLER, SERVICE, STATEFUL_SET, STORAGE_CLASS, VOLUME,
};
use qd_model::{Entry, Incomplete, Model, Snapshot};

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
    REPLICATION_CONTROLLER,
    JOB,
    CRON_JOB,
    CLAIM,
    VOLUME,
    STORAGE_CLASS,
    CSI_NODE,
    DISRUPTION_BUDGET,
    PRIORITY_CLASS,
];

/// The controllers among whose pods the scheduler spreads by default.
pub(super) const SPREAD_OWNERS: [&str; 3] = [REPLICA_SET, REPLICATION_CONTROLLER, STATEFUL_SET];

/// A pod in the snapshot.
pub(super) type StoredPod<'s> = (&'s Entry, &'s PodSummary);

/// Why there is no list of nodes, not even an outdated one. There is then no placement to preview.
pub(super) fn missing_nodes(snapshot: &Snapshot) -> Option<Incomplete> {
    snapshot.seen(NODE).last_whole().err()
}

/// Why the claims of a namespace cannot be followed to their volumes.
pub(super) fn missing_storage(snapshot: &Snapshot, namespace: &str) -> Option<Incomplete> {
    snapshot.list_covering(CLAIM, namespace).and(snapshot.list(VOLUME)).and(snapshot.list(STORAGE_CLASS)).err()
}

/// Every object of a kind, or none unless its list is or was whole. `notes` says where a gap bears on a preview.
pub(super) fn known<M: Model>(snapshot: &Snapshot) -> impl Iterator<Item = (&Entry, &M::Summary)> {
    snapshot.seen_summaries::<M>().last_whole().into_iter().flatten()
}

/// The object with this name, if it is known to exist.
pub(super) fn find<'s>(snapshot: &'s Snapshot, kind: &str, namespace: &str, name: &str) -> Option<&'s Entry> {
    snapshot.look_up(kind, namespace, name).ok().flatten()
}
