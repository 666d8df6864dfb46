//! CustomResourceDefinitions made from our models, for the lab and for checking manifests offline.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use super::*;
use crate::{KindInfo, registry};

pub fn crds() -> Vec<Value> {
    let own = registry::definitions().iter().filter(|definition| definition.info.id.group() == GROUP);
    own.map(|definition| crd(&definition.info)).collect()
}

pub(super) fn crd(kind: &KindInfo) -> Value {
    let open = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    let mut fields = match &*kind.id {
        CLUSTER => json!({"spec": schema::<ClusterSpec>(), "status": schema::<ClusterStatus>()}),
        POLICY | CLUSTER_POLICY => json!({"spec": schema::<PolicySpec>(), "status": open}),
        OBJECT | CLUSTER_OBJECT => json!({"spec": schema::<ObjectSpec>(), "status": schema::<ObjectStatus>()}),
        COLLECTED | CLUSTER_COLLECTED => {
            json!({"clusters": schema::<Vec<MemberFields>>(), "lastUpdateTime": {"type": "string"}})
        }
        PROFILE => json!({"spec": schema::<ProfileSpec>()}),
        TYPE_CONFIG => json!({"spec": schema::<TypeConfigSpec>()}),
        WEBHOOK => json!({"spec": open}),
        _ => json!({"spec": open, "status": open}),
    };
    let subresources = if fields.get("status").is_some() { json!({"status": {}}) } else { json!({}) };
    let required = if fields.get("spec").is_some() { "spec" } else { "clusters" };
    for (name, own_type) in [("apiVersion", "string"), ("kind", "string"), ("metadata", "object")] {
        fields[name] = json!({"type": own_type});
    }
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{}.{GROUP}", kind.plural)},
        "spec": {
            "group": GROUP,
            "scope": if kind.namespaced { "Namespaced" } else { "Cluster" },
            "names": {"kind": kind.id.name(), "plural": kind.plural, "shortNames": kind.short_names},
            "versions": [{
                "name": "v1alpha1",
                "served": true,
                "storage": true,
                "subresources": subresources,
                "schema": {"openAPIV3Schema": {"type": "object", "required": [required], "properties": fields}},
            }],
        },
    })
}

fn schema<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    structural(&settings.into_generator().subschema_for::<T>().to_value())
}

/// Kubernetes wants one type for each field, and a mark on those that may hold anything.
fn structural(schema: &Value) -> Value {
    let mut result = Map::new();
    let not_null = |value: &&Value| *value != "null";
    for (key, value) in schema.as_object().into_iter().flatten() {
        let value = match (key.as_str(), value) {
            ("type", Value::Array(types)) => types.iter().find(not_null).cloned().unwrap_or_default(),
            ("properties", Value::Object(fields)) => fields.iter().map(|(name, own)| (name, structural(own))).collect(),
            ("items" | "additionalProperties", _) => structural(value),
            // A model's own default stands for an absent field, which the server should leave absent.
            ("default", _) => continue,
            ("x-server-default", _) => {
                result.insert("default".to_owned(), value.clone());
                continue;
            }
            _ => value.clone(),
        };
        result.insert(key.clone(), value);
    }
    if !result.contains_key("type") {
        result.insert("x-kubernetes-preserve-unknown-fields".to_owned(), true.into());
    }
    result.into()
}
