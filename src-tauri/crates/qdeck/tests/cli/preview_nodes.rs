//! `qdeck preview nodes`.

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

#[test]
fn a_request_that_is_no_quantity_is_not_counted_as_zero() {
    let web = String::from_utf8_lossy(WEB).replace("cpu: 2", "memory: 512MB");
    let output = qdeck(&[FILES[0], ("web.yaml", web.as_bytes())], &["preview", "nodes", ".", "--json"]);
    let rows: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!([&rows[0]["feasible"], &rows[0]["placement"]], [&json!([]), &json!({})]);
    assert!(rows[0]["warnings"][0].as_str().unwrap().starts_with("memory: `512MB` is not a quantity"), "{rows}");
}

#[test]
fn a_misspelt_kind_is_not_passed_over_in_silence() {
    let web = String::from_utf8_lossy(WEB).replace("Deployment", "Deploymnet");
    let output = qdeck(&[FILES[0], ("web.yaml", web.as_bytes())], &["preview", "nodes", "."]);
    assert!(String::from_utf8_lossy(&output.stderr).contains("no kind called Deploymnet"));
}
