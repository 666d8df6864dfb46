//! Peering cards: all that one organisation needs to route to another's party, and nothing secret.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Federation;
use crate::fate::chart::{Version, service_port};
use crate::fate::cluster::{ClusterSpec, LARGEST_PARTY_ID, ServiceType};
use crate::fate::engine::Transport;
use crate::fate::route::is_bare_address;

const HEADING: &str = "fatePeeringCard";

/// A port's name on a card, its block, and its node port key.
const PORT_NAMES: &[(&str, &str, &str)] = &[
    ("rollsite", "rollsite", "nodePort"),
    ("osx", "osx", "nodePort"),
    ("nginxHttp", "nginx", "httpNodePort"),
    ("nginxGrpc", "nginx", "grpcNodePort"),
    ("rabbitmq", "rabbitmq", "nodePort"),
    ("pulsar", "pulsar", "httpNodePort"),
    ("pulsarTls", "pulsar", "httpsNodePort"),
];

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

fn port_names(engine: Transport) -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
    PORT_NAMES.iter().copied().filter(move |(_, block, _)| engine.blocks().contains(block))
}

/// The port at which a block is reached from outside its Kubernetes cluster.
pub(super) fn outside_port(party: &ClusterSpec, block: &str, key: &str) -> Option<u16> {
    let exposure = party.exposure(block)?;
    match exposure.service_type {
        ServiceType::NodePort => exposure.node_ports.iter().find(|(name, _)| *name == key)?.1.port(),
        ServiceType::LoadBalancer => Some(service_port(block, key)),
        ServiceType::ClusterIp | ServiceType::Invalid => None,
    }
}

impl Federation<'_> {
    /// The card of a member, or what it lacks for one.
    pub fn card(&self, member: usize) -> Result<PeeringCard, String> {
        let party = self.spec(member);
        let (Some(party_id), Some(engine), title) = (party.party_id, party.sound_engine(), party.title()) else {
            return Err(format!("`{}` needs a valid party id and engine before it can have a card.", party.name));
        };
        let address = self.address(member).ok_or(format!("Say at which address others reach {title}."))?;
        let ports = port_names(engine.transport).map(|(name, block, key)| {
            let port = outside_port(party, block, key);
            let port = port.ok_or(format!("Give the {block} of {title} a node port: others cannot reach it yet."))?;
            Ok((name.to_owned(), port))
        });
        let (version, ports) = (party.slot("chartVersion").text(), ports.collect::<Result<_, String>>()?);
        Ok(PeeringCard { party_id, engine: engine.transport, version, address, ports })
    }
}

impl PeeringCard {
    pub fn export(&self) -> String {
        qd_manifest::write(&json!({ HEADING: self }))
    }

    pub fn import(text: &str) -> Result<Self, String> {
        let documents = qd_manifest::read(text).map_err(|error| format!("This is not a peering card: {error}"))?;
        let card = match &documents[..] {
            [only] if only.value[HEADING].is_object() => &only.value[HEADING],
            _ => {
                return Err(format!("This is not a peering card: it should be one document that starts `{HEADING}:`."));
            }
        };
        let mut card = Self::deserialize(card).map_err(|error| format!("The peering card is damaged: {error}."))?;
        let needed: Vec<_> = port_names(card.engine).map(|(name, ..)| name).collect();
        card.ports.retain(|name, port| needed.contains(&&**name) && *port > 0);
        if !(1..=LARGEST_PARTY_ID).contains(&card.party_id) {
            Err(format!("The card's party id must be from 1 to {LARGEST_PARTY_ID}."))
        } else if Version::parse(&card.version).is_none() {
            Err(format!("The card's version `{}` is not written like v1.11.2.", card.version))
        } else if !is_bare_address(&card.address) {
            Err(format!("The card's address `{}` is not an IP address or a host name.", card.address))
        } else if let Some(name) = needed.iter().find(|name| !card.ports.contains_key(**name)) {
            Err(format!("The card lacks the port `{name}`, which {} needs.", card.engine.name()))
        } else {
            Ok(card)
        }
    }

    /// A spec that says what the card says, so that routes to it can be written and checked like any other.
    pub(super) fn spec(&self) -> ClusterSpec {
        let broker = self.engine.is_broker();
        let mut document = json!({
            "chartName": "fate",
            // The version only chooses how the engine is spelled here.
            "chartVersion": if self.engine == Transport::Osx { "v2.0.0" } else { "v1.11.2" },
            "partyId": self.party_id,
            "computing": if broker { "Spark" } else { "Eggroll" },
            "federation": self.engine.name(),
            "storage": if broker { "HDFS" } else { "Eggroll" },
            "modules": self.engine.blocks(),
        });
        for (name, block, key) in port_names(self.engine) {
            document[block]["type"] = "NodePort".into();
            document[block][key] = json!(self.ports.get(name));
        }
        let mut spec = ClusterSpec::read(&document);
        spec.notes.address.clone_from(&self.address);
        spec
    }
}
