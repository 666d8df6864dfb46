//! Objects less what the API server assigns to them.

use qd_manifest::{Edit, FieldPath, Json};
use serde_json::Value;

use crate::catalog;
use crate::kubeadmiral::ACCOUNT_TOKEN_KEY;
use crate::kubernetes::managers::{MANAGER, ManagedFields};
use crate::kubernetes::{SECRET, remove_fields};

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

/// The part that people write: without server-set metadata, and without the status unless a person's tool wrote it.
pub fn editable(object: &Value) -> Value {
    // A custom kind with no status subresource stores a manifest's status like any other field.
    let states_status = |entry: &ManagedFields| {
        let is_persons = ["helm", "kubectl", MANAGER].iter().any(|tool| entry.manager.starts_with(tool));
        is_persons && entry.subresource.is_empty() && entry.owns_status()
    };
    let keeps_status = ManagedFields::of(object).iter().any(states_status);
    let mut object = without_bookkeeping(object);
    if object.has("metadata") && !keeps_status {
        remove_fields(&mut object, "", &["status"]);
    }
    object
}

/// The object without the metadata that the server maintains, such as its uid and its version.
pub fn without_bookkeeping(object: &Value) -> Value {
    let mut object = object.clone();
    remove_fields(&mut object, "/metadata", BOOKKEEPING);
    object
}

/// The object as it can be created again, without the addresses, bindings and generated fields of this one.
pub fn portable(kind: &str, original: &Value) -> Value {
    let mut object = (catalog::known(kind).portable)(editable(original));
    remove_fields(&mut object, "/metadata/annotations", CONTROLLER_ANNOTATIONS);
    for map in ["annotations", "labels"] {
        if object["metadata"][map].as_object().is_some_and(serde_json::Map::is_empty) {
            remove_fields(&mut object, "/metadata", &[map]);
        }
    }
    object
}

/// As [`portable`], for an object that takes the place of `original`. An address, node or volume that someone chose
/// for the original stays, and so does one that the user has changed.
pub fn restorable(kind: &str, wanted: &Value, original: &Value) -> Value {
    let (known, mut object) = (catalog::known(kind), portable(kind, wanted));
    let managed = ManagedFields::of(original).iter().map(ManagedFields::fields).collect::<Vec<_>>();
    for &field in known.assigned_unless_chosen {
        let (value, is_chosen) = (&wanted["spec"][field], managed.iter().any(|set| set.holds(&["spec", field])));
        if !value.is_null() && (is_chosen || *value != original["spec"][field]) && object["spec"].is_object() {
            object["spec"][field] = value.clone();
        }
    }
    (known.restorable)(object)
}

/// Whether a document was copied from a stored object, as opposed to written by hand.
pub fn is_copy(kind: &str, document: &Value) -> bool {
    is_dump(document) || (catalog::known(kind).has_server_defaults)(document)
}

/// Whether a document is a server's own printing of an object.
pub fn is_dump(document: &Value) -> bool {
    document.has("metadata.uid") || document.has("metadata.resourceVersion")
}

/// The fields in which two versions of an object differ, leaving out what the server keeps.
pub fn changed_fields(before: &Value, after: &Value) -> Vec<FieldPath> {
    Edit::between(&editable(before), &editable(after)).iter().map(|edit| edit.path().clone()).collect()
}

/// As [`changed_fields`], less what controllers write on their own: addresses, bindings, annotations and the like.
pub fn edited_fields(kind: &str, before: &Value, after: &Value) -> Vec<FieldPath> {
    let routine = ["annotations", "finalizers", "ownerReferences"].map(|field| FieldPath::of("metadata").key(field));
    let mut changed = changed_fields(&portable(kind, before), &portable(kind, after));
    let token = (kind == SECRET).then(|| FieldPath::of("data").key(ACCOUNT_TOKEN_KEY));
    changed.retain(|path| !routine.iter().chain(&token).any(|field| path.starts_with(field)));
    changed
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::kubernetes::{POD, SERVICE};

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
    fn a_restored_service_keeps_an_address_that_someone_chose() {
        let service = |owned: &str| {
            let managed = json!([{"manager": "kubectl", "fieldsV1": {"f:spec": {owned: {}}}}]);
            json!({"metadata": {"managedFields": managed}, "spec": {"clusterIP": "10.0.0.10", "clusterIPs": ["10.0.0.10"]}})
        };
        let restored = |service: Value| restorable(SERVICE, &service, &service)["spec"].clone();
        assert_eq!(restored(service("f:clusterIP")), json!({"clusterIP": "10.0.0.10"}));
        assert_eq!(restored(service("f:ports")), json!({}));
    }

    #[test]
    fn a_service_loses_its_address_unless_it_is_headless() {
        let service = |address: &str| json!({"spec": {"clusterIP": address, "clusterIPs": [address]}});
        assert_eq!(portable(SERVICE, &service("10.0.0.7")), json!({"spec": {}}));
        assert_eq!(portable(SERVICE, &service("None")), service("None"));
    }
}
