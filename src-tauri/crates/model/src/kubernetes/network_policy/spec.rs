//! What a NetworkPolicy says.

use serde::Deserialize;

use super::rule::{NetworkPeer, NetworkRule};
use crate::Selector;

/// The pods that a policy restricts and what it allows them, with the server's defaults applied.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NetworkPolicySpec {
    /// Where the selector itself cannot be read, this takes in every pod of the namespace.
    pub pod_selector: Selector,
    /// `None` where the policy does not restrict this direction.
    pub ingress: Option<Vec<NetworkRule>>,
    pub egress: Option<Vec<NetworkRule>>,
    /// A direction that has rules but is not in `policyTypes`, so that they have no effect.
    pub ignored: Option<Direction>,
    /// Why the API server would refuse the policy. It then has no rules here, and its effect is not known.
    pub flaw: Option<String>,
}

/// The way a connection goes, as seen from the pod that a policy selects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
pub enum Direction {
    Ingress,
    Egress,
}

impl Direction {
    pub const BOTH: [Self; 2] = [Self::Ingress, Self::Egress];

    /// The name of the field that holds its rules.
    pub fn field(self) -> &'static str {
        match self {
            Self::Ingress => "ingress",
            Self::Egress => "egress",
        }
    }
}

impl NetworkPolicySpec {
    /// The rules for one direction. `None` where the policy does not restrict it.
    pub fn rules(&self, direction: Direction) -> Option<&[NetworkRule]> {
        match direction {
            Direction::Ingress => self.ingress.as_deref(),
            Direction::Egress => self.egress.as_deref(),
        }
    }

    /// The peers of all its rules.
    pub fn peers(&self) -> impl Iterator<Item = &NetworkPeer> {
        self.ingress.iter().chain(&self.egress).flatten().flat_map(|rule| &rule.peers)
    }
}
