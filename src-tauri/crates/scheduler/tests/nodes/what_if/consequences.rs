//! What Review says of changes to nodes.

use qd_model::kubernetes::{NODE, POD};
use qd_model::{Availability, Entry, Key, Note};
use qd_scheduler::nodes::{AdmitAll, consequences, disturbs_pods};

use super::*;

/// `a` holds the only GPU pod, one of two web pods and a bare pod.
fn cluster() -> Snapshot {
    let gpu = workload("Deployment", "gpu", 1, "1").with("spec.template.spec.nodeSelector", json!({ZONE: "x"}));
    let others = vec![node("a", "x", "4"), node("b", "y", "4"), pod("bare", "0").with("spec.nodeName", "a")];
    let web = running(workload("Deployment", "web", 2, "1"), &["a", "b"]);
    Snapshot::of(&objects(&[others, running(gpu, &["a"]), web].concat()))
}

fn drawn(notes: Vec<Note>) -> Vec<String> {
    let draw = |note: Note| {
        let names: Vec<_> = note.rows.iter().map(|row| row[0].text()).collect();
        format!("{:?}: {} {}", note.level, note.text, names.join(" ")).trim().to_owned()
    };
    notes.into_iter().map(draw).collect()
}

fn of_edit(node: Value, evicted: &[&str]) -> Vec<String> {
    let after = cluster().with(objects(&[node]).iter().map(Entry::without_row));
    let evicted: Vec<_> = evicted.iter().map(|name| Key::named("default", name)).collect();
    drawn(consequences(&cluster(), &after, &evicted, AdmitAll))
}

#[test]
fn a_drain_names_the_pods_with_nowhere_to_go() {
    assert_eq!(
        of_edit(node("a", "x", "4").with("spec.unschedulable", true), &["gpu-0", "web-0", "bare"]),
        [
            "Danger: 1 workload would be left with no ready pod. default/gpu",
            "Warning: 1 pod would have nowhere to go, and stay pending. default/gpu-0",
            "Info: 1 pod would move to another node.",
        ]
    );
}

#[test]
fn a_deleted_node_and_a_no_execute_taint_lose_bare_pods() {
    let deleted = drawn(consequences(&cluster(), &cluster().without(NODE, |it| it.is_named("", "a")), &[], AdmitAll));
    assert_eq!(deleted[1], "Danger: 1 pod would be lost for good. default/bare");
    let tainted = node("a", "x", "4").with("spec.taints", json!([{"key": "broken", "effect": "NoExecute"}]));
    assert_eq!(of_edit(tainted, &[]), deleted);
}

#[test]
fn a_cordon_or_a_label_speaks_only_of_pods_that_it_corners() {
    let cornered = ["Warning: 1 pod would keep running, but have nowhere to go if replaced. default/gpu-0"];
    assert_eq!(of_edit(node("a", "x", "4").with("spec.unschedulable", true), &[]), cornered);
    assert_eq!(of_edit(node("a", "y", "4"), &[]), cornered);
    assert!(of_edit(node("b", "y", "4").with("spec.unschedulable", true), &[]).is_empty());
    assert!(of_edit(node("a", "x", "4").with("metadata.labels.team", "shop"), &[]).is_empty());
}

#[test]
fn an_annotation_disturbs_no_pod() {
    let disturbs = |field| {
        let nodes = objects(&[node("a", "x", "4"), node("a", "x", "4").with(field, "shop")]);
        disturbs_pods(&nodes[0], &nodes[1])
    };
    assert_eq!([disturbs("metadata.annotations.team"), disturbs("metadata.labels.team")], [false, true]);
}

#[test]
fn without_every_pod_nothing_is_claimed() {
    let mut partial = cluster();
    partial.insert(POD.into(), Availability::Loading, std::iter::empty().collect());
    assert_eq!(
        drawn(consequences(&partial, &partial, &[], AdmitAll)),
        ["Unchecked: Whether the pods that this affects have somewhere to go is not known: pods are still loading."]
    );
}
