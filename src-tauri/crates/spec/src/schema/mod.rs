//! What fields a kind has. Built-in kinds, CustomResourceDefinitions and a cluster's OpenAPI all give the same thing:
//! an OpenAPI v3 schema with the `components.schemas` that it refers to inside it. [`Schema`] reads one.

mod builtin;
mod choices;
mod completion;
pub mod crd;
mod find;
mod strategy;
mod view;

pub use builtin::{builtin, builtin_kinds, is_builtin};
pub use completion::{Completion, Completions, complete};
pub(crate) use find::{METADATA_LIMITS, from_own_crd, in_version};
pub use find::{Schemas, find, from_crd, with_common_fields};
pub use view::{Schema, Type};

#[cfg(test)]
mod tests {
    use qd_model::kubernetes::POD;
    use qd_model::{ResourceType, catalog, from_value};
    use serde_json::json;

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
        for kind in catalog::installed_with(POD).map(ResourceType::info) {
            let schema = builtin(&kind.api_version, kind.id.name()).unwrap();
            assert_eq!(Schema::new(&schema).field("metadata").unwrap().name(), "ObjectMeta");
        }
    }

    #[test]
    fn a_definition_gives_each_version_its_schema() {
        let version = |name: &str, stored: bool| {
            let list = json!({"type": "array", "x-kubernetes-list-map-keys": ["id"]});
            json!({"name": name, "storage": stored, "schema": {"openAPIV3Schema": {"properties": {name: list}}}})
        };
        let crd = from_value(&json!({"spec": {"versions": [version("v1", false), version("v2", true)]}}));
        let (stored, older) = (from_crd(&crd, None).unwrap(), from_crd(&crd, Some("a.b/v1")).unwrap());
        assert_eq!(Schema::new(&stored).field("v2").unwrap().merge_keys(), ["id"]);
        assert!(Schema::new(&older).field("v2").is_none());
        assert_eq!(Schema::new(&older).at(&"metadata.labels.a".parse().unwrap()).unwrap().kind(), Type::Text);
        assert!(from_crd(&crd, Some("a.b/v3")).is_none());
    }
}
