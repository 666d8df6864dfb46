//! Objects less what the API server assigns to them.

use serde_json::Value;

use crate::Json;
use crate::kubernetes::{CLAIM, JOB, NAMESPACE, POD, SERVICE, VOLUME};

pub(super) const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

const BOOKKEEPING: &[&str] = &[
    "creationTimestamp",
    "deletionGracePeriodSeconds",
    "deletionTimestamp",
    "generation",
    "managedFields",
    "resourceVersion",
    "selfLink",
    "uid",
];

const CONTROLLER_ANNOTATIONS: &[&str] = &[
    "deployment.kubernetes.io/revision",
    "deprecated.daemonset.template.generation",
    "pv.kubernetes.io/bind-completed",
    "pv.kubernetes.io/bound-by-controller",
    "volume.beta.kubernetes.io/storage-provisioner",
    "volume.kubernetes.io/selected-node",
    "volume.kubernetes.io/storage-provisioner",
];

const JOB_LABELS: &[&str] =
    &["controller-uid", "job-name", "batch.kubernetes.io/controller-uid", "batch.kubernetes.io/job-name"];

/// The object without its status and the server's bookkeeping: the part that people write.
pub fn editable(object: &Value) -> Value {
    let mut object = without_bookkeeping(object);
    if object.has("metadata") {
        remove(&mut object, "", &["status"]);
    }
    object
}

pub(super) fn without_bookkeeping(object: &Value) -> Value {
    let mut object = object.clone();
    remove(&mut object, "/metadata", BOOKKEEPING);
    object
}

/// The object as it can be created again, without the addresses, bindings and generated fields of this one.
pub fn portable(kind: &str, original: &Value) -> Value {
    if kind.starts_with("podling/") {
        return crate::podling::request::portable(kind, original);
    }
    let mut object = editable(original);
    remove(&mut object, "/metadata/annotations", CONTROLLER_ANNOTATIONS);
    match kind {
        POD => portable_pod(&mut object),
        SERVICE if object.text("spec.clusterIP") != "None" => {
            remove(&mut object, "/spec", &["clusterIP", "clusterIPs"])
        }
        JOB if !object.flag("spec.manualSelector") => {
            remove(&mut object, "/spec", &["selector"]);
            remove(&mut object, "/metadata/labels", JOB_LABELS);
            remove(&mut object, "/spec/template/metadata/labels", JOB_LABELS);
        }
        CLAIM if original["metadata"]["annotations"].get("pv.kubernetes.io/bound-by-controller").is_some() => {
            remove(&mut object, "/spec", &["volumeName"]);
        }
        VOLUME => remove(&mut object, "/spec/claimRef", &["uid", "resourceVersion"]),
        NAMESPACE => remove(&mut object, "/spec", &["finalizers"]),
        _ => {}
    }
    for map in ["annotations", "labels"] {
        if object["metadata"][map].as_object().is_some_and(serde_json::Map::is_empty) {
            remove(&mut object, "/metadata", &[map]);
        }
    }
    object
}

fn portable_pod(pod: &mut Value) {
    remove(pod, "/spec", &["nodeName", "priority", "overhead", "ephemeralContainers"]);
    let drop_token = |owner: &mut Value, list: &str| {
        if let Some(items) = owner.get_mut(list).and_then(Value::as_array_mut) {
            items.retain(|item| !item.text("name").starts_with("kube-api-access-"));
            if items.is_empty() {
                remove(owner, "", &[list]);
            }
        }
    };
    let Some(spec) = pod.get_mut("spec") else { return };
    drop_token(spec, "volumes");
    for containers in ["containers", "initContainers"] {
        for container in spec.get_mut(containers).and_then(Value::as_array_mut).into_iter().flatten() {
            drop_token(container, "volumeMounts");
        }
    }
}

fn remove(object: &mut Value, pointer: &str, keys: &[&str]) {
    if let Some(map) = object.pointer_mut(pointer).and_then(Value::as_object_mut) {
        map.retain(|key, _| !keys.contains(&key.as_str()));
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_pod_loses_its_node_and_its_injected_token() {
        let token = json!({"name": "kube-api-access-x1"});
        let pod = json!({
            "metadata": {"name": "web", "uid": "1", "resourceVersion": "9"},
            "spec": {"nodeName": "n1", "volumes": [{"name": "data"}, token], "containers": [{"volumeMounts": [token]}]},
            "status": {"phase": "Running"},
        });
        let expected =
            json!({"metadata": {"name": "web"}, "spec": {"volumes": [{"name": "data"}], "containers": [{}]}});
        assert_eq!(portable(POD, &pod), expected);
    }

    #[test]
    fn a_service_loses_its_address_unless_it_is_headless() {
        let service = |address: &str| json!({"spec": {"clusterIP": address, "clusterIPs": [address]}});
        assert_eq!(portable(SERVICE, &service("10.0.0.7")), json!({"spec": {}}));
        assert_eq!(portable(SERVICE, &service("None")), service("None"));
    }
}
