//! CustomResourceDefinitions made from our models, for checking manifests offline.

use qd_model::Model;
use qd_spec::schema::crd::definition;
use serde_json::{Value, json};

/// The schema of a field that may hold any map.
pub(super) fn any_object() -> Value {
    json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true})
}

/// `fields` maps each top-level field to its schema, and `required` names the one that every object must have.
pub(super) fn of<M: Model>(required: &str, fields: Value) -> Value {
    let subresources = if fields.get("status").is_some() { json!({"status": {}}) } else { json!({}) };
    let mut crd = definition(&M::TYPE.info(), fields);
    let version = &mut crd["spec"]["versions"][0];
    version["subresources"] = subresources;
    version["schema"]["openAPIV3Schema"]["required"] = json!([required]);
    crd
}
