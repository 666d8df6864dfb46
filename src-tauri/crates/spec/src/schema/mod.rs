//! What fields a kind has. Built-in kinds, CustomResourceDefinitions and a cluster's OpenAPI all give the same thing:
//! an OpenAPI v3 schema with the `components.schemas` that it refers to inside it. [`Schema`] reads one.

mod builtin;
mod choices;
mod completion;
pub(crate) mod crd;
mod strategy;
mod view;

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::{Value, json};

pub use builtin::{builtin, builtin_kinds, is_builtin};
pub use completion::{Completion, Completions, complete};
pub use view::{Schema, Type};

use crate::{Json, KindId, Object, registry};

const VERSIONS: &str = "x-kubernetes-group-version-kind";

/// The schemas that a connection gave.
pub type Schemas = HashMap<KindId, Arc<Value>>;

/// The schema for an object's kind and version: the connection's, or else the one we know offline.
pub fn find(object: &Object, served: &Schemas) -> Option<Arc<Value>> {
    if let Some(own) = registry::definition(&object.kind).schema {
        return Some(Arc::new(own()));
    }
    let api_version = object.value.text("apiVersion");
    let fits = |schema: &Arc<Value>| {
        let versions = schema.list(VERSIONS);
        versions.is_empty() || versions.iter().any(|named| named.text("version") == version(api_version))
    };
    let own = || builtin(api_version, object.value.stated("kind").unwrap_or(object.kind.name()));
    served.get(&object.kind).cloned().filter(fits).or_else(own).or_else(|| {
        let definition = registry::known(&object.kind).filter(|known| known.info.api_version == api_version)?;
        from_crd(&definition.crd?(&definition.info), Some(api_version)).map(Arc::new)
    })
}

/// The schema that a CustomResourceDefinition gives to a version, by default its stored one.
pub fn from_crd(crd: &Value, api_version: Option<&str>) -> Option<Value> {
    let versions = crd.list("spec.versions");
    let chosen = match api_version {
        Some(api_version) => versions.iter().find(|own| own.text("name") == version(api_version)),
        None => versions.iter().find(|own| own.flag("storage")).or(versions.first()),
    }?;
    let mut schema = Some(chosen.at("schema.openAPIV3Schema")).filter(|schema| schema.is_object())?.clone();
    let (group, kind) = (crd.text("spec.group"), crd.text("spec.names.kind"));
    schema[VERSIONS] = json!([{"group": group, "version": chosen.text("name"), "kind": kind}]);
    if schema.at("properties").is_object() || !schema.has("properties") {
        let common = builtin::common_fields();
        common.entries("properties").for_each(|(name, field)| schema["properties"][name] = field.clone());
        schema["components"] = common["components"].clone();
    }
    Some(schema)
}

fn version(api_version: &str) -> &str {
    api_version.rsplit('/').next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn built_in_kinds_are_known_offline() {
        let deployment = builtin("apps/v1", "Deployment").unwrap();
        let at = |path: &str| Schema::new(&deployment).at(&path.parse().unwrap()).unwrap();
        let container = at("spec.template.spec.containers[0]");
        assert!(container.requires("name") && !container.requires("image"));
        assert!(container.field("image").unwrap().description().starts_with("Container image name"));
        assert_eq!(container.field("imagePullPolicy").unwrap().choices(), ["Always", "IfNotPresent", "Never"]);
        assert_eq!(at("spec.template.spec.containers[0].resources.limits.cpu").kind(), Type::Quantity);
        assert_eq!(at("spec.strategy.rollingUpdate.maxSurge").kind(), Type::IntOrString);
        assert!(builtin("apps/v1beta1", "Deployment").is_none());
    }

    #[test]
    fn every_listed_kind_has_a_schema() {
        for definition in registry::definitions().iter().filter(|known| is_builtin(&known.info.id)) {
            let schema = builtin(&definition.info.api_version, definition.info.id.name()).unwrap();
            assert_eq!(Schema::new(&schema).field("metadata").unwrap().name(), "ObjectMeta");
        }
    }

    #[test]
    fn a_definition_gives_each_version_its_schema() {
        let version = |name: &str, stored: bool| {
            let list = json!({"type": "array", "x-kubernetes-list-map-keys": ["id"]});
            json!({"name": name, "storage": stored, "schema": {"openAPIV3Schema": {"properties": {name: list}}}})
        };
        let crd = json!({"spec": {"versions": [version("v1", false), version("v2", true)]}});
        let (stored, older) = (from_crd(&crd, None).unwrap(), from_crd(&crd, Some("a.b/v1")).unwrap());
        assert_eq!(Schema::new(&stored).field("v2").unwrap().merge_keys(), ["id"]);
        assert!(Schema::new(&older).field("v2").is_none());
        assert_eq!(Schema::new(&older).at(&"metadata.labels.a".parse().unwrap()).unwrap().kind(), Type::Text);
        assert!(from_crd(&crd, Some("a.b/v3")).is_none());
    }
}
