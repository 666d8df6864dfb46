//! Making, exporting and importing the peering cards that organisations exchange.

use qd_model::fate::{Cluster, PeeringCard, Transport};
use qd_model::from_value;
use serde::Deserialize;
use serde_json::json;

use crate::fate::party::{Dialect, LARGEST_PARTY_ID, Party, Version, is_bare_address};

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

fn port_names(engine: Transport) -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
    PORT_NAMES.iter().copied().filter(move |(_, block, _)| engine.blocks().contains(block))
}

/// The card of a party that is reached at `address`, or a message on what it lacks for one.
pub(super) fn card_of(party: &Party, address: Option<String>) -> Result<PeeringCard, String> {
    let (Some(party_id), Some(engine), title) = (party.party_id, party.valid_engine(), party.title()) else {
        return Err(format!("`{}` needs a valid party id and engine before it can have a card.", party.name));
    };
    let address = address.ok_or(format!("Say at which address others reach {title}."))?;
    let ports = port_names(engine.transport).map(|(name, block, key)| {
        let port = party.outside_port(block, key);
        let port = port.ok_or(format!("Give the {block} of {title} a node port: others cannot reach it yet."))?;
        Ok((name.to_owned(), port))
    });
    let (version, ports) = (party.cluster.chart_version.to_string(), ports.collect::<Result<_, String>>()?);
    Ok(PeeringCard { party_id, engine: engine.transport, version, address, ports })
}

/// A card as the YAML that is sent to another organisation.
pub fn export_card(card: &PeeringCard) -> String {
    qd_manifest::write(&json!({ HEADING: card }))
}

/// Reads and checks a card that another organisation sent.
pub fn import_card(text: &str) -> Result<PeeringCard, String> {
    let documents = qd_manifest::read(text).map_err(|error| format!("This is not a peering card: {error}"))?;
    let card = match &documents[..] {
        [only] if only.value[HEADING].is_object() => &only.value[HEADING],
        _ => {
            return Err(format!("This is not a peering card: it should be one document that starts `{HEADING}:`."));
        }
    };
    let mut card = PeeringCard::deserialize(card).map_err(|error| format!("The peering card is damaged: {error}."))?;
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

/// A party that has what the card states, so that routes to it are written and checked like any other.
pub(super) fn party_of(card: &PeeringCard) -> Party {
    let broker = card.engine.is_broker();
    let mut document = json!({
        "chartName": "fate",
        // The version only chooses how the engine is spelled here.
        "chartVersion": if card.engine == Transport::Osx { "v2.0.0" } else { "v1.11.2" },
        "partyId": card.party_id,
        "computing": if broker { "Spark" } else { "Eggroll" },
        "federation": card.engine.name(),
        "storage": if broker { "HDFS" } else { "Eggroll" },
        "modules": card.engine.blocks(),
    });
    for (name, block, key) in port_names(card.engine) {
        document[block]["type"] = "NodePort".into();
        document[block][key] = json!(card.ports.get(name));
    }
    let mut cluster: Cluster = from_value(&document);
    cluster.peering.address.clone_from(&card.address);
    Party::new(cluster, Dialect::File)
}
