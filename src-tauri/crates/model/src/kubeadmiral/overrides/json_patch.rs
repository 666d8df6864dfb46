//! JSON patches as KubeAdmiral's library applies them. Unlike RFC 6902, `replace` adds a map's missing key, and a
//! negative index counts from the end.

use serde_json::Value;

use crate::kubeadmiral::{Patch, template};
use crate::secrets::HIDDEN;

/// Why no patch can have this operator, if none can.
pub(super) fn bad_operator(operator: &str) -> Option<String> {
    match operator {
        "" | "replace" | "add" | "remove" | "test" => None,
        "copy" | "move" => Some(format!("`{operator}` needs a `from`, which an override cannot state")),
        _ => Some(format!("`{operator}` is none of replace, add, remove and test")),
    }
}

/// Applies one patch to an object of `kind`.
pub(super) fn apply(kind: &str, object: &mut Value, Patch { op, path, value }: &Patch) -> Result<(), String> {
    bad_operator(op).map_or(Ok(()), Err)?;
    let keys: Vec<_> = path.split('/').skip(1).map(|key| key.replace("~1", "/").replace("~0", "~")).collect();
    let keys: Vec<_> = keys.iter().map(String::as_str).collect();
    let (last, parents) = keys.split_last().ok_or_else(|| format!("`{path}` is not a JSON pointer"))?;
    let lacks = |depth: usize| format!("the object has no /{}", keys[..=depth].join("/"));
    let mut parent = object;
    for (depth, key) in parents.iter().enumerate() {
        fill_default(kind, parent, &keys[..=depth]);
        let child = match parent {
            Value::Object(fields) => fields.get_mut(*key),
            Value::Array(items) => position(key, items.len()).map(|index| &mut items[index]),
            _ => None,
        };
        parent = child.filter(|child| child.is_object() || child.is_array()).ok_or_else(|| lacks(depth))?;
    }
    if matches!(op.as_str(), "remove" | "test") {
        fill_default(kind, parent, &keys);
    }
    let missing = || lacks(parents.len());
    let test = |found: &Value| {
        // A secret's value is masked, and gets the benefit of the doubt.
        if found == value || found == HIDDEN { Ok(()) } else { Err(format!("its test of {path} does not hold")) }
    };
    match (parent, op.as_str()) {
        (Value::Object(fields), "test") => test(fields.get(*last).unwrap_or(&Value::Null))?,
        (Value::Object(fields), "remove") => drop(fields.shift_remove(*last).ok_or_else(missing)?),
        (Value::Object(fields), _) => drop(fields.insert((*last).to_owned(), value.clone())),
        (Value::Array(items), "add") if *last == "-" => items.push(value.clone()),
        (Value::Array(items), "add") => {
            let index = position(last, items.len() + 1).ok_or_else(missing)?;
            items.insert(index, value.clone());
        }
        (Value::Array(items), op) => {
            let index = position(last, items.len()).ok_or_else(missing)?;
            match op {
                "test" => test(&items[index])?,
                "remove" => drop(items.remove(index)),
                _ => items[index] = value.clone(),
            }
        }
        _ => return Err(missing()),
    }
    Ok(())
}

fn position(key: &str, length: usize) -> Option<usize> {
    let index = key.parse::<i64>().ok()?;
    usize::try_from(if index < 0 { index + length as i64 } else { index }).ok().filter(|index| *index < length)
}

/// Gives `parent` the last of `keys`, if it lacks that and the host would fill it in.
fn fill_default(kind: &str, parent: &mut Value, keys: &[&str]) {
    if let Some(key) = keys.last().filter(|key| parent.is_object() && parent.get(**key).is_none())
        && let Some(default) = template::default_at(kind, keys, parent)
    {
        parent[*key] = default;
    }
}
