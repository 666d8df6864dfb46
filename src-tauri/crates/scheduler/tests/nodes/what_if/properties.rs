//! Seeded what-ifs, each checked against another that asks the same in a different way.

use qd_scheduler::nodes::PodFate;
use rand::Rng;

use super::*;
use crate::generate::Dice;

fn pods(answer: &NodeWhatIf, fate: PodFate) -> u32 {
    answer.moves.iter().filter(|row| row.fate == fate).map(|row| row.pods).sum()
}

fn any_workload(dice: &mut Dice) -> Value {
    let web = workload("Deployment", "web", 0, &format!("{}m", dice.0.random_range(300..1500)));
    match dice.0.random_range(0..4) {
        0 => kept_apart(web, HOST),
        1 => spread_over_zones(web),
        _ => web,
    }
}

fn any_nodes(dice: &mut Dice, count: usize) -> Vec<Value> {
    let mut size = || format!("{}m", dice.0.random_range(1500..4000));
    (0..count).map(|number| node(&format!("n{number}"), &format!("z{}", number % 3), &size())).collect()
}

fn scale(replicas: u32) -> Value {
    json!({"type": "scale", "kind": "Deployment.apps", "key": "default/web", "replicas": replicas})
}

fn fitting(cluster: &[Value]) -> u32 {
    suppose(json!([{"type": "fill", "kind": "Deployment.apps", "key": "default/web"}]), cluster).answers[0].number
}

#[test]
fn as_many_replicas_as_fit_all_start_and_one_more_does_not() {
    for seed in 0..30 {
        let mut dice = Dice::new(seed);
        let cluster = [any_nodes(&mut dice, 5), vec![any_workload(&mut dice)]].concat();
        let pending = |replicas| pods(&suppose(json!([scale(replicas)]), &cluster), PodFate::Pending);
        assert_eq!([pending(fitting(&cluster)), pending(fitting(&cluster) + 1)], [0, 1], "seed {seed}");
    }
}

#[test]
fn pods_of_too_many_sorts_to_score_still_keep_to_every_rule() {
    // Each of 400 nodes has six pods and room for five more, and half of the nodes are lost.
    let mut cluster: Vec<_> = (0..400).map(|it| node(&format!("n{it}"), ["x", "y"][it % 2], "5500m")).collect();
    for app in 0..600 {
        let hosts = [0, 1, 2, 3].map(|replica| format!("n{}", (4 * app + replica) % 400));
        let apart = kept_apart(workload("Deployment", &format!("app{app}"), 4, "500m"), HOST);
        cluster.extend(running(apart, &hosts.each_ref().map(String::as_str)));
    }
    let answer = suppose(json!([{"type": "loseZone", "zone": "x"}]), &cluster);
    assert!(answer.notes.iter().any(|note| note.text.contains("not always the best one")));
    assert_eq!(answer.headline, "200 pods would not fit, 1000 pods would move");
}

#[test]
fn the_nodes_that_are_needed_are_enough_and_one_fewer_is_not() {
    for seed in 0..30 {
        let mut dice = Dice::new(seed);
        let cluster = [any_nodes(&mut dice, 3), vec![any_workload(&mut dice)]].concat();
        let scale = scale(dice.0.random_range(15..30));
        let answer = suppose(json!([scale, {"type": "addEnough", "like": "n0"}]), &cluster);
        let pending = |nodes: u32| {
            let added =
                (0..nodes).map(|number| json!({"type": "add", "node": format!("added-{number}"), "like": "n0"}));
            pods(&suppose(added.chain([scale.clone()]).collect(), &cluster), PodFate::Pending)
        };
        let (needed, left) = (answer.answers[0].number, pods(&answer, PodFate::Pending));
        assert_eq!([pending(needed), pending(40)], [left, left], "seed {seed}");
        assert!(needed == 0 || pending(needed - 1) > left, "seed {seed}");
    }
}
