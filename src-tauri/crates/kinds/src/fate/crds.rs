//! The schemas and CustomResourceDefinitions of fate-operator's resources, derived from their models. Upstream's own
//! definitions no longer install.

use std::sync::LazyLock;

use qd_manifest::{FieldPath, Json};
use qd_model::Model;
use qd_model::fate::{FateCluster, FateClusterSpec, FateJob, FateJobSpec, Kubefate, KubefateSpec};
use qd_spec::schema::{Schema, crd};
use serde_json::{Value, json};

const PRESERVE_UNKNOWN: &str = "x-kubernetes-preserve-unknown-fields";

/// One of fate-operator's resources.
pub(super) trait OperatorResource: Model {
    /// The OpenAPI schema of its `spec`.
    fn spec_schema() -> &'static Value;

    /// Like upstream's, it keeps unknown fields and has no status subresource.
    fn crd() -> Value {
        let status = json!({"type": "object", PRESERVE_UNKNOWN: true});
        let mut definition =
            crd::definition(&Self::TYPE.info(), json!({"spec": Self::spec_schema(), "status": status}));
        definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"][PRESERVE_UNKNOWN] = true.into();
        definition
    }
}

impl OperatorResource for Kubefate {
    fn spec_schema() -> &'static Value {
        static SCHEMA: LazyLock<Value> = LazyLock::new(|| types_only(&crd::schema::<KubefateSpec>()));
        &SCHEMA
    }
}

impl OperatorResource for FateCluster {
    fn spec_schema() -> &'static Value {
        static SCHEMA: LazyLock<Value> = LazyLock::new(|| types_only(&crd::schema::<FateClusterSpec>()));
        &SCHEMA
    }
}

impl OperatorResource for FateJob {
    fn spec_schema() -> &'static Value {
        static SCHEMA: LazyLock<Value> = LazyLock::new(|| types_only(&crd::schema::<FateJobSpec>()));
        &SCHEMA
    }
}

/// The CustomResourceDefinitions of Kubefate, FateCluster and FateJob.
pub fn crds() -> Vec<Value> {
    vec![Kubefate::crd(), FateCluster::crd(), FateJob::crd()]
}

/// The operator's schema for the dotted keys of a cluster.yaml; `None` where it erases them.
pub(super) fn operator_schema(keys: &str) -> Option<Schema<'static>> {
    Schema::new(FateCluster::spec_schema()).at(&FieldPath::of("clusterSpec").field(keys))
}

/// Keeps each field's type, and lets each struct keep unknown fields. The models' comments describe our code, and
/// would read oddly as a field's help.
fn types_only(schema: &Value) -> Value {
    if let Some(fields) = schema["properties"].as_object() {
        let fields: Value = fields.iter().map(|(name, field)| (name, types_only(field))).collect();
        return json!({"type": "object", "properties": fields, PRESERVE_UNKNOWN: true});
    }
    let kept = schema.entries("").filter_map(|(keyword, value)| match keyword {
        "type" | PRESERVE_UNKNOWN => Some((keyword, value.clone())),
        "items" | "additionalProperties" => Some((keyword, types_only(value))),
        _ => None,
    });
    kept.collect()
}
