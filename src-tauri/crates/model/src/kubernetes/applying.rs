//! Applying files: the order of their objects, and the mark by which pruning knows its own.

use serde_json::Value;

use super::managers::{MANAGER, ManagedFields};
use super::{CLUSTER_ROLE, CRD, NAMESPACE, ObjectMeta, PRIORITY_CLASS, ROLE, RUNTIME_CLASS, SERVICE_ACCOUNT};

/// Marks objects that an apply created. `managedFields` cannot tell those from objects that it only changed.
const CREATED_BY: &str = "quarterdeck/created-by";

/// The order in which kinds are applied, lowest first. The server refuses objects whose namespace, kind, account, class or role is missing.
pub fn rank(kind: &str) -> u8 {
    match kind {
        NAMESPACE => 0,
        CRD => 1,
        SERVICE_ACCOUNT | PRIORITY_CLASS | RUNTIME_CLASS | ROLE | CLUSTER_ROLE => 2,
        _ => 3,
    }
}

/// Whether `--prune` may delete the object. Controllers copy annotations, so the mark alone is not enough.
pub fn was_created_by_apply(object: &Value) -> bool {
    is_marked(object)
        && ManagedFields::of(object).iter().any(|entry| entry.manager == MANAGER && entry.is_apply())
        && ObjectMeta::of(object).controller().is_none()
}

/// Whether the object carries the annotation that an apply gives to what it creates.
pub fn is_marked(object: &Value) -> bool {
    object["metadata"]["annotations"][CREATED_BY] == "apply"
}

/// The manifest with the mark, if it creates its object or an earlier apply did.
pub fn marked(mut manifest: Value, live: Option<&Value>) -> Value {
    let Some(metadata) = manifest.get_mut("metadata").and_then(Value::as_object_mut) else { return manifest };
    if live.is_none_or(is_marked) {
        let annotations = metadata.entry("annotations").or_insert(Value::Null);
        if annotations.is_object() || annotations.is_null() {
            annotations[CREATED_BY] = "apply".into();
        }
    } else if let Some(annotations) = metadata.get_mut("annotations").and_then(Value::as_object_mut) {
        annotations.shift_remove(CREATED_BY);
    }
    manifest
}

/// A dump names its owners by the uids that they had then, and the collector deletes an object whose owners are gone.
pub fn without_owners(mut dump: Value) -> Value {
    if let Some(metadata) = dump.get_mut("metadata").and_then(Value::as_object_mut) {
        metadata.shift_remove("ownerReferences");
    }
    dump
}
