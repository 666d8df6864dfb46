//! Admission within a preview: defaults, quotas, and the surge of a rollout.

use qd_model::Health;
use serde_json::{Value, json};

use crate::fixtures::*;

fn quota(cpu: &str) -> Value {
    object("v1", "ResourceQuota", "team-a").with("spec.hard", json!({"requests.cpu": cpu}))
}

/// A roomy node with two pods of 1 CPU, under a quota.
fn running(limit: &str) -> Vec<Value> {
    let web = workload("Deployment", "web", 2, "1");
    vec![node("a", "x", "64"), quota(limit), replica(&web, 0, "a"), replica(&web, 1, "a"), web]
}

#[test]
fn a_quota_lets_only_some_replicas_be_created() {
    let answer = admitted_preview_of(&workload("Deployment", "api", 5, "750m"), &running("4"));
    assert_eq!(answer.headline, "2 of 5 replicas fit the quota `team-a`: requests.cpu, 3.5 of 4 used");
    assert_eq!((answer.health, answer.refused, &*drawn(&answer.by_node)), (Health::Warning, 3, "a 0>2"));
}

#[test]
fn a_pending_pod_takes_quota_too() {
    let answer =
        admitted_preview_of(&workload("Deployment", "api", 2_000_000_000, "1"), &[node("a", "x", "2"), quota("1M")]);
    assert_eq!((&*drawn(&answer.by_node), answer.pending, answer.refused), ("a 0>2", 999_998, 1_999_000_000));
}

#[test]
fn a_quota_without_room_to_surge_stalls_a_rollout_or_slows_it() {
    let edited = workload("Deployment", "web", 2, "900m");
    let stalled = admitted_preview_of(&edited, &running("2"));
    let held = "The rollout would stall with 2 old pods left, held by the quota `team-a`: requests.cpu, 2 of 2 used";
    assert_eq!((stalled.health, &*stalled.headline), (Health::Failing, held));

    let slowed =
        admitted_preview_of(&edited.clone().with("spec.strategy.rollingUpdate.maxUnavailable", 1), &running("2"));
    assert_eq!((slowed.health, &*slowed.headline), (Health::Warning, "2 pods would run"));
    assert!(warnings(&slowed)[0].contains("the quota `team-a` allows no extra pod"));

    assert_eq!(admitted_preview_of(&edited, &running("3")).health, Health::Healthy);
    assert_eq!(
        admitted_preview_of(&edited.with("spec.strategy.type", "Recreate"), &running("2")).health,
        Health::Healthy
    );
}

#[test]
fn a_rollout_to_larger_pods_stalls_half_way() {
    let answer = admitted_preview_of(&workload("Deployment", "web", 2, "2"), &running("4"));
    assert!(answer.headline.starts_with("The rollout would stall with 1 old pod left"), "{}", answer.headline);
}

#[test]
fn the_defaults_of_a_limit_range_decide_where_a_pod_fits() {
    let range = object("v1", "LimitRange", "sizes")
        .with("spec.limits", json!([{"type": "Container", "default": {"cpu": "3"}}]));
    let bare = pod("new", "0").with("spec.containers[0].resources", json!({}));
    assert_eq!(
        admitted_preview_of(&bare, &[node("a", "x", "2"), node("b", "x", "4"), range]).headline,
        "Would run on b"
    );
}

#[test]
fn a_quota_is_checked_even_without_nodes() {
    let answer = admitted_preview_of(&workload("StatefulSet", "db", 3, "1"), &[quota("1")]);
    assert_eq!(answer.headline, "1 of 3 replicas fits the quota `team-a`: requests.cpu, 1 of 1 used");
}

#[test]
fn a_stored_pod_is_not_admitted_again() {
    let waiting = pod("old", "1").with("metadata.uid", "1").with("status.phase", "Pending");
    let cluster = [node("a", "x", "2"), quota("0"), waiting.clone()];
    assert_eq!(admitted_preview_of(&waiting, &cluster).headline, "Would run on a");
}
