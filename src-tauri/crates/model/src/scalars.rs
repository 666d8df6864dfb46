//! The small values that models are made of.

use std::fmt;
use std::ops::Deref;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::Quantity;

/// Servers write an absent text as an empty one.
pub trait Stated {
    /// The text, unless it is empty.
    fn stated(&self) -> Option<&str>;
}

impl Stated for str {
    fn stated(&self) -> Option<&str> {
        Some(self).filter(|text| !text.is_empty())
    }
}

/// Text that people also write without quotes, such as a label's value or a quantity. A null reads as empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(from = "Value")]
pub struct Scalar(Option<String>);

impl Scalar {
    /// `None` if the text is no quantity.
    pub fn quantity(&self) -> Option<Quantity> {
        self.trim().parse().ok()
    }

    /// Whether nothing is written, as opposed to an empty text.
    pub fn is_null(&self) -> bool {
        self.0.is_none()
    }
}

impl From<Value> for Scalar {
    fn from(value: Value) -> Self {
        match value {
            Value::Null => Self::default(),
            Value::String(text) => Self(Some(text)),
            other => Self(Some(other.to_string())),
        }
    }
}

impl From<&str> for Scalar {
    fn from(text: &str) -> Self {
        Self(Some(text.to_owned()))
    }
}

impl From<String> for Scalar {
    fn from(text: String) -> Self {
        Self(Some(text))
    }
}

impl Deref for Scalar {
    type Target = str;

    fn deref(&self) -> &str {
        self.0.as_deref().unwrap_or_default()
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self)
    }
}

/// A number, or else a name or a percentage.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(untagged)]
pub enum IntOrString {
    Int(i64),
    String(String),
}

/// An RFC 3339 time, kept as seconds since 1970. It may be absent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(from = "Option<jiff::Timestamp>")]
pub struct Time(pub Option<i64>);

impl From<Option<jiff::Timestamp>> for Time {
    fn from(time: Option<jiff::Timestamp>) -> Self {
        Self(time.map(jiff::Timestamp::as_second))
    }
}

impl From<Time> for Option<i64> {
    fn from(time: Time) -> Self {
        time.0
    }
}

/// A map in its written order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Named<T>(Vec<(String, T)>);

impl<T> Named<T> {
    /// Each key and value, in written order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &T)> {
        self.0.iter().map(|(key, value)| (&**key, value))
    }
}

/// A map of scalars, such as annotations or a list of resources. As in Go, a null entry is an empty one.
pub type Pairs = Named<Scalar>;

impl Pairs {
    /// The value under a key.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.iter().find(|(own, _)| *own == key).map(|(_, value)| &**value)
    }

    /// The value under a key, if it is a quantity.
    pub fn quantity(&self, key: &str) -> Option<Quantity> {
        self.iter().find(|(own, _)| *own == key)?.1.quantity()
    }

    /// `key=value` for each entry.
    pub fn assignments(&self) -> impl Iterator<Item = String> {
        self.iter().map(|(key, value)| format!("{key}={value}"))
    }

    /// Sets a key, in place of any value that it had.
    pub fn insert(&mut self, key: &str, value: &str) {
        self.0.retain(|(own, _)| own != key);
        self.0.push((key.to_owned(), value.into()));
    }

    /// Adds a key that it does not have yet.
    pub(crate) fn push(&mut self, key: String, value: Scalar) {
        self.0.push((key, value));
    }

    /// Adds the entries of `defaults` whose keys it lacks.
    pub fn fill_from(&mut self, defaults: &Self) {
        let missing: Vec<_> = defaults.0.iter().filter(|(key, _)| self.get(key).is_none()).cloned().collect();
        self.0.extend(missing);
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Named<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Named<T> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}
