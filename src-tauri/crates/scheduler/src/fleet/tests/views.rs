//! What moves under a change, and whether KubeAdmiral would act on it.

use qd_model::kubeadmiral::Workload;
use qd_model::kubeadmiral::annotations::CASCADING_DELETE;
use qd_model::{Entry, Object};
use serde_json::{Value, json};

use super::{SETTINGS, Scenario, own};
use crate::fleet::{Fleet, FleetImpact, FleetPreview, FleetWorkloads, impact_of, what_if};
use crate::nodes::NodeChange;

fn halves() -> Scenario {
    Scenario::new("a b", 8, json!({"schedulingMode": "Divide"})).running(json!({"a": 4, "b": 4}))
}

fn saving(scenario: &Scenario, document: Value) -> FleetImpact {
    impact_of(&scenario.snapshot(), SETTINGS, &[Object::from_document(document).unwrap()], &[], Entry::without_row)
}

/// `a 4>0, b 4>8 now`, for each workload that moves.
fn moves(impact: &FleetImpact) -> Vec<String> {
    let each = impact.moves.iter().map(|moved| {
        let bars = moved
            .replicas
            .bars
            .iter()
            .map(|bar| format!("{} {}>{}", bar.cluster, bar.now.unwrap_or(0), bar.previewed.unwrap_or(0)));
        format!("{} {}", bars.collect::<Vec<_>>().join(", "), if moved.acts { "now" } else { "later" })
    });
    each.collect()
}

#[test]
fn a_policy_edit_acts_unless_its_trigger_is_off() {
    let only_b = halves().with("placement", json!([{"cluster": "b"}]));
    assert_eq!(moves(&saving(&halves(), only_b.policy.clone())), ["a 4>0, b 4>8 now"]);
    let quiet = only_b.with("reschedulePolicy", json!({"replicaRescheduling": {"avoidDisruption": true}}));
    assert_eq!(moves(&saving(&halves(), quiet.policy)), ["a 4>0, b 4>8 later"]);
}

#[test]
fn an_edit_that_moves_nothing_says_why() {
    let weights =
        json!([{"cluster": "a", "preferences": {"weight": 3}}, {"cluster": "b", "preferences": {"weight": 1}}]);
    let impact = saving(&halves(), halves().with("placement", weights).policy);
    assert_eq!((impact.moves.len(), &*impact.held[0].warnings[0].id), (0, "default-avoids-disruption"));
    let deleted = impact_of(
        &halves().snapshot(),
        SETTINGS,
        &[],
        &[Object::from_document(halves().policy).unwrap()],
        Entry::without_row,
    );
    assert_eq!((deleted.moves.len(), &*deleted.held[0].warnings[0].id), (0, "PolicyNotFound"));
}

#[test]
fn a_saved_cluster_keeps_its_status_and_a_run_makes_up_for_earlier_drift() {
    let tainted = |effect: &str| own("FederatedCluster", "a", json!({"taints": [{"key": "k", "effect": effect}]}));
    assert_eq!(moves(&saving(&halves(), tainted("NoExecute"))), ["a 4>0, b 4>8 now"]);
    assert_eq!(moves(&saving(&halves(), tainted("NoSchedule"))), [""; 0]);

    let drifted = Scenario::new("a b", 2, json!({"schedulingMode": "Duplicate"})).running(json!({"a": null}));
    assert_eq!(moves(&saving(&drifted, own("FederatedCluster", "a", json!({})))), [""; 0]);
    assert_eq!(moves(&saving(&drifted, tainted("PreferNoSchedule"))), ["a 2>2, b 0>2 now"]);
}

#[test]
fn a_preview_sets_the_record_and_reports_beside_the_decision() {
    let mut collected = own("CollectedStatus", "web-deployments.apps", Value::Null);
    collected["clusters"] = json!([{"cluster": "a", "collectedFields": {"status": {"readyReplicas": 3}}}]);
    let scenario =
        halves().with("placement", json!([{"cluster": "b"}])).edit(|scenario| scenario.others.push(collected));
    let (snapshot, workload) = (scenario.snapshot(), Workload::read(&scenario.workload));
    let fleet = Fleet::new(&snapshot, SETTINGS);
    let preview = FleetPreview::new(&fleet, &workload);
    let bar = &preview.replicas.bars[0];
    assert_eq!(
        (&*preview.headline, bar.now, bar.previewed, bar.ready),
        ("8 replicas in 1 cluster", Some(4), None, Some(3))
    );
    assert!(preview.drift[0].starts_with("This differs from the record"));
    let rows = preview.trace.unwrap().rows;
    assert_eq!((rows[0].total, rows[1].passed, &*rows[1].note), (Some(250), 2, "Not in the placement list"));
    assert_eq!(FleetWorkloads::new(&fleet, "WEB").rows[0].differs.as_deref(), Some("a 4 → 0 and b 4 → 8"));
    assert_eq!(FleetWorkloads::new(&fleet, "db").total, qd_model::Count::Exactly(0));
}

