//! What a module's block says about its pods and their volume.

use serde::Deserialize;
use serde_json::Value;

use super::lenient::{items, or_default};
use crate::Scalar;

/// Each chart version reads some of these for each module. What the charts copy into a pod unread is kept as written.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodSettings {
    pub replicas: Scalar,
    pub resources: Value,
    pub node_selector: Value,
    pub tolerations: Value,
    pub affinity: Value,
    pub service_account_name: Scalar,

    pub existing_claim: Scalar,
    pub storage_class: Scalar,
    pub access_mode: Scalar,
    pub size: Scalar,

    /// The requests of Spark's workers, in charts before 1.6.1.
    pub cpu: Scalar,
    pub memory: Scalar,

    /// How many node managers there are, in charts before 1.9.
    pub count: Scalar,
    /// More node managers, each with a `name` and settings of its own, in charts before 1.6.1.
    #[serde(deserialize_with = "items")]
    pub list: Vec<PodSettings>,
    pub name: Scalar,
}

/// A block that turns something on.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Toggle {
    #[serde(deserialize_with = "or_default")]
    pub enabled: bool,
}
