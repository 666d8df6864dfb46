//! Drains of several nodes, lost zones and changed requests.

use qd_model::kubernetes::{DISRUPTION_BUDGET, NODE, POD};
use qd_model::{Availability, Health, NoteLevel};
use qd_scheduler::nodes::AdmitAll;

use super::*;

/// A node of four CPUs in each of three zones, and these objects.
fn three_zones(more: impl IntoIterator<Item = Vec<Value>>) -> Vec<Value> {
    [node("a", "x", "4"), node("b", "y", "4"), node("c", "z", "4")]
        .into_iter()
        .chain(more.into_iter().flatten())
        .collect()
}

fn lose(zone: &str) -> Value {
    json!([{"type": "loseZone", "zone": zone}])
}

#[test]
fn a_budget_lets_a_drain_go_on_as_replacements_start() {
    let web = running(workload("Deployment", "web", 3, "1"), &["a", "b", "c"]);
    let answer = suppose(drain(&["a", "b"]), &three_zones([web, vec![budget("web", "maxUnavailable", 1)]]));
    assert_eq!(fates(&answer), ["web-0 Moves c", "web-1 Moves c"]);
    assert_eq!((answer.health, harms(&answer).len()), (Health::Healthy, 0));
    assert!(answer.notes[0].text.contains("allows 1 eviction now and the drain needs 2, so the drain would wait"));
}

#[test]
fn a_budget_counts_across_the_drained_nodes_and_holds_once_a_replacement_is_pending() {
    let web = running(kept_apart(workload("Deployment", "web", 3, "1"), HOST), &["a", "b", "c"]);
    let answer = suppose(drain(&["a", "b"]), &three_zones([web, vec![budget("web", "minAvailable", "50%")]]));
    assert_eq!(fates(&answer), ["web-0 Pending", "web-1 Held"]);
    assert_eq!(harms(&answer), ["web 3>2>2 Fewer ready pods"]);
    assert!(answer.notes[0].text.ends_with("so the drain would not finish."));
}

#[test]
fn one_more_replica_frees_a_drain_that_a_budget_holds() {
    let cluster =
        three_zones([running(workload("Deployment", "web", 1, "1"), &["a"]), vec![budget("web", "minAvailable", 1)]]);
    assert_eq!(fates(&suppose(drain(&["a"]), &cluster)), ["web-0 Held"]);
    let scale = json!({"type": "scale", "kind": "Deployment.apps", "key": "default/web", "replicas": 2});
    let answer = suppose(json!([drain(&["a"])[0], scale]), &cluster);
    assert_eq!(fates(&answer), ["web-0 Moves c", "web (1 new pod) Starts b"]);
    assert_eq!(answer.health, Health::Healthy);
}

#[test]
fn a_pod_with_two_budgets_is_never_evicted() {
    let both = vec![budget("web", "minAvailable", 0), budget("web", "minAvailable", 0).with("metadata.name", "other")];
    let answer = suppose(drain(&["a"]), &three_zones([running(workload("Deployment", "web", 1, "1"), &["a"]), both]));
    assert_eq!(answer.moves[0].reason, "The server evicts no pod that has more than one budget: web, other.");
}

#[test]
fn an_unready_pod_is_evicted_only_if_its_budget_is_met_or_always_allows() {
    let with = |budget| {
        let mut web = running(workload("Deployment", "web", 2, "1"), &["a", "b"]);
        web[0] = web[0].clone().with("metadata.uid", "stored-and-not-ready");
        fates(&suppose(drain(&["a"]), &three_zones([web, vec![budget]])))
    };
    assert_eq!(with(budget("web", "minAvailable", 1)), ["web-0 Moves c"]);
    assert_eq!(with(budget("web", "minAvailable", 2)), ["web-0 Held"]);
    let lenient = budget("web", "minAvailable", 2).with("spec.unhealthyPodEvictionPolicy", "AlwaysAllow");
    assert_eq!(with(lenient), ["web-0 Moves c"]);
}

#[test]
fn a_replacement_must_pass_admission() {
    let web = running(workload("Deployment", "web", 2, "1"), &["a", "b"]);
    let answer = suppose(drain(&["a"]), &three_zones([web.clone(), vec![quota(json!({"pods": "1"}))]]));
    assert_eq!(fates(&answer), ["web-0 Refused"]);
    let strict = json!({"pod-security.kubernetes.io/enforce": "restricted"});
    let namespace = object("v1", "Namespace", "default").with("metadata.labels", strict);
    assert_eq!(fates(&suppose(drain(&["a"]), &three_zones([web.clone(), vec![namespace]]))), ["web-0 Refused"]);
    let just_enough = vec![quota(json!({"pods": "2"}))];
    assert_eq!(fates(&suppose(drain(&["a"]), &three_zones([web, just_enough]))), ["web-0 Moves c"]);
}

