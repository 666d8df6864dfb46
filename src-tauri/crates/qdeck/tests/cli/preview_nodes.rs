use serde_json::{Value, json};

use crate::{qdeck, refusal};

const CLUSTER: &[u8] = b"
{apiVersion: v1, kind: Node, metadata: {name: large}, status: {allocatable: {cpu: 4, memory: 8Gi, pods: 10}}}
---
{apiVersion: v1, kind: Node, metadata: {name: small}, status: {allocatable: {cpu: 400m, memory: 8Gi, pods: 10}}}
";
const WEB: &[u8] = b"
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 3
  template:
    spec:
      containers: [{name: web, image: web, resources: {requests: {cpu: 2}}}]
";
const FILES: &[(&str, &[u8])] = &[("cluster.yaml", CLUSTER), ("web.yaml", WEB)];

#[test]
fn a_workload_is_placed_on_the_nodes_of_another_file() {
    let rows: Value = serde_json::from_slice(&qdeck(FILES, &["preview", "nodes", ".", "--json"]).stdout).unwrap();
    let [row] = &rows.as_array().unwrap()[..] else { panic!("{rows}") };
    assert_eq!(
        [&row["best"], &row["placement"], &row["pending"]],
        [&json!(["large"]), &json!({"large": 2}), &json!(1)]
    );
}

#[test]
fn people_read_the_outcome_and_the_reasons() {
    let text = String::from_utf8(qdeck(FILES, &["preview", "nodes", "."]).stdout).unwrap();
    assert!(text.starts_with("Deployment default/web: 1 of 3 pods would stay pending\n"), "{text}");
    assert!(text.contains("needs 2 CPU, 0.4 free"), "{text}");
}

#[test]
fn a_broken_file_is_named() {
    assert!(refusal(qdeck(&[("bad.yaml", b"a: [")], &["preview", "nodes", "bad.yaml"])).contains("bad.yaml"));
}
