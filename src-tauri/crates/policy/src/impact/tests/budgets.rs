//! Budgets that would block drains.

use super::*;

fn budget(name: &str, limit: &str) -> String {
    object("PodDisruptionBudget", name, "", &format!("spec: {{selector: {{matchLabels: {{app: web}}}}, {limit}}}"))
}

#[test]
fn a_budget_blocks_when_it_needs_every_pod_with_percentages_rounded_up() {
    for (limit, blocks) in [
        ("minAvailable: 2", false),
        ("minAvailable: 3", true),
        ("minAvailable: 66%", false),
        ("minAvailable: 67%", true),
        ("maxUnavailable: 0", true),
        ("maxUnavailable: 0%", true),
        ("maxUnavailable: 1%", false),
        ("", true),
    ] {
        assert_eq!(said(&running("web", 3, ""), &budget("keep", limit), "").len(), usize::from(blocks), "{limit}");
    }
    assert_eq!(said("", &budget("keep", "maxUnavailable: 0"), ""), NOTHING);
}

#[test]
fn scaling_down_to_the_budget_blocks_and_is_said_once() {
    let web = |replicas| workload("Deployment", "web", &format!("replicas: {replicas}"), "");
    let keep = budget("keep", "minAvailable: 2");
    assert_eq!(
        said(&(running("web", 3, "") + &keep), &web(2), ""),
        [
            "Warning: The budget `keep` would block every drain of its pods' nodes: it has `minAvailable: 2` and covers 2 pods. [PodDisruptionBudget|keep]"
        ]
    );
    assert_eq!(said(&(running("web", 2, "") + &keep), &web(1), ""), NOTHING);
    assert_eq!(said(&(running("web", 3, "") + &keep), &web(0), ""), NOTHING);
}

#[test]
fn an_autoscalers_minimum_counts_and_a_daemon_set_is_not_drained() {
    let scaler = "spec: {minReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}";
    let stored = workload("Deployment", "web", "", "") + &object("HorizontalPodAutoscaler", "web", "", scaler);
    assert_eq!(said_in_folder(&stored, &budget("keep", "minAvailable: 1"), ""), NOTHING);
    assert_eq!(said(&workload("DaemonSet", "web", "", ""), &budget("keep", "minAvailable: 1"), ""), NOTHING);
}

#[test]
fn pods_without_replicas_cannot_be_counted_in_shares() {
    let bare = object("Pod", "a", "labels: {app: web}", "") + &object("Pod", "b", "labels: {app: web}", "");
    assert_eq!(said(&bare, &budget("keep", "minAvailable: 1"), ""), NOTHING);
    assert!(
        said(&bare, &budget("keep", "maxUnavailable: 1"), "")[0]
            .contains("works only for pods whose controller has replicas")
    );
}

#[test]
fn two_budgets_on_one_pod_block() {
    let [one, two] = ["one", "two"].map(|name| budget(name, "maxUnavailable: 1"));
    let notes = said(&(running("web", 3, "") + &one), &two, "");
    assert!(
        matches!(&notes[..], [note] if note.contains("`two` and `one`") && note.ends_with("[PodDisruptionBudget|one] [Deployment|web]"))
    );
    assert_eq!(said(&(one.clone() + &two), &workload("Deployment", "web", "replicas: 3", ""), "").len(), 1);
    assert_eq!(said(&(running("web", 3, "") + &one), &two, &one), NOTHING);
}

#[test]
fn no_budget_is_said_to_block_while_an_autoscaler_may_be_out_of_sight() {
    let stored = workload("Deployment", "web", "", "");
    let changes = transition(&stored, &budget("keep", "minAvailable: 1"), "").changes;
    let snapshot = qd_model::Snapshot::of(&objects(&stored));
    let notes = |snapshot| notes_of(&Transition::new(snapshot, changes.clone(), false));
    let unread = snapshot.marked(qd_model::kubernetes::AUTOSCALER, qd_model::Availability::Loading);
    assert!(matches!(&notes(&snapshot)[..], [note] if note.starts_with("Warning")));
    assert!(matches!(&notes(&unread)[..], [note] if note.starts_with("Unchecked") && note.ends_with("still loading.")));
}
