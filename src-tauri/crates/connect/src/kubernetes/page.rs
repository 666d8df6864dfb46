//! Reading lists and watch events one object at a time, so that one odd object costs only itself.

use std::fmt;

use qd_spec::{Json, KindInfo, Object};
use serde::de::{DeserializeSeed, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::api::{Api, Call};
use super::resource::{Resource, escaped, key_of};
use super::secrets;
use crate::{Error, Result};

/// How many objects to ask for at a time.
pub(super) const PAGE: u32 = 2500;

/// How much of each object a subscription asks for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent {
    Whole,
    /// For Secrets: the server's table, which has each one's metadata, type and number of keys.
    WithoutValues,
}

impl Extent {
    pub fn request(self, path: String) -> Call {
        match self {
            Self::Whole => Call::get(path),
            Self::WithoutValues => Call::get(path).accepting("application/json;as=Table;g=meta.k8s.io;v=v1"),
        }
    }

    /// An item of a page.
    pub fn item(self, raw: &RawValue, kind: &KindInfo) -> Option<Object> {
        match self {
            Self::Whole => object(raw, kind),
            Self::WithoutValues => secrets::from_row(&serde_json::from_str(raw.get()).ok()?),
        }
    }

    /// The object of a watch event.
    pub fn changed(self, raw: &RawValue, kind: &KindInfo) -> Option<Object> {
        let table = (self == Self::WithoutValues).then(|| parse::<Page>(raw.get().as_bytes()).ok()).flatten();
        match table.and_then(|table| table.items?.first().copied()) {
            Some(row) => self.item(row, kind),
            None => object(raw, kind),
        }
    }
}

pub(super) async fn list_metadata(
    api: &Api,
    resource: &Resource,
    namespace: &str,
    selector: &str,
    visit: &mut (dyn FnMut(Object) + Send),
) -> Result<()> {
    const METADATA: &str = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";
    let path = format!("{}?limit={PAGE}&labelSelector={}", resource.collection_path(namespace), escaped(selector));
    let mut token = String::new();
    loop {
        let call = Call::get(format!("{path}&continue={}", escaped(&token))).accepting(METADATA);
        let text = api.send_patiently(&call).await?.bytes().await?;
        let Page { metadata, items } = parse(&text)?;
        items.into_iter().flatten().filter_map(|raw| object(raw, &resource.info)).for_each(&mut *visit);
        match metadata.stated("continue") {
            Some(next) => next.clone_into(&mut token),
            None => return Ok(()),
        }
    }
}

#[derive(Deserialize)]
pub(super) struct Page<'a> {
    #[serde(default)]
    pub metadata: Value,
    #[serde(borrow, default, alias = "rows")]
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
fn object(raw: &RawValue, kind: &KindInfo) -> Option<Object> {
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
