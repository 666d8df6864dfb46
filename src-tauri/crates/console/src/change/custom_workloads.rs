//! Custom objects that describe pods, such as an Argo Rollout. Only their operator knows what it makes of them.

use qd_model::kubernetes::AnyObject;
use qd_model::{Note, NoteLevel, Object, catalog, from_value};
use qd_policy::ObjectChange;
use serde_json::Value;

/// Says that nothing previews the new pods of a custom object that gains replicas, or has containers and another spec.
pub(super) fn unchecked(change: &ObjectChange) -> Option<Note> {
    let after = change.after.as_ref().filter(|_| catalog::find(&change.kind).is_none())?;
    let (old_replicas, old_spec) = change.before.as_ref().map(replicas_and_rest).unwrap_or_default();
    let (replicas, spec) = replicas_and_rest(after);
    let text = "An operator makes its pods, so whether they would be admitted, find a node and start is not known.";
    (replicas > old_replicas || spec != old_spec && holds_containers(&spec))
        .then(|| Note::new(NoteLevel::Unchecked, text))
}

fn replicas_and_rest(object: &Object) -> (i64, Value) {
    let mut spec = object.value["spec"].clone();
    spec.as_object_mut().map(|fields| fields.shift_remove("replicas"));
    (from_value::<AnyObject>(&object.value).spec.replicas.unwrap_or(0), spec)
}

/// Whether there is a list of containers anywhere in it, as a pod's spec has.
fn holds_containers(value: &Value) -> bool {
    match value {
        Value::Object(fields) => value["containers"][0].is_object() || fields.values().any(holds_containers),
        Value::Array(items) => items.iter().any(holds_containers),
        _ => false,
    }
}
