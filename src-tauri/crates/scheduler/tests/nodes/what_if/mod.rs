//! What-ifs: worked examples, seeded properties, and a comparison with a real control plane.

mod basics;
mod consequences;
mod disruptions;
mod properties;
mod questions;
mod real_cluster;

use qd_model::Snapshot;
use qd_policy::admission::Admitter;
use qd_scheduler::nodes::{NodeChange, NodeWhatIf, WhatIfError, what_if};
use serde_json::{Value, json};

use crate::fixtures::*;

fn try_to_suppose(changes: Value, cluster: &[Value]) -> Result<NodeWhatIf, WhatIfError> {
    let all = objects(cluster);
    let (snapshot, changes) = (Snapshot::of(&all), serde_json::from_value::<Vec<NodeChange>>(changes).unwrap());
    what_if(&snapshot, &changes, &all, &Admitter::new(&snapshot, false))
}

fn suppose(changes: Value, cluster: &[Value]) -> NodeWhatIf {
    try_to_suppose(changes, cluster).unwrap()
}

/// `web-0 Moves b`
fn fates(answer: &NodeWhatIf) -> Vec<String> {
    let drawn = answer.moves.iter().map(|it| format!("{} {:?} {}", it.name, it.fate, it.to.as_deref().unwrap_or("")));
    drawn.map(|row| row.trim().to_owned()).collect()
}

/// `web 2>0>1 Briefly no ready pod`
fn harms(answer: &NodeWhatIf) -> Vec<String> {
    answer
        .workloads
        .iter()
        .map(|it| format!("{} {}>{}>{} {}", it.name, it.now, it.lowest, it.after, it.outcome))
        .collect()
}

/// The workload, and one of its pods on each of these nodes.
fn running(workload: Value, nodes: &[&str]) -> Vec<Value> {
    let pods = nodes.iter().zip(0..).map(|(node, number)| replica(&workload, number, node));
    pods.chain([workload.clone()]).collect()
}

fn budget(app: &str, limit: &str, amount: impl Into<Value>) -> Value {
    let budget = object("policy/v1", "PodDisruptionBudget", app).with("spec.selector.matchLabels.app", app);
    budget.with(&format!("spec.{limit}"), amount)
}

fn quota(hard: Value) -> Value {
    object("v1", "ResourceQuota", "team").with("spec.hard", hard)
}

fn drain(nodes: &[&str]) -> Value {
    nodes.iter().map(|node| json!({"type": "drain", "node": node})).collect()
}

/// The workload, with at most one pod for each value of a node label.
fn kept_apart(workload: Value, label: &str) -> Value {
    let term = json!([{"labelSelector": workload["spec"]["selector"], "topologyKey": label}]);
    workload.with(&format!("spec.template.spec.affinity.podAntiAffinity.{REQUIRED}"), term)
}

/// The workload, with a skew of at most one between zones.
fn spread_over_zones(workload: Value) -> Value {
    let peers = &workload["spec"]["selector"];
    let spread =
        json!([{"labelSelector": peers, "topologyKey": ZONE, "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}]);
    workload.with("spec.template.spec.topologySpreadConstraints", spread)
}
