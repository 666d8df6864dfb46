//! A whole object with its kind and key, as a document or as JSON text.

use serde_json::Value;

use crate::decode::readable_parts;
use crate::{Key, KindId, catalog};

/// An object as a document, which can be edited, merged and checked against a schema.
#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    pub kind: KindId,
    pub key: Key,
    pub value: Value,
}

impl Object {
    /// An object keyed by its namespace and name, as Kubernetes and Folder connections key theirs.
    pub fn named(kind: KindId, value: Value) -> Self {
        let meta = catalog::meta(&kind, &value);
        let namespace = match (catalog::find(&kind), &*meta.namespace) {
            (Some(known), _) if !known.namespaced => "",
            (Some(_), "") => "default",
            (_, stated) => stated,
        };
        Self { key: Key::named(namespace, &meta.name), kind, value }
    }

    /// `None` for a document of no recognisable kind.
    pub fn from_document(document: Value) -> Option<Self> {
        catalog::identify(&document).map(|kind| Self::named(kind, document))
    }

    /// A document of no recognisable kind gets `fallback`, or else an empty kind.
    pub fn read(document: Value, fallback: Option<&KindId>) -> Self {
        Self::named(catalog::identify(&document).or_else(|| fallback.cloned()).unwrap_or_default(), document)
    }
}

/// An object as a subscription delivers it. Models are read straight from its text.
#[derive(Clone, Debug, PartialEq)]
pub struct RawObject {
    pub kind: KindId,
    pub key: Key,
    pub json: String,
}

impl RawObject {
    /// The document, in which a field that cannot be read is null.
    pub fn value(&self) -> Value {
        readable_parts(&self.json)
    }
}

impl From<&Object> for RawObject {
    fn from(Object { kind, key, value }: &Object) -> Self {
        Self { kind: kind.clone(), key: key.clone(), json: value.to_string() }
    }
}
