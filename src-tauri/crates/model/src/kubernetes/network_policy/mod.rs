//! NetworkPolicies.

mod rule;
mod spec;
mod written;

use serde::Deserialize;
use serde_json::Value;

pub use self::rule::*;
pub use self::spec::*;
use crate::kubernetes::{NETWORK_POLICY, ObjectMeta};
use crate::{Meta, Model, ResourceType, from_value};

/// A NetworkPolicy.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "Value")]
pub struct NetworkPolicy {
    pub metadata: ObjectMeta,
    pub spec: NetworkPolicySpec,
}

/// Unlike other models it is read strictly, because leaving out a misshapen field would widen a rule.
impl From<Value> for NetworkPolicy {
    fn from(document: Value) -> Self {
        Self { metadata: from_value(&document["metadata"]), spec: written::spec(&document) }
    }
}

impl Model for NetworkPolicy {
    const TYPE: ResourceType =
        ResourceType::new(NETWORK_POLICY, "networking.k8s.io/v1", "networkpolicies", "Network policies")
            .short_name("netpol");
    type Summary = NetworkPolicySpec;

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) -> NetworkPolicySpec {
        self.spec
    }
}
