//! Custom objects that describe pods, such as an Argo Rollout. Only their operator knows what it makes of them.

use qd_model::{Note, NoteLevel, catalog};
use qd_policy::ObjectChange;
use serde_json::Value;

/// Says that nothing previews the pods of a custom workload that is new or has another spec.
pub(super) fn unchecked(change: &ObjectChange) -> Option<Note> {
    let [before, after] = [&change.before, &change.after].map(|side| side.as_ref()?.value.get("spec"));
    let text = "An operator makes its pods, so whether they would be admitted, find a node and start is not known.";
    (catalog::find(&change.kind).is_none() && before != after && after.is_some_and(holds_containers))
        .then(|| Note::new(NoteLevel::Unchecked, text))
}

/// Whether there is a list of containers with an image anywhere in it, as a pod's spec has.
fn holds_containers(value: &Value) -> bool {
    match value {
        Value::Object(fields) => value["containers"][0]["image"].is_string() || fields.values().any(holds_containers),
        Value::Array(items) => items.iter().any(holds_containers),
        _ => false,
    }
}
