//! Tests of reach, and the manifests that they share.

mod matrices;
mod questions;
mod reviews;

use qd_model::Snapshot;

use crate::testing::objects;

/// A Deployment whose pods have the label `app: NAME` and declare the port `http`, 8080.
fn deployment(namespace: &str, name: &str) -> String {
    format!(
        "---\napiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: {name}, namespace: {namespace}}}\nspec:\n  template:\n    \
         metadata: {{labels: {{app: {name}}}}}\n    spec: {{containers: [{{ports: [{{name: http, containerPort: 8080}}]}}]}}\n"
    )
}

fn pod(namespace: &str, name: &str, labels: &str, rest: &str) -> String {
    format!(
        "---\napiVersion: v1\nkind: Pod\nmetadata: {{name: {name}, namespace: {namespace}, labels: {labels}}}\n{rest}\n"
    )
}

fn namespace(name: &str, labels: &str) -> String {
    format!("---\napiVersion: v1\nkind: Namespace\nmetadata: {{name: {name}, labels: {labels}}}\n")
}

fn policy(namespace: &str, name: &str, spec: &str) -> String {
    let head = "---\napiVersion: networking.k8s.io/v1\nkind: NetworkPolicy";
    format!("{head}\nmetadata: {{name: {name}, namespace: {namespace}}}\nspec: {spec}\n")
}

/// `web` and `db` in `shop`, and `probe` in `ops`, which has the label `team: ops`.
fn estate() -> String {
    let namespaces = namespace("shop", "{}") + &namespace("ops", "{team: ops}");
    namespaces + &deployment("shop", "web") + &deployment("shop", "db") + &deployment("ops", "probe")
}

fn snapshot(yaml: &str) -> Snapshot {
    Snapshot::of(&objects(yaml))
}
