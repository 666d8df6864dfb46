//! Storage nodes placed by the node scheduler.

use qd_model::Snapshot;
use qd_scheduler::storage::{StoragePreview, preview};
use serde_json::{Value, json};

use crate::fixtures::*;

fn previewed(driver: &str, entries: Value) -> StoragePreview {
    let hosts = [
        node("a1", "a", "2"),
        node("a2", "a", "2"),
        node("b1", "b", "2").with("metadata.labels.disk", "big"),
        node("full", "c", "50m").with("metadata.labels.disk", "small"),
    ];
    let cluster = object("storage.coreos.com/v1alpha1", "StorageCluster", "store");
    let cluster = cluster.with("spec", json!({"type": driver, "storageNodes": entries}));
    preview(&Snapshot::of(&objects(&hosts)), &objects(&[cluster])[0], &mut qd_scheduler::nodes::AdmitAll)
}

#[test]
fn a_selector_finds_a_host_and_a_named_host_is_checked_for_room() {
    let answer =
        previewed("nfs", json!([{"nodeSelector": {"disk": "big"}}, {"nodeName": "full"}, {"nodeName": "gone"}]));
    assert_eq!(answer.headline, "2 of 3 storage nodes would find no host");
    let mut outcomes: Vec<_> =
        answer.nodes.iter().map(|it| it.host.clone().unwrap_or_else(|| it.reasons.join(" "))).collect();
    outcomes.sort();
    assert_eq!(outcomes, ["There is no node named gone.", "b1", "full: needs 0.1 CPU, 0.05 free"]);
}

#[test]
fn losing_the_larger_zone_costs_gluster_its_majority() {
    let answer = previewed("glusterfs", json!([{"nodeName": "a1"}, {"nodeName": "a2"}, {"nodeName": "b1"}]));
    let losses: Vec<_> = answer.zones.iter().map(|zone| (&*zone.zone, &*zone.left)).collect();
    assert_eq!(losses, [("a", "1 of 3 nodes: no majority"), ("b", "2 of 3 nodes: a majority")]);
}
