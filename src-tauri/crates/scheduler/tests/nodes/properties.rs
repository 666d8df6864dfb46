//! What holds for any input, well-formed or not.

use qd_manifest::Json;
use qd_model::Snapshot;
use qd_scheduler::nodes::{AdmitAll, NodeChange, NodeFit, preview, what_if};
use rand::Rng;
use serde_json::{Value, json};

use crate::fixtures::*;
use crate::generate::Dice;

/// Replaces about one field in `odds` with something that does not belong there.
fn damage(value: &mut Value, odds: u32, dice: &mut Dice) {
    if dice.0.random_ratio(1, odds) {
        let junk =
            [json!(null), json!(""), json!(-1), json!(i64::MAX), json!(i64::MIN), json!("8Ei"), json!([[]]), json!({})];
        *value = junk[dice.0.random_range(0..junk.len())].clone();
    }
    match value {
        Value::Object(fields) => fields.values_mut().for_each(|field| damage(field, odds, dice)),
        Value::Array(items) => items.iter_mut().for_each(|item| damage(item, odds, dice)),
        _ => {}
    }
}

#[test]
fn damaged_objects_get_an_answer_that_adds_up() {
    for seed in 0..150 {
        let mut dice = Dice::new(seed);
        let mut world = dice.world(12);
        let kind = dice.pick(&["Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"]);
        let subject = workload(kind, "web", dice.pick(&[0, 3, u32::MAX]), "1");
        let subject = subject.with("spec.template.spec", world.last().unwrap()["spec"].clone());
        world.extend((0..4).map(|number| replica(&subject, number, dice.pick(&["n0", "n1", "gone"]))));
        world.push(subject);
        world.iter_mut().for_each(|object| damage(object, 25, &mut dice));

        let world = objects(&world);
        let snapshot = Snapshot::of(&world);
        for answer in preview(&snapshot, &world, &mut AdmitAll) {
            assert!(answer.pending <= answer.replicas, "seed {seed}");
            assert_eq!(answer.first.summary.is_some(), answer.first.fitting_count == 0, "seed {seed}");
            assert!(answer.first.nodes.iter().all(|node| node.reasons.is_empty() == (node.fit != NodeFit::Refused)));
        }
        let change = NodeChange::Remove { node: "n0".into() };
        if let Ok(answer) = what_if(&snapshot, &[change], &[], &AdmitAll) {
            assert!(answer.moves.iter().all(|pod| pod.to.as_deref() != Some("n0")), "seed {seed}");
        }
    }
}

#[test]
fn replicas_fill_the_nodes_and_never_overfill_them() {
    for seed in 0..100 {
        let mut dice = Dice::new(seed);
        let sizes: Vec<u32> = (0..5).map(|_| dice.0.random_range(0..4000)).collect();
        let (request, replicas) = (dice.0.random_range(200..1500), dice.0.random_range(0..30));
        let nodes: Vec<_> =
            sizes.iter().enumerate().map(|(n, size)| node(&format!("n{n}"), "a", &format!("{size}m"))).collect();
        let answer = preview_of(&workload("Deployment", "web", replicas, &format!("{request}m")), &nodes);

        let room: u32 = sizes.iter().map(|size| size / request).sum();
        assert_eq!(answer.pending, replicas.saturating_sub(room), "seed {seed}");
        for share in &answer.by_node {
            assert!(share.previewed * request <= sizes[share.name[1..].parse::<usize>().unwrap()], "seed {seed}");
        }
    }
}

#[test]
fn the_order_of_the_objects_makes_no_difference() {
    for seed in 0..40 {
        let mut dice = Dice::new(seed);
        let mut world = dice.world(20);
        let subject = world.pop().unwrap();
        for pod in world.iter_mut().filter(|object| object.text("kind") == "Pod") {
            pod["spec"]["nodeName"] = dice.pick(&["n0", "n1", "n2", "n3", "n4"]).into();
        }
        let scores = |world: &[Value]| {
            let ranking = preview_of(&subject, world).first;
            (ranking.summary, ranking.nodes.into_iter().map(|it| (it.name, it.fit, it.scores)).collect::<Vec<_>>())
        };
        let forwards = scores(&world);
        world.reverse();
        assert_eq!(forwards, scores(&world), "seed {seed}");
    }
}

#[test]
fn an_endless_workload_on_a_bottomless_node_ends_with_a_warning() {
    let bottomless = node("n0", "a", "1").with("status.allocatable.pods", "1E");
    let answer = preview_of(&workload("Deployment", "web", 2_000_000_000, "0"), &[bottomless]);
    let placed = answer.by_node[0].previewed;
    assert!(placed > 150_000, "no cluster holds more, so the limit must lie above");
    assert_eq!(answer.headline, format!("At least {placed} of 2000000000 pods would run"));
    let rest = 2_000_000_000 - placed;
    assert_eq!(warnings(&answer), [format!("The preview stops after {placed} pods; {rest} more pods may not fit.")]);
}

#[test]
fn a_huge_replica_count_fills_the_cluster_and_leaves_the_rest_pending() {
    let nodes: Vec<_> = (0..100).map(|number| node(&format!("n{number}"), "a", "64")).collect();
    let answer = |replicas| preview_of(&workload("Deployment", "web", replicas, "10m"), &nodes).headline;
    assert_eq!(answer(2_000_000_000), "1999989000 of 2000000000 pods would stay pending");
    assert_eq!(answer(10_000), "10000 pods would run");
}
