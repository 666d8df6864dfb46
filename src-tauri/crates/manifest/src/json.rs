//! Tolerant reading of drafts and schemas: a missing or misshapen field reads as empty. Objects have typed models.

use serde_json::Value;

/// Each method takes plain keys joined by dots; `""` is the value itself.
pub trait Json {
    fn at(&self, keys: &str) -> &Value;

    fn has(&self, keys: &str) -> bool {
        !self.at(keys).is_null()
    }

    fn text(&self, keys: &str) -> &str {
        self.at(keys).as_str().unwrap_or_default()
    }

    /// The text, unless it is missing or empty.
    fn stated(&self, keys: &str) -> Option<&str> {
        Some(self.text(keys)).filter(|text| !text.is_empty())
    }

    fn int(&self, keys: &str) -> Option<i64> {
        self.at(keys).as_i64()
    }

    fn flag(&self, keys: &str) -> bool {
        self.at(keys).as_bool().unwrap_or(false)
    }

    fn list(&self, keys: &str) -> &[Value] {
        self.at(keys).as_array().map_or(&[], Vec::as_slice)
    }

    /// The strings of a list.
    fn texts(&self, keys: &str) -> impl Iterator<Item = &str> {
        self.list(keys).iter().filter_map(Value::as_str)
    }

    fn entries(&self, keys: &str) -> impl Iterator<Item = (&str, &Value)> {
        self.at(keys).as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
    }

    /// Any value as people read it: text without quotes, nothing for null.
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
