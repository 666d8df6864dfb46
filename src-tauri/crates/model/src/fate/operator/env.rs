//! The settings of a Kubefate, which become its containers' environment.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Scalar;

/// One entry of a Kubefate's `spec.config`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct EnvVar {
    pub name: String,
    #[schemars(with = "String")]
    pub value: Scalar,
    pub value_from: EnvVarSource,
}

/// Where a setting is taken from. At most one field is set.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct EnvVarSource {
    pub config_map_key_ref: Option<KeySelector>,
    pub field_ref: Option<FieldSelector>,
    pub resource_field_ref: Option<ResourceFieldSelector>,
    pub secret_key_ref: Option<KeySelector>,
}

/// A key of a ConfigMap or a Secret.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct KeySelector {
    pub key: String,
    pub name: String,
    pub optional: Option<bool>,
}

/// A field of the pod.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FieldSelector {
    pub api_version: Option<String>,
    pub field_path: Option<String>,
}

/// A request or a limit of a container.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ResourceFieldSelector {
    pub container_name: Option<String>,
    pub divisor: Option<Value>,
    pub resource: Option<String>,
}
