//! The part of an object that KubeAdmiral sends on to the member clusters.

use qd_manifest::Json;
use serde_json::{Value, json};

use super::annotations::{CLUSTER_OVERRIDE_LABEL, CLUSTER_POLICY_LABEL, OVERRIDE_LABEL, POLICY_LABEL};
use crate::kubernetes::{CRON_JOB, DAEMON_SET, DEPLOYMENT, JOB, SERVICE, STATEFUL_SET};
use crate::secrets::HIDDEN;
use crate::{catalog, masked};

const HOST_LABELS: &[&str] = &[POLICY_LABEL, CLUSTER_POLICY_LABEL, OVERRIDE_LABEL, CLUSTER_OVERRIDE_LABEL];

/// The annotations under `kubeadmiral.io/` that stay on the host.
const HOST_ANNOTATIONS: &[&str] = &[
    "affinity",
    "applied-migration-configuration",
    "clusterSelector",
    "clusters-to-adopt",
    "conflict-resolution",
    "disable-following",
    "dry-run",
    "followers",
    "follows-object",
    "latest-replicaset-digests",
    "maxClusters",
    "migration-configuration",
    "no-auto-propagation",
    "no-scheduling",
    "orphan",
    "placements",
    "retain-replicas",
    "scheduling",
    "scheduling-mode",
    "sticky-cluster",
    "tolerations",
];

/// The document less its status and all that belongs to the host. Secret values are masked, since the store keeps it.
pub(super) fn of(kind: &str, document: &Value) -> Value {
    let mut template = masked(kind, document, None);
    let Some(fields) = template.as_object_mut() else { return json!({}) };
    fields.shift_remove("status");
    let is_sent = |key: &str| key.strip_prefix("kubeadmiral.io/").is_none_or(|own| !HOST_ANNOTATIONS.contains(&own));
    let stated = fields.get("metadata").unwrap_or(&Value::Null);
    let names = stated.entries("").filter(|(key, _)| ["name", "generateName", "namespace"].contains(key));
    let mut metadata: Value = names.map(|(key, value)| (key, value.clone())).collect();
    let labels = stated.entries("labels").filter(|(key, _)| !HOST_LABELS.contains(key));
    metadata["labels"] = labels.map(|(key, value)| (key, value.clone())).collect();
    let shown = |value: &Value| if catalog::is_secret(kind) { Value::from(HIDDEN) } else { value.clone() };
    let annotations = stated.entries("annotations").filter(|(key, _)| is_sent(key));
    metadata["annotations"] = annotations.map(|(key, value)| (key, shown(value))).collect();
    fields.insert("metadata".to_owned(), metadata);

    let assigned: &[(&str, &str)] = match kind {
        JOB if !document.flag("spec.manualSelector") => {
            &[("/spec/selector/matchLabels", "controller-uid"), ("/spec/template/metadata/labels", "controller-uid")]
        }
        SERVICE if document.text("spec.clusterIP") != "None" => &[("/spec", "clusterIP"), ("/spec", "clusterIPs")],
        _ => &[],
    };
    for (parent, key) in assigned {
        if let Some(Value::Object(fields)) = template.pointer_mut(parent) {
            fields.shift_remove(*key);
        }
    }
    stored(kind, template)
}

/// The object less what a server would not store: nulls, a workload's empty lists, and a variable's empty value.
pub(super) fn stored(kind: &str, mut object: Value) -> Value {
    fn prune(value: &mut Value, holder: &str, is_workload: bool) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| prune(item, holder, is_workload)),
            Value::Object(fields) => fields.retain(|key, field| {
                prune(field, key, is_workload);
                let is_empty = field.as_array().is_some_and(Vec::is_empty)
                    || (holder == "env" && key == "value" && field.as_str() == Some(""));
                !(field.is_null() || is_workload && is_empty)
            }),
            _ => {}
        }
    }
    prune(&mut object, "", catalog::pod_template_path(kind).is_some());
    if let Some(Value::Object(metadata)) = object.get_mut("metadata") {
        metadata.retain(|_, field| !field.as_object().is_some_and(|map| map.is_empty()));
    }
    object
}

/// What the host's API server puts at a path that a manifest leaves out. Patches meet the object as the host stored it.
pub(super) fn default_at(kind: &str, keys: &[&str], parent: &Value) -> Option<Value> {
    let rolling = match kind {
        DEPLOYMENT => json!({"maxSurge": "25%", "maxUnavailable": "25%"}),
        DAEMON_SET => json!({"maxSurge": 0, "maxUnavailable": 1}),
        _ => json!({"partition": 0}),
    };
    let pod_spec = catalog::pod_spec_path(kind).unwrap_or_default();
    let in_pod = keys.strip_prefix(&pod_spec.split('.').collect::<Vec<_>>()[..]).unwrap_or_default();
    Some(match (kind, keys, in_pod) {
        (_, ["metadata", "labels" | "annotations"], _)
        | (CRON_JOB, ["spec", "jobTemplate", "metadata"], _)
        | (CRON_JOB, ["spec", "jobTemplate", "spec", "template", "metadata"], _)
        | (_, _, ["securityContext"] | ["containers" | "initContainers", _, "resources"]) => json!({}),
        (DEPLOYMENT | STATEFUL_SET, ["spec", "replicas"], _) => json!(1),
        (DEPLOYMENT, ["spec", "strategy"], _) | (STATEFUL_SET | DAEMON_SET, ["spec", "updateStrategy"], _) => {
            json!({"type": "RollingUpdate", "rollingUpdate": rolling})
        }
        (DEPLOYMENT | DAEMON_SET, ["spec", "strategy" | "updateStrategy", "rollingUpdate"], _)
            if matches!(parent.text("type"), "" | "RollingUpdate") =>
        {
            rolling
        }
        (STATEFUL_SET, ["spec", "persistentVolumeClaimRetentionPolicy"], _) => {
            json!({"whenDeleted": "Retain", "whenScaled": "Retain"})
        }
        _ => return None,
    })
}
