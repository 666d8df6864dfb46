//! CustomResourceDefinitions of the operator's kinds, from our shapes. Upstream's own no longer install.

use qd_manifest::Json;
use qd_model::fate::{FATE_CLUSTER, FATE_JOB, KUBEFATE};
use qd_model::{KindInfo, catalog};
use serde_json::{Map, Value, json};

use super::shape;

pub fn crds() -> Vec<Value> {
    [KUBEFATE, FATE_CLUSTER, FATE_JOB].map(|kind| crd(&catalog::find(kind).expect("it has a model").info())).into()
}

/// Like upstream's, it keeps unknown fields and has no status subresource.
pub(super) fn crd(kind: &KindInfo) -> Value {
    let (group, name) = (kind.id.group(), kind.id.name());
    let root = json!({"spec": shape::of(name), "status": {}});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{}.{group}", kind.plural)},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": name, "plural": kind.plural, "singular": name.to_lowercase()},
            "versions": [{"name": "v1beta1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema(&root)}}],
        },
    })
}

fn schema(shape: &Value) -> Value {
    const OPEN: &str = "x-kubernetes-preserve-unknown-fields";
    match (shape, shape.get("*")) {
        (Value::String(name), _) if name == "any" => json!({ OPEN: true }),
        (Value::String(name), _) => json!({"type": name}),
        (Value::Array(_), _) => json!({"type": "array", "items": schema(&shape[0])}),
        (_, Some(each)) => json!({"type": "object", "additionalProperties": schema(each)}),
        (_, None) => {
            let properties: Map<_, _> = shape.entries("").map(|(key, inner)| (key.to_owned(), schema(inner))).collect();
            json!({"type": "object", "properties": properties, OPEN: true})
        }
    }
}
