//! Reasons, remedies, and what the preview owns up to.

use qd_model::kubernetes::{CLAIM, NODE, POD};
use qd_model::{Availability, Entries, Health, Snapshot};
use qd_scheduler::nodes::{AdmitAll, NodePreview, preview};
use serde_json::{Value, json};

use crate::fixtures::*;

fn reasons(preview: &NodePreview) -> Vec<String> {
    preview.first.nodes.iter().map(|node| format!("{}: {}", node.name, node.reasons.join("; "))).collect()
}

fn crowded() -> Vec<Value> {
    let taints = json!([{"key": "dedicated", "value": "gpu", "effect": "NoSchedule"}]);
    vec![
        node("a", "x", "2"),
        node("b", "x", "8").with("spec.taints", taints),
        pod("old", "1600m").with("spec.nodeName", "a"),
    ]
}

#[test]
fn each_refusal_has_its_numbers() {
    let answer = preview_of(&pod("new", "2"), &crowded());
    assert_eq!(answer.headline, "Would stay pending");
    assert_eq!(
        reasons(&answer),
        ["a: needs 2 CPU, 0.4 free", "b: has the taint dedicated=gpu:NoSchedule, which the pod does not tolerate"]
    );
}

#[test]
fn the_smallest_change_comes_first_and_works() {
    let (lower, tolerate) =
        ("To run on a: lower the CPU request from 0.5 to 0.4.", "To run on b: tolerate dedicated=gpu:NoSchedule.");
    assert_eq!(preview_of(&pod("new", "500m"), &crowded()).first.remedies, [lower, tolerate]);
    assert_eq!(preview_of(&pod("new", "6"), &crowded()).first.remedies[0], tolerate);
    assert_eq!(preview_of(&pod("new", "0.4"), &crowded()).headline, "Would run on a");
}

#[test]
fn a_cordon_and_its_taint_are_one_reason() {
    let taint = json!([{"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}]);
    let cordoned = node("a", "x", "2").with("spec", json!({"unschedulable": true, "taints": taint}));
    assert_eq!(preview_of(&pod("new", "1"), &[cordoned]).first.remedies, ["To run on a: uncordon a."]);
}

#[test]
fn a_named_node_is_checked_for_room_but_not_for_scheduling_taints() {
    let on = |node| preview_of(&pod("new", "1").with("spec.nodeName", node), &crowded());
    assert_eq!(on("a").headline, "Would not start on a");
    assert_eq!(on("b").headline, "Would run on b");
    assert!(reasons(&on("c"))[0].contains("there is no node named c"));
}

#[test]
fn a_gate_or_a_missing_claim_holds_the_pod_everywhere() {
    let remedy = |path, value| preview_of(&pod("new", "0").with(path, value), &crowded()).first.remedies.remove(0);
    assert_eq!(
        remedy("spec.schedulingGates", json!([{"name": "quota"}])),
        "To let it run: remove the scheduling gate quota."
    );
    assert_eq!(remedy("spec.volumes", mounting("data")), "To let it run: create the claim data.");
}

#[test]
fn what_cannot_be_read_is_said() {
    let without = |kind: &str| {
        let mut snapshot = Snapshot::of(&objects(&crowded()));
        snapshot.insert(kind.into(), Availability::Forbidden, Entries::default());
        preview(&snapshot, &objects(&[pod("new", "0").with("spec.volumes", mounting("data"))]), &mut AdmitAll).remove(0)
    };
    assert_eq!((&*without(NODE).headline, without(NODE).pending), ("Placement cannot be previewed", 0));
    assert_eq!(warnings(&without(NODE)), ["Where pods would run is not known: you may not list nodes."]);
    assert_eq!(warnings(&without(POD)), ["How full the nodes are is not known: you may not list pods."]);
    assert_eq!(
        warnings(&without(CLAIM)),
        ["Where its volumes can be mounted is not known: you may not list volume claims."]
    );
    assert_eq!((&*without(CLAIM).headline, without(CLAIM).health), ("Would run on a", Health::Neutral));
}

#[test]
fn what_is_not_modelled_is_said() {
    let answer = preview_of(&pod("new", "0").with("spec.schedulerName", "volcano"), &crowded());
    assert!(matches!(warnings(&answer)[..], [other] if other.contains("volcano")));
    assert_eq!(answer.health, Health::Neutral);
    assert!(answer.notes.last().unwrap().text.contains("admission webhooks"));
}

#[test]
fn a_shortened_preview_keeps_both_sorts_of_node_and_the_counts() {
    let nodes: Vec<_> = (0..300).map(|number| node(&format!("n{number}"), "x", ["1", "4"][number % 2])).collect();
    let answer = preview_of(&workload("Deployment", "web", 80, "2"), &nodes).shortened();
    let refused = answer.first.nodes.iter().filter(|node| !node.reasons.is_empty()).count();
    assert_eq!((answer.first.nodes.len(), refused, answer.first.fitting_count), (100, 50, 150));
    assert_eq!((answer.by_node.len(), answer.by_node.iter().map(|it| it.previewed).sum::<u32>()), (50, 80));
}

#[test]
fn a_misshapen_or_blank_field_never_makes_a_pod_fit() {
    let claim = json!([{"name": "data", "persistentVolumeClaim": {"claimName": "missing", "readOnly": "true"}}]);
    let health = |pod| preview_of(&pod, &[node("a", "z", "1")]).health;
    assert_eq!(health(pod("web", "1")), Health::Healthy);
    for (field, value) in [
        ("spec.volumes", claim),
        ("spec.schedulingGates", json!(["wait"])),
        ("spec.containers[0].args", json!(vec![7; 200])),
        ("spec.nodeSelector", json!({"disk": null})),
    ] {
        assert_ne!(health(pod("web", "1").with(field, value)), Health::Healthy, "{field}");
    }
}
