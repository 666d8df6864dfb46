//! Each oddity is warned of where it changes the result, and only there.

use qd_model::kubeadmiral::Resource;
use qd_model::kubeadmiral::annotations::{AFFINITY, MAX_CLUSTERS, MIGRATION, NO_SCHEDULING, STICKY};
use serde_json::json;

use super::{Scenario, own};

fn duplicating() -> Scenario {
    Scenario::new("a b", 4, json!({"schedulingMode": "Duplicate"}))
}

fn three_to_one(replicas: i64) -> Scenario {
    Scenario::dividing(replicas, json!({"a": {"weight": 3}, "b": {"weight": 1}}))
}

fn packing(replicas: i64) -> Scenario {
    Scenario::dividing(replicas, json!({"a": {"priority": 2}, "b": {"priority": 1}}))
        .with("replicasStrategy", "Binpack")
}

#[test]
fn the_trace_names_each_verdict_and_score() {
    let taints = json!([{"key": "k", "value": "v", "effect": "NoSchedule"}]);
    let report = duplicating().edit(|scenario| scenario.clusters[0]["spec"]["taints"] = taints).report();
    assert_eq!(report.filtered["a"].plugin, "TaintToleration");
    assert_eq!(report.filtered["a"].reasons, ["cluster(s) had taint {k: v}, that the schedulingUnit didn't tolerate"]);
    assert_eq!(report.scores["b"].values().copied().collect::<Vec<_>>(), [0, 100, 50, 100]);
    assert_eq!(report.selected, ["b"]);
}

#[test]
fn dynamic_weights_follow_free_capacity_up_to_a_limit() {
    let scenario = Scenario::new("a b c", 1000, json!({"schedulingMode": "Divide"})).edit(|scenario| {
        for (cluster, (all, free)) in scenario.clusters.iter_mut().zip([(100, 90), (200, 40), (400, 70)]) {
            cluster["status"]["resources"] = json!({"allocatable": {"cpu": all}, "available": {"cpu": free}});
        }
    });
    scenario.gives("a 267, b 267, c 466", &[]);
}

#[test]
fn requests_are_not_checked() {
    three_to_one(8).requesting(json!({"cpu": 1})).gives("a 6, b 2", &[]);
    three_to_one(8).requesting(json!({"cpu": 10})).gives("a 6, b 2", &["cpu-request-ignored"]);
    let gpu = duplicating().requesting(json!({"nvidia.com/gpu": 1}));
    gpu.gives("a, b", &["gpu-not-checked"]);
    gpu.profiled(json!({"filter": {"enabled": [{"name": "ClusterResourcesFit"}]}})).gives("", &["no-fit-evicts"]);
    let init = json!([{"resources": {"limits": {"nvidia.com/gpu": 1}}}]);
    duplicating()
        .edit(|scenario| scenario.workload["spec"]["template"]["spec"]["initContainers"] = init)
        .gives("a, b", &["init-limits-ignored"]);
}

#[test]
fn only_kinds_with_a_replica_path_are_divided() {
    three_to_one(8)
        .edit(|scenario| scenario.workload["kind"] = "StatefulSet".into())
        .gives("a, b", &["statefulset-not-divided"]);
}

#[test]
fn running_replicas_stay_unless_disruption_is_allowed() {
    let running = three_to_one(8).running(json!({"a": 4, "b": 4}));
    running.gives("a 4, b 4", &["default-avoids-disruption"]);
    running.disrupting().gives("a 6, b 2", &[]);
    three_to_one(8).running(json!({"b": null})).gives("b 8", &["duplicate-to-divide"]);
}

#[test]
fn weights_and_bounds_can_lose_replicas() {
    Scenario::dividing(4, json!({"a": {"weight": 1}, "b": {}})).gives("a 4", &["partial-weights"]);
    Scenario::dividing(4, json!({"a": {"weight": 0}})).gives("", &["all-weights-zero"]);
    Scenario::dividing(4, json!({"a": {"maxReplicas": 3}})).gives("a 3", &["replicas-dropped"]);
    Scenario::dividing(4, json!({"a": {"minReplicas": 4, "maxReplicas": 1}}))
        .disrupting()
        .gives("a 4", &["min-above-max"]);
    let one = json!({"weight": 1});
    let report = Scenario::dividing(4, json!({"a": one, "b": one, "c": one})).report();
    assert_eq!(report.placement.unwrap().into_values().collect::<Vec<_>>(), [Some(2); 2]);
    assert_eq!(report.warnings[0].id, "round-up-starves");
}

#[test]
fn losing_every_cluster_is_spelled_out() {
    let running = three_to_one(0).running(json!({"a": 1}));
    running.gives("", &["zero-replicas-unplaced"]);
    let report = running.clone().with("clusterSelector", json!({"x": "y"})).report();
    assert_eq!(report.unschedulable.unwrap(), "0/2 clusters are available: 2 cluster(s) didn't match cluster selector");
    assert!(report.warnings[0].message.ends_with("this removes the workload from every cluster."));
    running.edit(|scenario| scenario.workload["metadata"]["labels"] = json!({})).gives("", &["no-policy"]);
}

#[test]
fn sticky_keeps_what_is_there() {
    let sticky = |replicas| three_to_one(replicas).running(json!({"a": 3, "b": 1})).annotated(STICKY, true);
    sticky(4).gives("a 3, b 1", &[]);
    sticky(8).gives("a 3, b 1", &["sticky-ignores-everything"]);
}

