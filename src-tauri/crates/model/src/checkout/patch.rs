//! Kustomize's three ways to change an object, followed closely enough to tell which fields it ends up with.

use qd_manifest::Json;
use serde_json::{Map, Value, json};

/// The fields by which Kubernetes' lists are merged, the more particular first.
const MERGE_KEYS: &[&str] = &["mountPath", "devicePath", "containerPort", "port", "name", "ip", "topologyKey"];

/// Lays a strategic merge patch over a value. A deleted value becomes null.
pub(super) fn merge(value: &mut Value, patch: &Value) {
    match (&mut *value, patch) {
        _ if patch.text("$patch") == "delete" => *value = Value::Null,
        (Value::Object(fields), Value::Object(changes)) if patch.text("$patch") != "replace" => {
            for (key, change) in changes.iter().filter(|(key, _)| !key.starts_with('$')) {
                merge(fields.entry(key).or_insert(Value::Null), change);
                if fields[key].is_null() {
                    fields.shift_remove(key);
                }
            }
        }
        (Value::Array(items), Value::Array(changes))
            if !changes.is_empty() && changes.iter().all(|own| merge_key(own).is_some()) =>
        {
            for change in changes {
                let key = merge_key(change).unwrap_or_default();
                match items.iter_mut().find(|item| item[key] == change[key]) {
                    Some(item) => merge(item, change),
                    None if change.has("$patch") => {}
                    None => items.push(change.clone()),
                }
            }
            items.retain(|item| !item.is_null());
        }
        _ => *value = patch.clone(),
    }
}

fn merge_key(item: &Value) -> Option<&'static str> {
    MERGE_KEYS.iter().copied().find(|key| item.has(key))
}

/// Carries out one JSON Patch operation that adds, replaces or removes. One that does not fit changes nothing.
pub(super) fn operate(object: &mut Value, operation: &Value) {
    let Some((parent, last)) = operation.text("path").rsplit_once('/') else { return };
    let (key, value) = (last.replace("~1", "/").replace("~0", "~"), operation["value"].clone());
    match (object.pointer_mut(parent), operation.text("op")) {
        (Some(Value::Object(fields)), "add" | "replace") => drop(fields.insert(key, value)),
        (Some(Value::Object(fields)), "remove") => drop(fields.shift_remove(&key)),
        (Some(Value::Array(items)), verb) => match (verb, key.parse::<usize>().ok().filter(|at| *at < items.len())) {
            ("add", at) => items.insert(at.unwrap_or(items.len()), value),
            ("replace", Some(at)) => items[at] = value,
            ("remove", Some(at)) => drop(items.remove(at)),
            _ => {}
        },
        _ => {}
    }
}

/// Marks the fields at a replacement's path, such as `spec.containers.[name=web].image`, as values that are not known.
pub(super) fn replace(value: &mut Value, path: &str) {
    if path.is_empty() {
        *value = json!("${replacement}");
        return;
    }
    let (step, rest) = match path.strip_prefix('[') {
        Some(inside) => {
            inside.split_once(']').map_or((inside, ""), |(step, rest)| (step, rest.trim_start_matches('.')))
        }
        None => path.split_once('.').unwrap_or((path, "")),
    };
    if value.is_null() {
        *value = Map::new().into();
    }
    match value {
        Value::Array(items) => {
            let is_meant = |index: usize, item: &Value| match step.split_once('=') {
                Some((key, wanted)) => item.shown(key) == wanted,
                None => step == "*" || step.parse() == Ok(index),
            };
            let meant = items.iter_mut().enumerate().filter(|(index, item)| is_meant(*index, item));
            meant.for_each(|(_, item)| replace(item, rest));
        }
        // Objects nest no deeper than this, and the path is a stranger's text.
        Value::Object(fields) if rest.len() < 1000 => replace(fields.entry(step).or_insert(Value::Null), rest),
        _ => {}
    }
}
