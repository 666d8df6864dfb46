//! Lenient access to untyped JSON, for drafts and schemas. Objects from a connection have typed models instead.

use serde_json::Value;

/// Reads fields of a [`Value`] by a dotted path such as `"spec.replicas"`; `""` is the value itself. A field that is
/// missing or has the wrong type reads as empty.
pub trait Json {
    /// The field's value, or null.
    fn at(&self, keys: &str) -> &Value;

    /// True if the field is present and not null.
    fn has(&self, keys: &str) -> bool {
        !self.at(keys).is_null()
    }

    /// The field's string, or `""`.
    fn text(&self, keys: &str) -> &str {
        self.at(keys).as_str().unwrap_or_default()
    }

    /// The field's string, unless it is missing or empty.
    fn stated(&self, keys: &str) -> Option<&str> {
        Some(self.text(keys)).filter(|text| !text.is_empty())
    }

    /// The field's integer.
    fn int(&self, keys: &str) -> Option<i64> {
        self.at(keys).as_i64()
    }

    /// The field's boolean, or false.
    fn flag(&self, keys: &str) -> bool {
        self.at(keys).as_bool().unwrap_or(false)
    }

    /// The items of a list field.
    fn list(&self, keys: &str) -> &[Value] {
        self.at(keys).as_array().map_or(&[], Vec::as_slice)
    }

    /// The items of a list field that are strings.
    fn texts(&self, keys: &str) -> impl Iterator<Item = &str> {
        self.list(keys).iter().filter_map(Value::as_str)
    }

    /// The keys and values of a map field.
    fn entries(&self, keys: &str) -> impl Iterator<Item = (&str, &Value)> {
        self.at(keys).as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
    }

    /// The field formatted for display: a string without quotes, nothing for null, and anything else as JSON.
    fn shown(&self, keys: &str) -> String {
        match self.at(keys) {
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            other => other.to_string(),
        }
    }
}

impl Json for Value {
    fn at(&self, keys: &str) -> &Value {
        if keys.is_empty() { self } else { keys.split('.').fold(self, |value, key| &value[key]) }
    }
}
