//! The conditions in the status of member clusters and federated objects.

use schemars::JsonSchema;
use serde::Deserialize;

/// One aspect of the object's state.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(default, rename_all = "camelCase")]
pub struct Condition {
    pub r#type: String,
    pub status: String,
    pub reason: String,
    pub message: String,
    pub last_probe_time: String,
    pub last_update_time: String,
    pub last_transition_time: String,
}
