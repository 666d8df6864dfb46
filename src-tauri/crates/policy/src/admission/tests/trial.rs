//! The pod that is sent for a dry run, and what is made of the answer.

use qd_manifest::Json;
use qd_model::NoteLevel;
use serde_json::json;

use super::*;
use crate::admission::TrialPod;
use crate::testing::transition;

fn trial(stored: &str, written: &str) -> Option<TrialPod> {
    TrialPod::of(&transition(stored, written, "").changes[0])
}

#[test]
fn only_a_change_that_makes_pods_is_tried() {
    let web = |replicas, resources| workload("Deployment", "web", &format!("replicas: {replicas}"), &app(resources));
    let is_tried = |written: String| trial(&web(2, ""), &written).is_some();
    assert_eq!([web(3, ""), web(1, "limits: {cpu: 1}")].map(is_tried), [true; 2]);
    assert_eq!([web(2, ""), web(1, ""), web(0, "limits: {cpu: 1}"), running("a", "web", "")].map(is_tried), [false; 4]);
}

#[test]
fn a_stateful_sets_pod_has_its_claims_its_labels_and_its_owner() {
    let spec = format!("volumes: [{{name: data, emptyDir: {{}}}}], {}", app(""));
    let set = workload("StatefulSet", "db", "volumeClaimTemplates: [{metadata: {name: data}}]", &spec);
    let pod = trial("", &set).unwrap().document;
    assert_eq!(pod["spec"]["volumes"], json!([{"name": "data", "persistentVolumeClaim": {"claimName": "data-db-0"}}]));
    assert_eq!([pod.text("metadata.generateName"), pod.text("metadata.labels.app")], ["db-", "db"]);
    assert_eq!(pod["metadata"]["ownerReferences"][0]["kind"], "StatefulSet");
}

#[test]
fn a_replication_controller_is_tried_too() {
    let spec = format!("spec: {{template: {{spec: {{{}}}}}}}", app(""));
    let pod = trial("", &document("v1", "ReplicationController", "web", &spec)).unwrap().document;
    let owner = &pod["metadata"]["ownerReferences"][0];
    assert_eq!([owner.text("apiVersion"), owner.text("kind")], ["v1", "ReplicationController"]);
}

#[test]
fn what_a_webhook_adds_is_named_and_a_limit_ranges_default_is_not() {
    let trial = trial("", &workload("Deployment", "web", "", &app(""))).unwrap();
    let predicted = trial.predict(&snapshot(&range("{type: Container, defaultRequest: {cpu: 1}}"))).unwrap();
    let app = json!({"name": "app", "resources": {"requests": {"cpu": "1"}}});
    let additions = |containers| TrialPod::additions(&predicted, &json!({"spec": {"containers": containers}}));
    assert_eq!(additions(json!([app])), None);
    assert_eq!(additions(json!([app, {"name": "proxy"}])).unwrap().level, NoteLevel::Info);
    let note = additions(json!([app, {"name": "proxy", "resources": {"requests": {"cpu": "100m"}}}])).unwrap();
    assert_eq!(note.level, NoteLevel::Unchecked);
    assert!(note.text.starts_with("The server adds the container `proxy`, which gives each pod requests.cpu 1.1."));
}
