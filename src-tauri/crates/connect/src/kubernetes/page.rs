//! Reading lists and watch events one object at a time, so that one odd object costs only itself.

use std::fmt;

use qd_spec::{KindInfo, Object};
use serde::de::{DeserializeSeed, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::resource::key_of;
use crate::{Error, Result};

#[derive(Deserialize)]
pub(super) struct Page<'a> {
    #[serde(default)]
    pub metadata: Value,
    #[serde(borrow, default)]
    pub items: Option<Vec<&'a RawValue>>,
}

#[derive(Deserialize)]
pub(super) struct Change<'a> {
    #[serde(rename = "type")]
    pub what: &'a str,
    #[serde(borrow)]
    pub object: &'a RawValue,
}

pub(super) fn parse<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T> {
    serde_json::from_slice(bytes).map_err(|error| {
        Error::failed(format!("The server sent JSON that cannot be read, at byte {}.", error.column()))
    })
}

/// The object with its `apiVersion` and `kind`, which lists leave out, and without `managedFields`.
/// Of one that cannot be read whole, such as one nested too deeply, the metadata still makes a row.
pub(super) fn object(raw: &RawValue, kind: &KindInfo) -> Option<Object> {
    let read = |keeps| {
        let typed = [("apiVersion", &*kind.api_version), ("kind", kind.id.name())];
        let start = typed.into_iter().map(|(key, value)| (key.to_owned(), value.into())).collect();
        Fields { start, keeps }.deserialize(&mut serde_json::Deserializer::from_str(raw.get()))
    };
    let value = read(|_| true).or_else(|_| read(|field| field == "metadata"));
    let value = value.inspect_err(|_| tracing::warn!(kind = %kind.id, "skipped an unreadable object")).ok()?;
    Some(Object { kind: kind.id.clone(), key: key_of(&value), value })
}

/// Reads a map without building the fields that it does not keep.
struct Fields {
    start: Map<String, Value>,
    keeps: fn(&str) -> bool,
}

impl<'de> DeserializeSeed<'de> for Fields {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for Fields {
    type Value = Value;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut fields = self.start;
        while let Some(key) = access.next_key::<String>()? {
            if !(self.keeps)(&key) {
                access.next_value::<IgnoredAny>()?;
            } else if key == "metadata" {
                let metadata = Self { start: Map::new(), keeps: |field| field != "managedFields" };
                fields.insert(key, access.next_value_seed(metadata)?);
            } else {
                fields.insert(key, access.next_value()?);
            }
        }
        Ok(fields.into())
    }
}
