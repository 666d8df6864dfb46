//! NetworkPolicies.

use serde::Deserialize;

use crate::kubernetes::{NETWORK_POLICY, ObjectMeta};
use crate::{Meta, Model, ResourceType, Selector};

/// A NetworkPolicy.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NetworkPolicy {
    pub metadata: ObjectMeta,
    pub spec: NetworkPolicySpec,
}

/// The pods that a policy restricts, and in which directions.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NetworkPolicySpec {
    pub pod_selector: Selector,
    pub policy_types: Vec<String>,
}

impl Model for NetworkPolicy {
    const TYPE: ResourceType =
        ResourceType::new(NETWORK_POLICY, "networking.k8s.io/v1", "networkpolicies", "Network policies")
            .short_name("netpol");
    type Summary = ();

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) {}
}
