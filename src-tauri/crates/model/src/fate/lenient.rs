//! Field readers that never fail. Findings and fixes name a route by its place in the document, so a misshapen or null
//! entry must stay where it is, which [`from_value`] alone would not ensure.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::from_value;

pub(super) fn or_default<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(field: D) -> Result<T, D::Error> {
    Value::deserialize(field).map(|value| from_value(&value))
}

/// A list of structs, in which a misshapen item is an empty one.
pub(super) fn items<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(field: D) -> Result<Vec<T>, D::Error> {
    Ok(Value::deserialize(field)?.as_array().into_iter().flatten().map(from_value).collect())
}

/// Structs by key, in written order. A null entry is `None`, and a misshapen one is empty.
pub(super) fn entries<T: DeserializeOwned + Default>(
    value: &Value,
    keep: fn(&str) -> bool,
) -> Vec<(String, Option<T>)> {
    let kept = value.as_object().into_iter().flatten().filter(|(key, _)| keep(key));
    kept.map(|(key, entry)| (key.clone(), (!entry.is_null()).then(|| from_value(entry)))).collect()
}