#[test]
fn what_if_supposes_changes_to_clusters_and_replicas() {
    let suppose = |scenario: Scenario, changes: Value| {
        what_if(&scenario.snapshot(), SETTINGS, &serde_json::from_value::<Vec<NodeChange>>(changes).unwrap())
    };
    let scale = json!({"type": "scale", "kind": "Deployment.apps", "key": "default/web", "replicas": 12});

    assert_eq!(moves(&suppose(halves(), json!([{"type": "cordon", "node": "a"}, scale])).impact), ["a 4>4, b 4>8 now"]);
    let shrink = json!([{"type": "capacity", "node": "a", "resource": "cpu", "amount": "50"}]);
    assert_eq!(moves(&suppose(halves().disrupting(), shrink).impact), ["a 4>0, b 4>8 later"]);
    let added = suppose(halves().disrupting(), json!([{"type": "add", "node": "c", "like": "a"}]));
    assert_eq!(added.clusters, ["a", "b", "c"]);
    assert!(moves(&added.impact)[0].ends_with("c 0>4 later"));
    assert!(suppose(halves(), json!([{"type": "drain", "node": "z"}])).problem.unwrap().contains("no member named z"));
}

#[test]
fn what_a_joining_member_will_receive_is_not_known() {
    let impact = saving(&halves(), own("FederatedCluster", "c", json!({})));
    assert_eq!((&*impact.headline, &*impact.notes[0].id), ("Nothing moves until c has joined", "not-joined"));
    assert!(saving(&halves(), own("FederatedCluster", "a", json!({}))).notes.is_empty());
}

#[test]
fn a_removed_member_keeps_its_replicas_unless_it_is_drained_first() {
    let (drain, remove) = (NodeChange::Drain { node: "a".into() }, NodeChange::Remove { node: "a".into() });
    let suppose = |scenario: Scenario, changes: &[&NodeChange]| {
        what_if(&scenario.snapshot(), SETTINGS, &changes.iter().copied().cloned().collect::<Vec<_>>())
    };
    let removed = suppose(halves(), &[&remove]);
    assert_eq!((moves(&removed.impact), removed.undrained), (vec!["a 4>4, b 4>8 now".into()], vec!["a".into()]));
    assert_eq!(removed.impact.headline, "1 workload would move at once. What is left in a keeps running");
    assert!(removed.impact.moves[0].warnings.iter().any(|it| it.message.starts_with("4 replicas keep running in a")));
    let deleted = [Object::from_document(halves().clusters.remove(0)).unwrap()];
    assert_eq!(impact_of(&halves().snapshot(), SETTINGS, &[], &deleted, Entry::without_row), removed.impact);

    let drained = suppose(halves(), &[&drain, &remove]);
    assert_eq!((moves(&drained.impact), drained.undrained), (vec!["a 4>0, b 4>8 now".into()], vec![]));
    let tolerant = suppose(halves().with("tolerations", json!([{"operator": "Exists"}])), &[&drain, &remove]);
    assert_eq!((moves(&tolerant.impact), tolerant.undrained), (vec!["a 4>4, b 4>8 now".into()], vec![]));
    let cascading = halves().edit(|it| it.clusters[0]["metadata"]["annotations"] = json!({CASCADING_DELETE: ""}));
    assert_eq!(moves(&suppose(cascading, &[&remove]).impact), ["a 4>0, b 4>8 now"]);

    let copies = Scenario::new("a b", 2, json!({"schedulingMode": "Duplicate"})).running(json!({"a": null, "b": null}));
    let impact = suppose(copies, &[&remove]).impact;
    assert_eq!((impact.moves.len(), &*impact.held[0].warnings[0].id), (0, "left-behind"));
}

#[test]
fn no_view_concludes_anything_from_a_list_that_is_still_loading() {
    use qd_model::kubeadmiral::{CLUSTER, POLICY};
    use qd_model::{Availability, Count, Health};

    let workload = Workload::read(&halves().workload);
    for kind in [POLICY, CLUSTER] {
        let snapshot = halves().snapshot().without(kind, |_| true).marked(kind, Availability::Loading);
        let fleet = Fleet::new(&snapshot, SETTINGS);
        let (preview, list) = (FleetPreview::new(&fleet, &workload), FleetWorkloads::new(&fleet, ""));
        assert!(preview.health == Health::Neutral && preview.headline.ends_with("are still loading"), "{preview:?}");
        assert_eq!((list.total, list.rows[0].fails), (Count::AtLeast(1), false));
    }
    let snapshot = halves().snapshot().marked("Deployment.apps", Availability::Loading);
    let impact = impact_of(&snapshot, SETTINGS, &[], &[], qd_model::Entry::without_row);
    assert_eq!(
        (impact.health, &*impact.headline),
        (Health::Neutral, "Whether anything moves is not known: deployments are still loading")
    );
}
