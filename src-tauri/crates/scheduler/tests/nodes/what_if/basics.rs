//! Supposed changes to a cluster of two nodes.

use qd_scheduler::nodes::{NodeWhatIf, WhatIfError};
use serde_json::{Value, json};

use crate::fixtures::*;

/// `a` holds two web pods and a daemon; `b` has room for one web pod.
fn cluster() -> Vec<Value> {
    let web = workload("Deployment", "web", 2, "1").with("spec.template.spec.nodeSelector", json!({ZONE: "x"}));
    let agent = workload("DaemonSet", "agent", 0, "500m");
    vec![
        node("a", "x", "3"),
        node("b", "x", "1"),
        replica(&web, 0, "a"),
        replica(&web, 1, "a"),
        replica(&agent, 0, "a"),
        web,
    ]
}

fn suppose(changes: Value, more: &[Value]) -> Result<NodeWhatIf, WhatIfError> {
    super::try_to_suppose(changes, &[&cluster(), more].concat())
}

fn moves(changes: Value, more: &[Value]) -> Vec<String> {
    super::fates(&suppose(changes, more).unwrap())
}

#[test]
fn a_cordon_moves_nothing_and_a_drain_moves_all_but_daemons() {
    assert_eq!(suppose(json!([{"type": "cordon", "node": "a"}]), &[]).unwrap().headline, "No pod would move");
    let bare = pod("bare", "0").with("spec.nodeName", "a");
    assert_eq!(
        moves(json!([{"type": "drain", "node": "a"}]), &[bare]),
        ["web-1 Pending", "bare Lost", "web-0 Moves b"]
    );
}

#[test]
fn a_pod_whose_template_names_its_node_never_moves() {
    let filer = workload("Deployment", "filer", 1, "0").with("spec.template.spec.nodeName", "b");
    let pinned = [replica(&filer, 0, "b"), filer];
    assert_eq!(moves(json!([{"type": "drain", "node": "b"}]), &pinned), ["filer-0 Returns b"]);
    assert_eq!(moves(json!([{"type": "remove", "node": "b"}]), &pinned), ["filer-0 Pending"]);
}

#[test]
fn the_move_of_a_pod_that_claims_devices_is_unchecked() {
    let trainer = workload("Deployment", "trainer", 1, "0");
    let claiming = replica(&trainer, 0, "b").with("spec.resourceClaims", json!([{"name": "gpu"}]));
    let says_so = |pod: Value| {
        let notes = suppose(json!([{"type": "drain", "node": "b"}]), &[pod, trainer.clone()]).unwrap().notes;
        notes.iter().any(|note| note.level == qd_model::NoteLevel::Unchecked && note.text.contains("resource claims"))
    };
    assert_eq!([claiming, replica(&trainer, 0, "b")].map(says_so), [true, false]);
}

#[test]
fn a_drain_names_the_budget_that_would_hold_it() {
    let budget = object("policy/v1", "PodDisruptionBudget", "web")
        .with("spec.selector.matchLabels.app", "web")
        .with("status.disruptionsAllowed", 1);
    let answer = suppose(json!([{"type": "drain", "node": "a"}]), &[budget]).unwrap();
    assert!(answer.notes[0].text.contains("default/web allows 1 eviction now and the drain needs 2"));
}

#[test]
fn an_added_node_brings_its_daemons_and_takes_pending_pods() {
    let add = json!([{"type": "add", "node": "c", "like": "a"}]);
    assert_eq!(moves(add.clone(), &[pod("fits", "2500m")]), ["fits Starts c"]);
    assert!(moves(add, &[pod("too-big", "2600m")]).is_empty());
}

#[test]
fn a_removed_node_takes_its_daemons_with_it() {
    let answer = suppose(json!([{"type": "remove", "node": "a"}]), &[]).unwrap();
    assert_eq!(answer.headline, "1 pod would not fit, 1 pod would move, 1 pod would stop");
    let loads: Vec<_> = answer.nodes.iter().map(|node| (&*node.state, node.cpu.now, node.cpu.previewed)).collect();
    assert_eq!(loads, [("Removed", 83, 0), ("Open", 0, 100)]);
}

#[test]
fn a_smaller_node_sheds_only_what_it_must() {
    assert_eq!(
        moves(json!([{"type": "capacity", "node": "a", "resource": "cpu", "amount": "2"}]), &[]),
        ["web-0 Moves b"]
    );
}

#[test]
fn only_no_execute_evicts() {
    let taint = |effect| json!([{"type": "taint", "node": "a", "taint": {"key": "k", "value": "", "effect": effect}}]);
    assert_eq!(moves(taint("NoExecute"), &[]), ["web-1 Pending", "web-0 Moves b", "agent-0 Stops"]);
    assert_eq!(moves(taint("NoSchedule"), &[]), ["agent-0 Stranded", "web-0 Stranded", "web-1 Stranded"]);
    assert_eq!(moves(json!([{"type": "label", "node": "a", "key": ZONE}]), &[]), ["web-0 Stranded", "web-1 Stranded"]);
}

#[test]
fn scaling_combines_with_node_changes() {
    let scale =
        |replicas| json!({"type": "scale", "kind": "Deployment.apps", "key": "default/web", "replicas": replicas});
    assert_eq!(moves(json!([scale(5)]), &[]), ["web (2 new pods) Pending", "web (1 new pod) Starts b"]);
    assert_eq!(moves(json!([scale(1), {"type": "drain", "node": "a"}]), &[]), ["web-0 Moves b", "web-1 Stops"]);
}

#[test]
fn a_change_that_makes_no_sense_is_refused() {
    let refusal = |change| suppose(json!([change]), &[]).unwrap_err().to_string();
    assert_eq!(refusal(json!({"type": "drain", "node": "z"})), "There is no node named `z`");
    assert!(refusal(json!({"type": "add", "node": "b", "like": "a"})).contains("no other node has"));
    assert!(
        refusal(json!({"type": "capacity", "node": "a", "resource": "memory", "amount": "4GB"}))
            .contains("not a quantity")
    );
}
