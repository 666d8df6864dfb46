//! What an update changes in the checks: the server lets a value that breaks the schema stay while it is unchanged.

use std::collections::HashMap;

use qd_model::Finding;
use serde_json::Value;

use super::ids::TOLERATED;
use super::walk::{identity, identity_keys};
use crate::schema::Schema;

/// Turns an error into a warning. It is still told, since a file may never have been applied.
pub(super) fn tolerate(finding: &mut Finding) {
    (finding.rule, finding.severity) = (TOLERATED.id.to_owned(), TOLERATED.severity);
    finding.message += " The server lets an unchanged value stay, but would refuse it in a new object.";
}

/// Puts the items of the old value's sets and keyed lists in the order of the new, so that plain equality ignores it.
pub(super) fn align(old: &mut Value, new: &Value, schema: Schema) {
    match (old, new) {
        (Value::Object(fields), _) => {
            for (key, value) in fields {
                schema.field(key).into_iter().for_each(|field| align(value, &new[key], field));
            }
        }
        (Value::Array(old), Value::Array(new)) => {
            let Some(each) = schema.item() else { return };
            let Some(keys) = identity_keys(schema) else {
                return old.iter_mut().zip(new).for_each(|(old, new)| align(old, new, each));
            };
            let positions: HashMap<_, _> = new.iter().map(|item| identity(item, &keys)).zip(0..).collect();
            let position = |item: &Value| positions.get(&identity(item, &keys)).copied().unwrap_or(new.len());
            old.sort_by_cached_key(position);
            for item in old {
                new.get(position(item)).into_iter().for_each(|new| align(item, new, each));
            }
        }
        _ => {}
    }
}