#[test]
fn a_displaced_pod_preempts_and_its_victim_is_followed() {
    let urgent = workload("Deployment", "urgent", 1, "3").with("spec.template.spec.priorityClassName", "high");
    let high = vec![object("scheduling.k8s.io/v1", "PriorityClass", "high").with("value", 100)];
    let batch = running(workload("Deployment", "batch", 2, "2"), &["b", "c"]);
    let answer = suppose(drain(&["a"]), &three_zones([running(urgent, &["a"]), batch, high]));
    assert_eq!(fates(&answer), ["batch-0 Moves c", "urgent-0 Moves b"]);
    assert_eq!((&*answer.moves[0].reason, answer.health), ("Preempted on b.", Health::Warning));
}

#[test]
fn no_budget_protects_from_a_lost_zone() {
    let web = running(workload("Deployment", "web", 3, "1"), &["a", "a", "b"]);
    let lone = running(workload("Deployment", "lone", 1, "1"), &["a"]);
    let answer = suppose(lose("x"), &three_zones([web, lone, vec![budget("web", "minAvailable", 2)]]));
    assert_eq!(answer.headline, "3 pods would move");
    assert_eq!(harms(&answer), ["lone 1>0>1 Briefly no ready pod", "web 3>1>3 Briefly below its disruption budget"]);
    assert_eq!((answer.health, &*answer.nodes[0].state), (Health::Warning, "Lost"));
}

#[test]
fn a_lost_zone_still_counts_for_topology_spread() {
    let web = running(spread_over_zones(workload("Deployment", "web", 3, "1")), &["a", "b", "c"]);
    let cluster = three_zones([web, vec![budget("web", "maxUnavailable", 0)]]);
    let answer = suppose(lose("x"), &cluster);
    assert_eq!(
        (fates(&answer), harms(&answer)),
        (vec!["web-0 Pending".into()], vec!["web 3>2>2 Below its disruption budget".into()])
    );
    assert!(answer.moves[0].reason.starts_with("The lost nodes still count for its topology spread"));
    assert_eq!(fates(&suppose(json!([{"type": "remove", "node": "a"}]), &cluster)), ["web-0 Moves b"]);
}

#[test]
fn a_zonal_volume_pins_its_pod_unless_it_is_ephemeral() {
    let disk = volume("disk", "fast", "1Gi").with("spec.nodeAffinity.required", only_where(ZONE, "x"));
    let bound = |name| claim(name, "fast", "1Gi").with("spec.volumeName", "disk").with("status.phase", "Bound");
    let with = |volumes: Value, claim| {
        let db = workload("Deployment", "db", 1, "1").with("spec.template.spec.volumes", volumes);
        suppose(
            lose("x"),
            &three_zones([running(db, &["a"]), vec![class("fast", "disk.example.org"), disk.clone(), claim]]),
        )
    };
    let pinned = with(mounting("data"), bound("data"));
    assert_eq!(pinned.moves[0].reason, "No node that is left can reach its volume disk.");
    assert_eq!((&*pinned.harm, pinned.health), ("1 workload would fall to zero.", Health::Failing));
    let owner = json!([{"apiVersion": "v1", "kind": "Pod", "name": "db-0"}]);
    let scratch = json!([{"name": "tmp", "ephemeral": {"volumeClaimTemplate": {}}}]);
    assert_eq!(fates(&with(scratch, bound("db-0-tmp").with("metadata.ownerReferences", owner))), ["db-0 Moves b"]);
}

#[test]
fn a_lost_node_keeps_stateful_pods_and_those_that_tolerate_it_for_good() {
    let tolerant = |name, toleration: Value| {
        running(
            workload("Deployment", name, 1, "0").with("spec.template.spec.tolerations", json!([toleration])),
            &["a"],
        )
    };
    let usual = json!({"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute"});
    let all = [
        running(workload("StatefulSet", "db", 1, "0"), &["a"]),
        tolerant("patient", usual.clone()),
        tolerant("usual", usual.with("tolerationSeconds", 300)),
    ];
    assert_eq!(fates(&suppose(lose("x"), &three_zones(all))), ["db-0 Stuck", "patient-0 Stuck", "usual-0 Moves b"]);
}

