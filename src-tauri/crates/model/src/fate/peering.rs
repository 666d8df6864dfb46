//! What a federation needs to know of a party and upstream has no field for. It is kept in the party's own document:
//! under a key that the charts ignore, or in an annotation, since the operator erases keys that it does not know.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::from_json;
use crate::kubernetes::ObjectMeta;

/// The key of a cluster.yaml that holds its [`Peering`].
pub const PEERING_KEY: &str = "quarterdeck";
/// The annotation of a FateCluster that holds its [`Peering`] as JSON.
pub const PEERING_ANNOTATION: &str = "quarterdeck/federation";

/// How a party and its peers reach each other.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Peering {
    /// Where other parties reach this one.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub address: String,
    /// Parties reached through address translation, so that the route's port need not be their node port.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub nat_peers: Vec<u32>,
    /// Parties that other organisations run.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub peers: Vec<PeeringCard>,
}

impl Peering {
    /// Reads it from a FateCluster's annotation.
    pub fn from_annotation(metadata: &ObjectMeta) -> Self {
        metadata.annotations.get(PEERING_ANNOTATION).map(from_json).unwrap_or_default()
    }
}

/// All that one organisation needs to route to another's party, and nothing secret.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PeeringCard {
    pub party_id: u32,
    pub engine: Transport,
    pub version: String,
    pub address: String,
    /// What the party's firewall must let through.
    pub ports: BTreeMap<String, u16>,
}

/// The federation engine. Parties can talk only if theirs is the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Transport {
    Eggroll,
    #[serde(rename = "OSX")]
    Osx,
    #[serde(rename = "RabbitMQ")]
    RabbitMq,
    Pulsar,
}

impl Transport {
    /// As the `federation` key spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Eggroll => "Eggroll",
            Self::Osx => "OSX",
            Self::RabbitMq => "RabbitMQ",
            Self::Pulsar => "Pulsar",
        }
    }

    /// The gateway or broker that carries it.
    pub fn module(self) -> &'static str {
        match self {
            Self::Eggroll => "rollsite",
            Self::Osx => "osx",
            Self::RabbitMq => "rabbitmq",
            Self::Pulsar => "pulsar",
        }
    }

    /// Whether messages go through a broker, as with Spark, and not through a gateway.
    pub fn is_broker(self) -> bool {
        matches!(self, Self::RabbitMq | Self::Pulsar)
    }

    /// The blocks that other parties must reach.
    pub fn blocks(self) -> Vec<&'static str> {
        if self.is_broker() { vec!["nginx", self.module()] } else { vec![self.module()] }
    }
}
