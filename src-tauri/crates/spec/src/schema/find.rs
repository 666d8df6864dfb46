//! Which schema an object is checked against.

use std::collections::HashMap;
use std::sync::Arc;

use qd_manifest::Json;
use qd_model::kubernetes::{Crd, SCHEMA_VERSIONS, SERVED_VERSIONS, SUBRESOURCES};
use qd_model::{KindId, Object, from_value};
use serde_json::Value;

use super::builtin::{builtin, common_fields};
use crate::AnyKind;

/// The keyword that keeps what a definition asks of `metadata`, which can only be limits on the name.
pub(crate) const METADATA_LIMITS: &str = "x-metadata-limits";

/// The schemas that a connection gave.
pub type Schemas = HashMap<KindId, Arc<Value>>;

/// The schema for an object's kind and version: the connection's, or else the one we know offline.
pub fn find(object: &Object, kind: &dyn AnyKind, served: &Schemas) -> Option<Arc<Value>> {
    if let Some(own) = kind.schema() {
        return Some(Arc::new(own));
    }
    let api_version = object.value.text("apiVersion");
    let built_in = || builtin(api_version, object.value.stated("kind").unwrap_or(object.kind.name()));
    let ours = || {
        let crd = kind.crd().filter(|_| kind.resource().api_version == api_version)?;
        from_own_crd(&crd, api_version).map(Arc::new)
    };
    served.get(&object.kind).and_then(|schema| in_version(schema, api_version)).or_else(built_in).or_else(ours)
}

/// The schema itself if it is for this version, or else that of another version of the same definition.
pub(crate) fn in_version(schema: &Arc<Value>, api_version: &str) -> Option<Arc<Value>> {
    let wanted = version(api_version);
    if let Some(served) = schema.get(SERVED_VERSIONS)
        && let other @ Value::Object(_) = served.get(wanted)?
    {
        return Some(Arc::new(with_common_fields(other.clone())));
    }
    let versions = schema.list(SCHEMA_VERSIONS);
    (versions.is_empty() || versions.iter().any(|named| named.text("version") == wanted)).then(|| schema.clone())
}

/// The schema in one of our own definitions, which do not tell what subresources the real one has.
pub(crate) fn from_own_crd(crd: &Value, api_version: &str) -> Option<Value> {
    let mut schema = from_crd(&from_value(crd), Some(api_version))?;
    schema.as_object_mut()?.remove(SUBRESOURCES);
    Some(schema)
}

/// The schema that a CustomResourceDefinition gives to a version, by default its stored one.
pub fn from_crd(crd: &Crd, api_version: Option<&str>) -> Option<Value> {
    crd.schema(api_version.map(version)).map(with_common_fields)
}

/// Adds `apiVersion`, `kind` and `metadata` to a schema that comes straight from a definition, as the API server does.
pub fn with_common_fields(mut schema: Value) -> Value {
    let takes_fields = schema.at("properties").is_object() || !schema.has("properties");
    if schema.is_object() && takes_fields && !schema.has("components") {
        let common = common_fields();
        if schema.has("properties.metadata.properties") {
            schema[METADATA_LIMITS] = schema["properties"]["metadata"].take();
        }
        common.entries("properties").for_each(|(name, field)| schema["properties"][name] = field.clone());
        schema["components"] = common["components"].clone();
    }
    schema
}

fn version(api_version: &str) -> &str {
    api_version.rsplit('/').next().unwrap_or_default()
}
