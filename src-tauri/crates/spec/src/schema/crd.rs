//! CustomResourceDefinitions made from our own models.

use qd_model::KindInfo;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

/// `fields` maps each top-level field, such as `spec`, to its schema.
pub fn definition(kind: &KindInfo, mut fields: Value) -> Value {
    for (name, own_type) in [("apiVersion", "string"), ("kind", "string"), ("metadata", "object")] {
        fields[name] = json!({"type": own_type});
    }
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{}.{}", kind.plural, kind.id.group())},
        "spec": {
            "group": kind.id.group(),
            "scope": if kind.namespaced { "Namespaced" } else { "Cluster" },
            "names": {"kind": kind.id.name(), "plural": kind.plural, "shortNames": kind.short_names},
            "versions": [{
                "name": kind.api_version.rsplit('/').next(),
                "served": true,
                "storage": true,
                "schema": {"openAPIV3Schema": {"type": "object", "properties": fields}},
            }],
        },
    })
}

/// The schema of a model, in the structural form that Kubernetes requires.
pub fn schema<T: JsonSchema>() -> Value {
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
