//! What the user enters in the federation designer, and the problems that are shown on its fields.

use std::collections::BTreeMap;

use qd_model::ConnectionId;
use serde::{Deserialize, Serialize};
use specta::Type;

use super::{Federation, PartySettings};
use crate::fate::party::Stack;

#[derive(Clone, Debug, PartialEq, Deserialize, Type)]
pub struct NewParty {
    pub id: String,
    pub address: String,
    pub stack: Stack,
    pub connection: ConnectionId,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Type)]
pub struct NewExchange {
    pub address: String,
    pub connection: ConnectionId,
}

/// The parties to add to a federation and how they connect, as entered in the designer.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct FederationDesign {
    pub version: String,
    pub parties: Vec<NewParty>,
    /// The texts of other organisations' peering cards. Their parties are always reached directly.
    pub cards: Vec<String>,
    pub through_exchange: bool,
    /// Used where the federation has no exchange yet.
    pub exchange: Option<NewExchange>,
    /// By party id, the addresses of existing parties that no spec tells.
    pub addresses: BTreeMap<u32, String>,
    /// FATEBoard and the notebook get host names below it.
    pub domain: String,
    pub settings: PartySettings,
}

/// How a connection keeps a spec.
#[derive(Clone, Debug, PartialEq)]
pub enum SpecFormat {
    File,
    /// As a FateCluster, deployed by this Kubefate.
    Operator {
        name: String,
        namespace: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Type)]
#[serde(tag = "type", content = "of", rename_all = "camelCase")]
pub enum DesignField {
    Version,
    Domain,
    Registry,
    PullSecrets,
    Storage,
    IngressClass,
    Topology,
    ExchangeAddress,
    ExchangeConnection,
    /// Of the new party or the card at this position.
    Id(u32),
    Address(u32),
    Engine(u32),
    Connection(u32),
    Card(u32),
    /// Of the existing party with this id.
    KnownAddress(u32),
}

/// Why a design cannot be used, and the field that is at fault.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct DesignProblem {
    pub field: DesignField,
    pub message: String,
}

impl FederationDesign {
    /// The exchange to install, if one is wanted and there is none yet.
    pub(super) fn new_exchange(&self, federation: &Federation) -> Option<&NewExchange> {
        self.exchange.as_ref().filter(|_| self.through_exchange && federation.exchange().is_none())
    }
}
