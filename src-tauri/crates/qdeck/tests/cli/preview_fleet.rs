//! `qdeck preview fleet`.

use serde_json::{Value, json};

use crate::{qdeck, refusal};

const FLEET: &[u8] = b"
apiVersion: core.kubeadmiral.io/v1alpha1
kind: FederatedCluster
metadata: {name: east}
status:
  conditions: [{type: Joined, status: 'True'}, {type: Ready, status: 'True'}]
  apiResourceTypes: [{group: apps, version: v1, kind: Deployment}]
---
apiVersion: core.kubeadmiral.io/v1alpha1
kind: PropagationPolicy
metadata: {name: capped}
spec: {schedulingMode: Divide, placement: [{cluster: east, preferences: {maxReplicas: 3}}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {kubeadmiral.io/propagation-policy-name: capped}}
spec: {replicas: 5, template: {spec: {}}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: lost, labels: {kubeadmiral.io/propagation-policy-name: gone}}
";

#[test]
fn each_workload_gets_a_placement_or_an_error() {
    let output = qdeck(&[("fleet.yaml", FLEET)], &["preview", "fleet", "fleet.yaml", "--json"]);
    let rows: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(output.status.success());
    assert_eq!(
        (&rows[0]["placement"], &rows[0]["warnings"][0]["id"]),
        (&json!({"east": 3}), &json!("replicas-dropped"))
    );
    assert_eq!(rows[1]["error"], "PolicyNotFound");

    let table = String::from_utf8(qdeck(&[("fleet.yaml", FLEET)], &["preview", "fleet", "."]).stdout).unwrap();
    assert!(table.contains("east 3") && table.contains("default/web: Only 3 of 5 replicas"), "{table}");
}

#[test]
fn overrides_are_previewed_and_validated() {
    let fleet = String::from_utf8_lossy(FLEET)
        .replace("-name: capped}", "-name: capped, kubeadmiral.io/override-policy-name: o}");
    let run = |command: &[&str], patch: &str| {
        let head = "apiVersion: core.kubeadmiral.io/v1alpha1\nkind: OverridePolicy\nmetadata: {name: o}";
        let text = format!("{fleet}---\n{head}\nspec: {{overrideRules: [{{overriders: {{jsonpatch: [{patch}]}}}}]}}\n");
        let output = qdeck(&[("fleet.yaml", text.as_bytes())], &[command, &["fleet.yaml", "--json"]].concat());
        serde_json::from_slice::<Value>(&output.stdout).unwrap()
    };
    let web = &run(&["preview", "fleet"], "{path: /spec/replicas, value: 4}")[0];
    assert_eq!((&web["placement"], &web["sent"]), (&json!({"east": 3}), &json!({"east": 4})));
    assert_eq!(web["received"]["east"]["spec"]["replicas"], 4);

    let broken = "{operator: remove, path: /spec/paused}";
    assert_eq!(run(&["preview", "fleet"], broken)[0]["overrideError"], true);
    let findings = run(&["validate"], broken);
    let found = findings.as_array().unwrap().iter().find(|finding| finding["rule"] == "fleet.override-fails");
    assert_eq!(found.unwrap()["path"], "spec.overrideRules[0].overriders.jsonpatch[0]");
}

#[test]
fn unusable_input_is_refused_by_name() {
    assert!(refusal(qdeck(&[("bad.yaml", b"a: [")], &["preview", "fleet", "bad.yaml"])).contains("bad.yaml"));
    assert!(refusal(qdeck(&[("a.yaml", FLEET)], &["preview", "fleet", "--now", "noon", "a.yaml"])).contains("noon"));
}
