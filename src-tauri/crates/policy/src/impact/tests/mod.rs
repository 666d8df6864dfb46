//! Changes to a small shop, and what is said of them.

mod budgets;
mod problems;
mod properties;
mod references;
mod restart;
mod services;

use qd_model::{CellView, Note, Snapshot};

use super::{CHECK, RESTART_CHECK};
use crate::Transition;
use crate::testing::{objects, transition};

/// A document in the namespace `shop`. `metadata` and `body` are flow mappings' contents.
fn object(kind: &str, name: &str, metadata: &str, body: &str) -> String {
    let version = match kind {
        "Deployment" | "StatefulSet" | "DaemonSet" | "ReplicaSet" => "apps/v1",
        "Job" | "CronJob" => "batch/v1",
        "Ingress" | "IngressClass" => "networking.k8s.io/v1",
        "HTTPRoute" | "TCPRoute" | "Gateway" | "GatewayClass" => "gateway.networking.k8s.io/v1",
        "PodDisruptionBudget" => "policy/v1",
        "HorizontalPodAutoscaler" => "autoscaling/v2",
        "PriorityClass" => "scheduling.k8s.io/v1",
        "StorageClass" => "storage.k8s.io/v1",
        "RoleBinding" => "rbac.authorization.k8s.io/v1",
        "Rollout" | "Certificate" => "example.com/v1",
        _ => "v1",
    };
    let namespace = if metadata.contains("namespace:") || kind == "GatewayClass" { "" } else { "namespace: shop," };
    format!(
        "---\n{{apiVersion: {version}, kind: {kind}, metadata: {{name: {name}, {namespace} {metadata}}}, {body}}}\n"
    )
}

fn plain(kind: &str, name: &str) -> String {
    object(kind, name, "", "")
}

/// A workload whose pods have the label `app: NAME`.
fn workload(kind: &str, name: &str, spec: &str, pod: &str) -> String {
    object(
        kind,
        name,
        "",
        &format!("spec: {{template: {{metadata: {{labels: {{app: {name}}}}}, spec: {{{pod}}}}}, {spec}}}"),
    )
}

fn owned_by(kind: &str, name: &str) -> String {
    let version = if kind == "Rollout" { "example.com/v1" } else { "apps/v1" };
    format!("ownerReferences: [{{apiVersion: {version}, kind: {kind}, name: {name}, controller: true}}]")
}

/// A Deployment as it runs: with its ReplicaSet and its pods.
fn running(name: &str, replicas: usize, pod: &str) -> String {
    let (set, spec) = (format!("{name}-1"), format!("replicas: {replicas}"));
    let owned = format!("name: {set}, {},", owned_by("Deployment", name));
    let replica_set = workload("ReplicaSet", name, &spec, pod)
        .replace(&format!("metadata: {{name: {name},"), &format!("metadata: {{{owned}"));
    let metadata = format!("labels: {{app: {name}}}, {}", owned_by("ReplicaSet", &set));
    let pods = (0..replicas)
        .map(|n| object("Pod", &format!("{set}-{n}"), &metadata, &format!("spec: {{nodeName: n1, {pod}}}")));
    workload("Deployment", name, &spec, pod) + &replica_set + &pods.collect::<String>()
}

/// A pod spec that reads one key into a variable.
fn reading(kind: &str, name: &str, key: &str) -> String {
    format!("containers: [{{env: [{{name: A, valueFrom: {{{kind}KeyRef: {{name: {name}, key: {key}}}}}}}]}}]")
}

fn service(name: &str, app: &str, ports: &str) -> String {
    object("Service", name, "", &format!("spec: {{selector: {{app: {app}}}, ports: [{ports}]}}"))
}

fn shown(Note { level, text, rows }: &Note) -> String {
    let row = |row: &Vec<CellView>| format!(" [{}]", row.iter().map(CellView::text).collect::<Vec<_>>().join("|"));
    format!("{level:?}: {text}{}", rows.iter().map(row).collect::<String>())
}

fn notes_of(change: &Transition) -> Vec<String> {
    [CHECK, RESTART_CHECK].iter().flat_map(|check| (check.consequences)(change)).map(|it| shown(&it.note)).collect()
}

/// What is said on a cluster. The checks must say the same from just the lists that they ask for.
fn said(stored: &str, written: &str, deleted: &str) -> Vec<String> {
    let whole = transition(stored, written, deleted);
    let (all, mut asked) = (Snapshot::of(&objects(stored)), Snapshot::default());
    for read in [CHECK, RESTART_CHECK].iter().flat_map(|check| whole.changes.iter().flat_map(check.reads)) {
        asked.insert(read.kind.clone(), qd_model::Availability::Complete, all.list(&read.kind).unwrap().clone());
    }
    let notes = notes_of(&whole);
    assert_eq!(notes_of(&Transition::new(&asked, whole.changes, true)), notes);
    notes
}

fn said_in_folder(stored: &str, written: &str, deleted: &str) -> Vec<String> {
    notes_of(&Transition { live: false, ..transition(stored, written, deleted) })
}

const NOTHING: [&str; 0] = [];
