//! The storage class through which claims choose an NFS cluster.

use qd_model::kubernetes::{Claim, ClaimSummary, STORAGE_CLASS, StorageClass};
use qd_model::storage::{CLUSTER_LABEL, PROVISIONER};
use qd_model::{Entry, Object, Seen, Snapshot};
use serde_json::json;

/// Classes have no namespace, so the name includes the cluster's. Neither part can hold a dot.
pub(super) fn class_name(namespace: &str, cluster: &str) -> String {
    format!("{namespace}.{cluster}")
}

pub(super) fn class(namespace: &str, cluster: &str) -> Object {
    let class = json!({
        "apiVersion": "storage.k8s.io/v1",
        "kind": "StorageClass",
        "metadata": {"name": class_name(namespace, cluster), "labels": {CLUSTER_LABEL: cluster}},
        "provisioner": PROVISIONER,
        "reclaimPolicy": "Retain",
    });
    Object::named(STORAGE_CLASS.into(), class)
}

pub(super) fn is_ours(class: &Entry) -> bool {
    class.summary::<StorageClass>().is_some_and(|class| class.provisioner.as_deref() == Some(PROVISIONER))
}

/// The name of the class that a claim gets, if that is a storage cluster's. `None` asks for the default class.
pub(super) fn own_class<'a>(stated: Option<&str>, snapshot: &'a Snapshot) -> Option<&'a str> {
    let class = match stated {
        Some(name) => snapshot.look_up(STORAGE_CLASS, "", name).ok()??,
        None => {
            let defaults = snapshot.summaries::<StorageClass>().ok()?.filter(|(_, class)| class.is_default);
            defaults.max_by_key(|(entry, _)| entry.meta.created)?.0
        }
    };
    is_ours(class).then_some(&*class.meta.name)
}

/// The claims of a class that a cluster has seen, and found no volume for.
pub(super) fn waiting_claims<'a>(class: &str, snapshot: &'a Snapshot) -> Seen<Vec<(&'a Entry, &'a ClaimSummary)>> {
    let waits = |claim: &ClaimSummary| {
        claim.class.as_deref() == Some(class) && claim.volume.is_none() && &*claim.phase == "Pending"
    };
    snapshot.seen_summaries::<Claim>().filter(|(entry, claim)| !entry.meta.deleting && waits(claim)).collect()
}
