//! Tolerant reading of documents: a missing or misshapen field reads as empty.

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::Quantity;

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

    fn quantity(&self, keys: &str) -> Option<Quantity> {
        Some(self.at(keys)).filter(|value| !value.is_null()).and_then(|value| Quantity::from_json(value).ok())
    }

    /// An RFC 3339 time, in seconds since 1970.
    fn time(&self, keys: &str) -> Option<i64> {
        self.stated(keys)?.parse::<jiff::Timestamp>().ok().map(jiff::Timestamp::as_second)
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

/// A model, or why the object does not fit it.
pub type Readable<T> = Result<T, String>;

/// Reads a typed model as Go servers do: a null field is an absent one.
pub fn read<T: DeserializeOwned + Default>(value: &Value) -> Readable<T> {
    if value.is_null() {
        Ok(T::default())
    } else {
        T::deserialize(without_nulls(value)).map_err(|error| error.to_string())
    }
}

fn without_nulls(value: &Value) -> Value {
    match value {
        Value::Object(map) => {
            map.iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| (key, without_nulls(value))).collect()
        }
        Value::Array(items) => items.iter().map(without_nulls).collect(),
        scalar => scalar.clone(),
    }
}
