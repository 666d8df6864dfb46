//! The models against KubeAdmiral's examples and recorded decisions, and against misshapen objects.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use qd_manifest::Json;
use serde::Serialize;
use serde_json::{Value, json};

use super::*;
use crate::{KindId, Model, from_json, from_value_strict};

fn examples() -> Vec<Value> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../../shared/kubeadmiral");
    let mut documents = Vec::new();
    for file in fs::read_dir(folder.join("examples")).unwrap().map(|entry| entry.unwrap().path()) {
        if file.extension().is_some_and(|extension| extension == "yaml") {
            let text = fs::read_to_string(file).unwrap();
            documents.extend(qd_manifest::read(&text).unwrap().into_iter().map(|document| document.value));
        }
    }
    for file in ["cases.jsonl", "overrides.jsonl"] {
        for line in fs::read_to_string(folder.join(file)).unwrap().lines() {
            documents.extend_from_slice(serde_json::from_str::<Value>(line).unwrap().list("objects"));
        }
    }
    documents
}

/// Reads a document strictly, and writes back the parts that `write` picks.
fn round_trip<M: Model>(document: &Value, write: impl Fn(M) -> Value) -> Value {
    let model: M = from_value_strict(document).unwrap_or_else(|error| panic!("{error}: {document}"));
    assert_eq!(&*model.meta().name, document.text("metadata.name"));
    write(model)
}

fn valid<T: Serialize>(part: Checked<T>) -> Value {
    json!(part.into_result().unwrap())
}

/// Checks each field that both have, and collects the paths of those that only the original has.
fn compare(original: &Value, written: &Value, path: &str, dropped: &mut BTreeSet<String>) {
    match (original, written) {
        (Value::Null, _) => {}
        (Value::Object(fields), Value::Object(kept)) => {
            for (key, field) in fields {
                match kept.get(key) {
                    Some(kept) => compare(field, kept, &format!("{path}.{key}"), dropped),
                    None if *field == json!([]) => {}
                    None => dropped.extend([format!("{path}.{key}")]),
                }
            }
        }
        (Value::Array(items), Value::Array(kept)) if items.len() == kept.len() => {
            items.iter().zip(kept).for_each(|(item, kept)| compare(item, kept, path, dropped));
        }
        _ => assert_eq!(original, written, "{path}"),
    }
}

#[test]
#[ignore = "needs KubeAdmiral's examples in ../shared"]
fn the_models_round_trip_every_example() {
    let mut dropped = BTreeSet::new();
    for document in &examples() {
        let kind = KindId::stated_by(document).unwrap_or_default();
        let policy = |model: PropagationPolicy| json!({"spec": valid(model.spec)});
        let object = |model: FederatedObject| json!({"spec": model.spec, "status": model.status});
        let mut written = match &*kind {
            CLUSTER => round_trip(
                document,
                |model: FederatedCluster| json!({"spec": valid(model.spec), "status": model.status.map(valid)}),
            ),
            POLICY => round_trip(document, policy),
            CLUSTER_POLICY => round_trip(document, |ClusterPropagationPolicy(model)| policy(model)),
            OVERRIDE_POLICY => round_trip(document, |model: OverridePolicy| json!({"spec": model.spec})),
            CLUSTER_OVERRIDE_POLICY => round_trip(document, |ClusterOverridePolicy(model)| json!({"spec": model.spec})),
            PROFILE => round_trip(document, |model: SchedulingProfile| json!({"spec": valid(model.spec)})),
            OBJECT => round_trip(document, object),
            CLUSTER_OBJECT => round_trip(document, |ClusterFederatedObject(model)| object(model)),
            COLLECTED => round_trip(document, |model: CollectedStatus| json!({"clusters": model.clusters})),
            CLUSTER_COLLECTED => {
                round_trip(document, |ClusterCollectedStatus(model)| json!({"clusters": model.clusters}))
            }
            TYPE_CONFIG => round_trip(document, |model: FederatedTypeConfig| json!({"spec": model.spec})),
            WEBHOOK => round_trip(document, |_: SchedulerWebhook| json!({})),
            _ => continue,
        };
        for header in ["apiVersion", "kind", "metadata"] {
            written[header] = document[header].clone();
        }
        compare(document, &written, kind.name(), &mut dropped);
    }
    // The fields that the models leave out on purpose. One that a model misspells would be added to them.
    assert_eq!(
        Vec::from_iter(dropped),
        [
            "CollectedStatus.lastUpdateTime",
            "FederatedTypeConfig.spec.autoMigration",
            "FederatedTypeConfig.spec.controllers",
            "FederatedTypeConfig.spec.pathDefinition.availableReplicasStatus",
            "FederatedTypeConfig.spec.pathDefinition.labelSelector",
            "FederatedTypeConfig.spec.pathDefinition.readyReplicasStatus",
            "FederatedTypeConfig.spec.pathDefinition.replicasStatus",
            "FederatedTypeConfig.spec.statusAggregation",
            "FederatedTypeConfig.spec.statusCollection"
        ]
    );
}

#[test]
fn a_misshapen_patch_costs_a_federated_object_only_that_patch() {
    let controller = "kubeadmiral.io/global-scheduler";
    let patches = json!([7, {"path": "/spec/replicas", "value": 3}]);
    let object = json!({"spec": {
        "placements": [{"controller": controller, "placement": [{"cluster": "a"}]}],
        "overrides": [{"controller": controller, "clusters": [{"cluster": "a", "patches": patches}]}],
    }});
    let summary = from_json::<ClusterFederatedObject>(&object.to_string()).summary();
    assert_eq!(show_placement(&summary.current("spec.replicas")), "a 3");
}

#[test]
fn a_federated_object_with_a_misshapen_part_is_not_called_propagated() {
    let object = json!({
        "spec": {
            "placements": [{"controller": "c", "placement": [{"cluster": "a"}, {"cluster": "b"}]}],
            "overrides": [{"controller": "c", "clusters": [{"cluster": "a", "patches": null}]}],
        },
        "status": {
            "conditions": [{"type": "Propagated", "status": "True"}],
            "clusters": [{"cluster": "a", "status": "OK"}, {"cluster": "b", "status": "OK"}],
        },
    });
    let word = |object: &Value| from_json::<FederatedObject>(&object.to_string()).summary().propagation().1.to_owned();
    assert_eq!(word(&object), "Propagated");
    for part in [
        "/spec/placements/0/placement/1",
        "/spec/overrides",
        "/spec/overrides/0/clusters/0/patches",
        "/status",
        "/status/clusters",
        "/status/clusters/1",
    ] {
        for junk in [json!(7), json!("UpdateFailed"), json!(["b", "OK"])] {
            let mut broken = object.clone();
            *broken.pointer_mut(part).unwrap() = junk;
            assert_eq!(word(&broken), "Unreadable", "{broken}");
        }
    }
}

#[test]
fn the_summary_of_a_federated_secret_holds_none_of_its_data() {
    let metadata = json!({"name": "db", "annotations": {"note": "hunter2"}});
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": {"key": "hunter2"}});
    let summary = from_json::<FederatedObject>(&json!({"spec": {"template": secret}}).to_string()).summary();
    assert_eq!(summary.source.name, "db");
    assert!(!format!("{summary:?}").contains("hunter2"));
}

#[test]
fn a_policy_with_a_misshapen_field_keeps_its_name_and_says_why_it_is_refused() {
    let policy: PropagationPolicy = from_json(r#"{"metadata": {"name": "p"}, "spec": {"maxClusters": "two"}}"#);
    assert_eq!(&*policy.meta().name, "p");
    assert!(policy.summary().unwrap_err().contains("two"));
}
