//! Replicas placed one after another, and edits of workloads that already run.

use qd_model::{Entry, Snapshot};
use qd_scheduler::nodes::{AdmitAll, preview};
use serde_json::{Value, json};

use crate::fixtures::*;

fn two_nodes() -> Vec<Value> {
    vec![node("a", "x", "2"), node("b", "y", "2")]
}

/// The two nodes, with one pod of the workload on each.
fn running(workload: &Value) -> Vec<Value> {
    [two_nodes(), vec![workload.clone(), replica(workload, 0, "a"), replica(workload, 1, "b")]].concat()
}

#[test]
fn replicas_spread_until_the_room_runs_out() {
    let answer = preview_of(&workload("Deployment", "web", 6, "900m"), &two_nodes());
    assert_eq!(answer.headline, "2 of 6 pods would stay pending");
    assert_eq!([drawn(&answer.by_node), drawn(&answer.by_zone)], ["a 0>2, b 0>2", "x 0>2, y 0>2"]);
    let stuck = answer.stuck.unwrap();
    assert_eq!((&*stuck.subject, &*stuck.nodes[0].reasons[0]), ("Pod 5 of 6", "needs 0.9 CPU, 0.2 free"));
}

#[test]
fn a_replication_controller_is_placed_as_a_replica_set_is() {
    let set = workload("ReplicaSet", "web", 6, "900m");
    let controller = object("v1", "ReplicationController", "web")
        .with("spec", json!({"replicas": 6, "template": set["spec"]["template"]}));
    for answer in [set, controller].map(|workload| preview_of(&workload, &two_nodes())) {
        assert_eq!((&*answer.headline, &*drawn(&answer.by_node)), ("2 of 6 pods would stay pending", "a 0>2, b 0>2"));
    }
}

#[test]
fn a_rollout_without_room_to_surge_stalls_or_runs_short() {
    let cluster = running(&workload("Deployment", "web", 2, "1500m"));
    let edited = workload("Deployment", "web", 2, "1600m");
    let answer = preview_of(&edited, &cluster);
    assert_eq!(answer.headline, "The rollout would stall with 2 old pods left: 1 new pod would stay pending");
    assert_eq!(drawn(&answer.by_node), "a 1>1, b 1>1");

    let one_down = preview_of(&edited.clone().with("spec.strategy.rollingUpdate.maxUnavailable", "50%"), &cluster);
    assert_eq!((&*one_down.headline, &*drawn(&one_down.by_node)), ("2 pods would run", "a 1>1, b 1>1"));
    assert!(warnings(&one_down)[0].contains("up to 1 pod short"));
    assert!(warnings(&preview_of(&edited.with("spec.strategy.type", "Recreate"), &cluster)).is_empty());
    assert!(warnings(&preview_of(&workload("Deployment", "web", 2, "500m"), &cluster)).is_empty());
}

#[test]
fn scaling_leaves_the_other_pods_where_they_are() {
    let web = workload("Deployment", "web", 2, "100m");
    let cluster = [two_nodes(), vec![web.clone(), replica(&web, 0, "a"), replica(&web, 1, "a")]].concat();
    let scaled = |replicas| preview_of(&web.clone().with("spec.replicas", replicas), &cluster);
    assert_eq!(scaled(2).headline, "2 pods would stay in place");
    assert_eq!([drawn(&scaled(3).by_node), drawn(&scaled(1).by_node)], ["a 2>2, b 0>1", "a 2>1"]);
}

#[test]
fn another_workloads_pods_stay_even_where_the_labels_match() {
    let web = workload("Deployment", "web", 2, "1500m");
    let canary = web.clone().with("metadata.name", "web-canary");
    let cluster = [running(&canary), vec![web]].concat();
    assert_eq!(preview_of(&workload("Deployment", "web", 2, "1"), &cluster).pending, 2);
}

#[test]
fn a_stateful_set_follows_its_volumes_and_takes_each_once() {
    let database =
        workload("StatefulSet", "db", 3, "100m").with("spec.volumeClaimTemplates[0]", claim("data", "local", "1Gi"));
    let on_b = |name| volume(name, "local", "1Gi").with("spec.nodeAffinity.required", only_where(HOST, "b"));
    let storage = vec![class("local", "kubernetes.io/no-provisioner"), on_b("one"), on_b("two")];
    let answer = preview_of(&database, &[two_nodes(), storage].concat());
    assert_eq!((&*drawn(&answer.by_node), answer.pending), ("b 0>2", 1));
    assert_eq!(answer.stuck.unwrap().nodes[0].reasons, ["has no volume of 1 GiB for the claim data-db-2"]);
}

#[test]
fn a_stateful_set_shrinks_from_its_last_pod() {
    let database = workload("StatefulSet", "db", 2, "1");
    assert_eq!(
        drawn(&preview_of(&database.clone().with("spec.replicas", 1), &running(&database)).by_node),
        "a 1>1, b 1>0"
    );
}

#[test]
fn a_daemon_set_covers_cordoned_nodes_skips_tainted_ones_and_waits_on_full_ones() {
    let nodes = [
        node("cordoned", "x", "2").with("spec.unschedulable", true),
        node("tainted", "x", "2").with("spec.taints", json!([{"key": "gpu", "effect": "NoSchedule"}])),
        node("small", "x", "100m"),
    ];
    let answer = preview_of(&workload("DaemonSet", "agent", 0, "1"), &nodes);
    assert_eq!((&*answer.headline, &*drawn(&answer.by_node)), ("1 of 2 pods would stay pending", "cordoned 0>1"));
}

#[test]
fn a_cron_job_places_as_many_pods_as_run_at_once() {
    let job = json!({"parallelism": 9, "completions": 3, "template": pod("", "2")});
    let answer = preview_of(&object("batch/v1", "CronJob", "report").with("spec.jobTemplate.spec", job), &two_nodes());
    assert_eq!((answer.replicas, answer.pending), (3, 1));
}

#[test]
fn documents_applied_together_share_the_room_and_their_claims() {
    let together = [
        pod("first", "2").with("spec.volumes", mounting("data")),
        claim("data", "", "1Gi"),
        volume("disk", "", "1Gi").with("spec.nodeAffinity.required", only_where(ZONE, "y")),
        workload("Deployment", "second", 2, "2"),
    ];
    let claim_and_volume = objects(&together[1..3]);
    let snapshot = Snapshot::of(&objects(&two_nodes())).with(claim_and_volume.iter().map(Entry::without_row));
    let answers = preview(&snapshot, &objects(&together), &mut AdmitAll);
    assert_eq!([&answers[0].headline, &answers[1].headline], ["Would run on b", "1 of 2 pods would stay pending"]);
}