#[test]
fn priorities_and_plugin_weights_do_not_add_to_scores() {
    let emptier = |scenario: &mut Scenario| {
        scenario.clusters[1]["status"]["resources"]["available"] = json!({"cpu": 90, "memory": "360Gi"})
    };
    let one = duplicating().with("maxClusters", 1).edit(emptier);
    one.gives("b", &[]);
    let placement = json!([{"cluster": "a", "preferences": {"priority": 0}}, {"cluster": "b"}]);
    one.clone().with("placement", placement).gives("a", &["priority-replaces-score"]);
    one.profiled(json!({"score": {"enabled": [{"name": "ClusterResourcesMostAllocated", "wait": 9}]}}))
        .gives("a", &["profile-weight-ignored"]);
}

#[test]
fn affinity_has_traps() {
    let named = |names: &[&str]| json!({"matchFields": [{"key": "metadata.name", "operator": "In", "values": names}]});
    let only_a = duplicating().with("clusterAffinity", json!([named(&["a"])]));
    only_a.gives("a", &[]);
    only_a.annotated(AFFINITY, "{}").gives("a, b", &["affinity-annotation-drops-required"]);
    duplicating()
        .with("clusterAffinity", json!([named(&["a"]), named(&["a", "b"]), named(&["b"])]))
        .gives("a", &["bad-term-hides-later-terms"]);
}

#[test]
fn annotations_mean_less_than_they_say() {
    duplicating().annotated(NO_SCHEDULING, false).gives("SchedulingDisabled", &["no-scheduling-false"]);
    duplicating().annotated(MAX_CLUSTERS, -1).gives("a, b", &["annotation-ignored"]);
    let evicted = |until: &str| {
        duplicating().annotated(MIGRATION, json!({"workloadMigrations": [{"cluster": "a", "validUntil": until}]}))
    };
    evicted("1970-01-01T00:16:41Z").gives("b", &[]);
    evicted("1970-01-01T00:16:40Z").gives("a, b", &["eviction-ends-at-valid-until"]);
}

#[test]
fn a_cluster_without_reclaimed_cpu_fails_the_run() {
    let (cpu, memory) = (Resource::ReclaimedCpu.name(), Resource::ReclaimedMemory.name());
    let scenario =
        Scenario::new("a b", 4, json!({"schedulingMode": "Divide"})).requesting(json!({cpu: 1})).edit(|scenario| {
            scenario.clusters[0]["status"]["resources"]["allocatable"][cpu] = 9.into();
            scenario.clusters[1]["status"]["resources"]["allocatable"][memory] = 9.into();
        });
    scenario.gives("PluginFailed", &["katalyst-cpu-missing"]);
}

#[test]
fn large_even_fleets_break_dynamic_weights() {
    let even = |count: usize| {
        let names: String = (0..count).map(|index| format!("c{index} ")).collect();
        Scenario::new(&names, 1000, json!({"schedulingMode": "Divide"})).disrupting()
    };
    even(2001).gives("", &["weights-collapse"]);
    assert!(even(80).report().warnings.iter().any(|warning| warning.id == "negative-replicas"));
}

#[test]
fn migration_can_overshoot_or_wait() {
    let full = json!({"estimatedCapacity": {"a": 2}});
    let kept = json!({"keepUnschedulableReplicas": true});
    three_to_one(8).running(json!({"a": 6, "b": 2})).auto_migrating(full.clone()).gives("a 2, b 6", &[]);
    three_to_one(8)
        .running(json!({"a": 6, "b": 2}))
        .auto_migrating(full)
        .with("autoMigration", kept)
        .gives("a 6, b 6", &["overflow-exceeds-total"]);
    packing(9)
        .running(json!({"a": 4}))
        .auto_migrating(json!({"scheduledReplicas": {"a": 3}}))
        .gives("a 4", &["binpack-deferred"]);
    packing(8)
        .running(json!({"a": 3}))
        .annotated(MIGRATION, json!({"replicasMigrations": [{"cluster": "a", "limitedCapacity": 5}]}))
        .gives("a 8", &["binpack-limit-exceeded"]);
    packing(12)
        .running(json!({"a": 3}))
        .auto_migrating(json!({"estimatedCapacity": {"a": 5}}))
        .gives("a 19", &["overflow-exceeds-total", "binpack-scale-up-ignores-estimate"]);
}

#[test]
fn chance_is_mentioned_where_it_can_change_the_placement() {
    let even = |replicas| Scenario::new("a b c", replicas, json!({"schedulingMode": "Divide"}));
    even(1).gives("a 1", &["weight-remainder"]);
    even(1000).edit(|scenario| scenario.clusters.truncate(2)).gives("a 500, b 500", &[]);

    let unsorted = duplicating().profiled(json!({"select": {"disabled": [{"name": "PrioritySort"}]}}));
    unsorted.gives("a, b", &[]);
    unsorted.with("maxClusters", 1).gives("a", &["lister-order"]);

    let available = json!({"cpu": 90, "memory": "360Gi", "x.io/y": 1});
    let overstated =
        duplicating().edit(|scenario| scenario.clusters[1]["status"]["resources"]["available"] = available);
    overstated.gives("a, b", &[]);
    overstated.with("maxClusters", 1).gives("b", &["available-above-allocatable"]);
}

#[test]
fn what_the_preview_leaves_out_is_named() {
    let hooked = duplicating().profiled(json!({"filter": {"enabled": [{"name": "quota", "type": "Webhook"}]}}));
    hooked.gives("InvalidProfile", &[]);
    let webhook = own("SchedulerPluginWebhookConfiguration", "quota", json!({}));
    hooked.edit(|scenario| scenario.others.push(webhook)).gives("a, b", &["webhook-plugin"]);

    duplicating().with("placement", json!([{"cluster": "A"}, {"cluster": "b"}])).gives("b", &["unknown-cluster"]);
    duplicating().with("maxClusters", "two").gives("InvalidPolicy", &[]);
}
