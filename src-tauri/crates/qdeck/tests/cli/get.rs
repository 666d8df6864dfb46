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

const BERTHS: &[u8] = b"
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: berths.harbour.test}
spec:
  group: harbour.test
  scope: Cluster
  names: {kind: Berth, plural: berths}
  versions:
    - {name: v2, served: false, storage: true}
    - {name: v1beta3, served: true, storage: false}
    - name: v1
      served: true
      storage: false
      additionalPrinterColumns:
        - {name: Name, type: string, jsonPath: .spec.title}
        - {name: Free, type: boolean, jsonPath: .spec.free}
        - {name: Free, type: number, jsonPath: .spec.metres}
        - {name: Until, type: date, jsonPath: .spec.until}
---
apiVersion: harbour.test/v1
kind: Berth
metadata: {name: b-4, deletionTimestamp: '2025-01-01T00:00:00Z'}
spec: {title: North, free: true, metres: 7.5, until: '2999-01-01T00:00:00Z'}
";

#[test]
fn every_printer_column_of_the_served_version_has_a_key_of_its_own() {
    let output = qdeck(&[("berths.yaml", BERTHS)], &["get", "berths", "--folder", ".", "--json"]);
    let rows: Value = serde_json::from_slice(&output.stdout).unwrap();
    let shown = ["name", "name 2", "free 2", "free", "until", "deletion"].map(|key| rows[0][key].clone());
    assert_eq!(json!(shown), json!(["b-4", "North", "true", 7.5, "2999-01-01T00:00:00Z", "Terminating"]));
}

#[test]
fn a_date_to_come_reads_as_the_time_that_is_left() {
    let output = qdeck(&[("berths.yaml", BERTHS)], &["get", "berths", "--folder", "."]);
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(text.split("  ").map(str::trim).any(|cell| cell.starts_with("in 9") && cell.ends_with('y')), "{text}");
}

#[test]
fn an_unknown_kind_is_named() {
    assert!(refusal(get(&["gadgets"])).contains("no kind called gadgets"));
}

fn classes(descriptions: &[&str], arguments: &[&str]) -> String {
    let class = |(n, description): (usize, &&str)| {
        let metadata = json!({"name": format!("c{n}")});
        let class = json!({"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", "metadata": metadata, "description": description});
        format!("---\n{class}\n")
    };
    let file: String = descriptions.iter().enumerate().map(class).collect();
    let output = qdeck(&[("all.yaml", file.as_bytes())], &[&["get", "pc", "--folder", "."], arguments].concat());
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn one_long_cell_is_printed_whole_and_widens_no_other_row() {
    let long = "x".repeat(3000);
    let (with, without) = (classes(&["low", "港口", &long], &[]), classes(&["low", "港口"], &[]));
    assert!(with.starts_with(&without) && with.contains(&format!("{long}   all.yaml")), "{with}");
    assert!(without.contains("low           all.yaml") && without.contains("港口          all.yaml"), "{without}");
}

#[test]
fn invisible_characters_are_marked_for_people_and_escaped_for_programs() {
    let description = "a\u{202e}b\u{200b}\x1b[2J";
    assert!(classes(&[description], &[]).contains("a‹U+202E›b‹U+200B›‹U+001B›[2J"));
    let text = classes(&[description], &["--json"]);
    assert!(text.is_ascii());
    assert_eq!(serde_json::from_str::<Value>(&text).unwrap()[0]["description"], description);
}