#[test]
fn a_pod_that_needs_another_is_tried_again_once_that_is_placed() {
    let near = json!([{"labelSelector": {"matchLabels": {"app": "db"}}, "topologyKey": HOST}]);
    let api = workload("Deployment", "api", 1, "1")
        .with(&format!("spec.template.spec.affinity.podAffinity.{REQUIRED}"), near);
    let cluster = three_zones([running(api, &["a"]), running(workload("Deployment", "db", 1, "1"), &["a"])]);
    assert_eq!(fates(&suppose(drain(&["a"]), &cluster)), ["api-0 Moves b", "db-0 Moves b"]);
}

#[test]
fn a_label_starts_and_stops_daemons() {
    let agent = workload("DaemonSet", "agent", 0, "1").with("spec.template.spec.nodeSelector", json!({ZONE: "x"}));
    let label = |node, zone| json!({"type": "label", "node": node, "key": ZONE, "value": zone});
    let answer = suppose(json!([label("a", "y"), label("b", "x")]), &three_zones([running(agent, &["a"])]));
    assert_eq!(fates(&answer), ["agent (1 new pod) Starts b", "agent-0 Stops"]);
}

fn requests(cpu: &str) -> Value {
    let requests = json!({"container": "main", "cpu": cpu, "memory": ""});
    json!([{"type": "requests", "kind": "Deployment.apps", "key": "default/web", "requests": requests}])
}

#[test]
fn new_requests_roll_out_within_the_nodes_the_quota_and_the_limit_range() {
    let web = running(workload("Deployment", "web", 2, "1"), &["a", "b"]);
    let with = |cpu, more: &[Value]| suppose(requests(cpu), &three_zones([web.clone(), more.to_vec()]));
    assert_eq!(with("1000m", &[]).headline, "No pod would move");
    assert_eq!(with("2", &[]).headline, "2 pods would start, 2 pods would stop");
    let too_big = with("5", &[]);
    assert_eq!(fates(&too_big), ["web (1 new pod) Pending"]);
    assert_eq!(too_big.notes[0].text, "The rollout of web would stall with 2 old pods left.");
    assert!(with("2", &[quota(json!({"requests.cpu": "3"}))]).moves[0].reason.contains("the quota `team`"));
    let range = json!([{"type": "Container", "max": {"cpu": "1500m"}}]);
    let refused = with("2", &[object("v1", "LimitRange", "sizes").with("spec.limits", range)]);
    assert!(refused.moves[0].reason.contains("the limit range `sizes`"), "{refused:?}");
}

#[test]
fn a_request_takes_its_limit_along_and_must_be_an_amount() {
    let web = workload("Deployment", "web", 1, "1").with("spec.template.spec.containers[0].resources.limits.cpu", "1");
    let cluster = three_zones([running(web, &["a"])]);
    assert!(suppose(requests("2"), &cluster).notes[0].text.starts_with("The CPU limit of main rises from 1 to 2"));
    assert!(try_to_suppose(requests("two"), &cluster).unwrap_err().to_string().contains("not a quantity"));
    assert!(try_to_suppose(requests("-1"), &cluster).unwrap_err().to_string().contains("negative"));
}

#[test]
fn a_partial_list_gives_no_outcome_or_no_green() {
    let snapshot = Snapshot::of(&objects(&three_zones([running(workload("Deployment", "web", 2, "1"), &["a", "b"])])));
    let with = |kind: &str, availability| {
        let mut partial = snapshot.clone();
        partial.insert(kind.into(), availability, std::iter::empty().collect());
        what_if(&partial, &[NodeChange::Drain { node: "a".into() }], &[], &AdmitAll)
    };
    assert_eq!(with(POD, Availability::Loading).unwrap_err().to_string(), "pods are still loading");
    assert_eq!(with(NODE, Availability::Forbidden).unwrap_err().to_string(), "you may not list nodes");
    assert_eq!(with(NODE, Availability::Complete).unwrap_err(), WhatIfError::NoNodes);
    assert_eq!(with(DISRUPTION_BUDGET, Availability::Complete).unwrap().health, Health::Healthy);
    let unchecked = with(DISRUPTION_BUDGET, Availability::Forbidden).unwrap();
    assert_eq!((unchecked.health, unchecked.notes[0].level), (Health::Neutral, NoteLevel::Unchecked));
}
