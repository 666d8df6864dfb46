//! OverridePolicy and ClusterOverridePolicy: changes to an object on its way to a member cluster.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::{API_VERSION, CLUSTER_OVERRIDE_POLICY, OVERRIDE_POLICY};
use crate::kubernetes::ObjectMeta;
use crate::{Meta, Model, ResourceType};

/// An OverridePolicy.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct OverridePolicy {
    pub metadata: ObjectMeta,
    pub spec: OverridePolicySpec,
}

impl Model for OverridePolicy {
    const TYPE: ResourceType =
        ResourceType::new(OVERRIDE_POLICY, API_VERSION, "overridepolicies", "Override policies").short_name("op");
    type Summary = ();

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) {}
}

/// An OverridePolicy that belongs to no namespace.
#[derive(Debug, Default, Deserialize)]
pub struct ClusterOverridePolicy(pub OverridePolicy);

impl Model for ClusterOverridePolicy {
    const TYPE: ResourceType =
        ResourceType::new(CLUSTER_OVERRIDE_POLICY, API_VERSION, "clusteroverridepolicies", "Cluster override policies")
            .cluster_wide()
            .short_name("cop");
    type Summary = ();

    fn meta(&self) -> Meta {
        Meta::from(&self.0.metadata)
    }

    fn summary(self) {}
}

/// The rules of an override policy.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(default, rename_all = "camelCase")]
pub struct OverridePolicySpec {
    pub override_rules: Vec<OverrideRule>,
}

/// What one rule changes.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(default, rename_all = "camelCase")]
pub struct OverrideRule {
    /// By type, such as `image` or `jsonpatch`.
    pub overriders: BTreeMap<String, Value>,
}
