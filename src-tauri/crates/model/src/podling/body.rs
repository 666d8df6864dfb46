//! Turning a model into the body of a request.

use serde::Serialize;
use serde_json::{Value, json};

/// The maps whose keys the user chooses. An empty value in them is kept.
const USER_MAPS: [&str; 4] = ["env", "labels", "annotations", "selector"];

/// A model without its empty fields, at any depth.
pub(super) fn without_empty(model: &impl Serialize) -> Value {
    pruned(json!(model))
}

/// A model without its null fields. Those that are empty stay, and lose only the empty fields inside them.
pub(super) fn without_null(model: &impl Serialize) -> Value {
    pruned_fields(json!(model), Value::is_null)
}

pub(super) fn or_default(text: &mut String, default: &str) {
    if text.is_empty() {
        default.clone_into(text);
    }
}

fn pruned(value: Value) -> Value {
    pruned_fields(value, |value| [json!(null), json!(""), json!(0), json!([]), json!({})].contains(value))
}

fn pruned_fields(value: Value, is_dropped: fn(&Value) -> bool) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(pruned).collect(),
        Value::Object(fields) => fields
            .into_iter()
            .map(|(key, value)| if USER_MAPS.contains(&&*key) { (key, value) } else { (key, pruned(value)) })
            .filter(|(_, value)| !is_dropped(value))
            .collect(),
        scalar => scalar,
    }
}
