//! `qdeck get`.

use serde_json::{Value, json};

use crate::{qdeck, refusal};

const PODS: &[u8] = b"
apiVersion: v1
kind: Pod
metadata: {name: web, namespace: shop, labels: {app: web}}
spec: {containers: [{name: app}]}
status:
  phase: Running
  containerStatuses: [{name: app, restartCount: 4, state: {waiting: {reason: CrashLoopBackOff}}}]
---
{apiVersion: v1, kind: Pod, metadata: {name: tool, namespace: ops}}
";

fn get(arguments: &[&str]) -> std::process::Output {
    qdeck(&[("pods.yaml", PODS)], &[&["get", "--folder", "."], arguments].concat())
}

#[test]
fn rows_are_keyed_by_column() {
    let rows: Value = serde_json::from_slice(&get(&["po", "-n", "shop", "--json"]).stdout).unwrap();
    let [row] = &rows.as_array().unwrap()[..] else { panic!("{rows}") };
    let shown = ["namespace", "name", "ready", "status", "restarts"].map(|key| row[key].clone());
    assert_eq!(json!(shown), json!(["shop", "web", "0/1", "CrashLoopBackOff", 4]));
}

#[test]
fn people_get_a_table_of_what_the_selector_matches() {
    let text = String::from_utf8(get(&["pods", "-A", "-l", "app!=web"]).stdout).unwrap();
    let names: Vec<_> = text.lines().filter_map(|line| line.split_whitespace().next()).collect();
    assert_eq!(names, ["NAME", "tool"]);
}

#[test]
fn an_unknown_kind_is_named() {
    assert!(refusal(get(&["gadgets"])).contains("no kind called gadgets"));
}
