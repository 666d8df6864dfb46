//! The designer: from a list of parties to every party's spec, with free node ports and routes both ways.

use std::collections::BTreeMap;

use qd_manifest::Edit;
use qd_model::{ConnectionId, Reference};
use serde::{Deserialize, Serialize};
use specta::Type;

use super::checks::Checked;
use super::{Federation, PeeringCard, Placed, Ports, template, wiring};
use crate::fate::chart::Chart;
use crate::fate::cluster::ClusterSpec;
use crate::fate::engine::{Stack, Transport};
use crate::fate::route::Destination;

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
    /// With one, data is kept on volumes.
    pub storage_class: String,
}

/// How a connection keeps a spec.
#[derive(Clone, Debug, PartialEq)]
pub enum Home {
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

#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct DesignProblem {
    pub field: DesignField,
    pub message: String,
}

/// A member as the design leaves it.
#[derive(Clone, Debug)]
pub struct Designed {
    pub connection: ConnectionId,
    /// `None` for a new one.
    pub existing: Option<Reference>,
    pub spec: ClusterSpec,
    /// What turns the existing one into `spec`.
    pub edits: Vec<Edit>,
    address: String,
}

impl Designed {
    fn change(&mut self, edits: impl IntoIterator<Item = Edit>) {
        let edits: Vec<_> = edits.into_iter().collect();
        self.spec = self.spec.edited(&edits);
        self.edits.extend(edits);
    }

    fn uses_exchange(&self) -> bool {
        self.spec.routes.iter().any(|route| route.destination == Destination::Exchange)
    }
}

impl FederationDesign {
    /// Every existing party and exchange, changed or not, then the new ones. `home` tells how a connection keeps a
    /// spec, or why it cannot; `ports` leaves out those that the target clusters have in use.
    pub fn work_out(
        &self,
        existing: &[Placed],
        home: &dyn Fn(&ConnectionId) -> Result<Home, String>,
        mut ports: Ports,
        password: &mut dyn FnMut() -> String,
    ) -> Result<Vec<Designed>, Vec<DesignProblem>> {
        ports.reserve(existing.iter().flat_map(|it| it.spec.node_ports()).filter_map(|slot| slot.port()));
        let existing: Vec<_> =
            existing.iter().filter(|it| matches!(it.spec.chart, Chart::Party | Chart::Exchange)).collect();
        let federation = Federation::new(existing.iter().map(|it| &it.spec)).with_addresses(&self.addresses);
        let Checked { version, transport, ids, cards } = self.check(&federation, home)?;

        let known = existing.iter().enumerate().map(|(member, it)| Designed {
            connection: it.reference.connection.clone(),
            existing: Some(it.reference.clone()),
            spec: it.spec.clone(),
            edits: Vec::new(),
            address: federation.address(member).unwrap_or_default(),
        });
        let mut members: Vec<_> = known.collect();
        let mut add = |document, connection: &ConnectionId, address: &str| {
            let spec = ClusterSpec::read(&template::housed(document, version, &home(connection).unwrap_or(Home::File)));
            let address = address.trim().to_owned();
            members.push(Designed { connection: connection.clone(), existing: None, spec, edits: Vec::new(), address });
        };
        for (party, id) in self.parties.iter().zip(&ids) {
            let home = home(&party.connection).unwrap_or(Home::File);
            let mut document = template::party_document(*id, (&self.version, version), party.stack);
            template::secure(&mut document, version, &home, password);
            if !self.domain.is_empty() {
                template::publish(&mut document, version, &self.domain);
            }
            if !self.storage_class.is_empty() {
                template::persist(&mut document, version, &home, &self.storage_class);
            }
            add(document, &party.connection, &party.address);
        }
        if let Some(exchange) = self.new_exchange(&federation) {
            let id = (1..).find(|id| !ids.contains(id) && federation.with_id(*id).next().is_none()).unwrap_or(1);
            add(template::exchange_document(id, &self.version, transport), &exchange.connection, &exchange.address);
        }

        let mut all_cards: Vec<_> = existing.iter().flat_map(|it| it.spec.notes.peers.clone()).collect();
        all_cards.retain(|old| cards.iter().all(|new| new.party_id != old.party_id));
        all_cards.extend(cards);
        self.wire(&mut members, &all_cards, transport, &mut ports).ok_or_else(|| {
            let message = "The routes cannot be written: no node port is free, or an existing party does not run the \
                           modules that others connect to.";
            vec![DesignProblem { field: DesignField::Topology, message: message.to_owned() }]
        })?;
        Ok(members)
    }

    pub(super) fn new_exchange(&self, federation: &Federation) -> Option<&NewExchange> {
        self.exchange.as_ref().filter(|_| self.through_exchange && federation.exchange().is_none())
    }

    fn wire(
        &self,
        members: &mut [Designed],
        cards: &[PeeringCard],
        transport: Transport,
        ports: &mut Ports,
    ) -> Option<()> {
        let of_chart = |chart| (0..members.len()).filter(|at| members[*at].spec.chart == chart).collect::<Vec<_>>();
        let exchange = of_chart(Chart::Exchange).pop().filter(|_| self.through_exchange);
        let parties = of_chart(Chart::Party);
        for block in transport.blocks() {
            for &at in parties.iter().chain(&exchange) {
                let own = if Some(at) == exchange { wiring::relay_of(block) } else { block };
                let edits = wiring::expose(&members[at].spec, own, ports);
                members[at].change(edits);
            }
        }
        for &at in &parties {
            let is_new = |member: &Designed| member.existing.is_none();
            // A party that already has a default route keeps it.
            let joins_exchange = exchange.filter(|_| !self.parties.is_empty() && !members[at].uses_exchange());
            for block in transport.blocks() {
                if let Some(exchange) = joins_exchange {
                    let (party, relay) = (&members[at], &members[exchange]);
                    let outward = wiring::default_route(&party.spec, block, &relay.spec, &relay.address)?;
                    let inward = wiring::enrol(&relay.spec, block, &party.spec, &party.address)?;
                    members[at].change(outward);
                    members[exchange].change(inward);
                }
                for &other in parties.iter().filter(|other| exchange.is_none() && **other != at) {
                    if is_new(&members[at]) || is_new(&members[other]) {
                        let edits =
                            wiring::route(&members[at].spec, block, &members[other].spec, &members[other].address)?;
                        members[at].change(edits);
                    }
                }
            }
            let mut notes = members[at].spec.notes.clone();
            for card in cards {
                if !notes.peers.contains(card) {
                    notes.peers.retain(|old| old.party_id != card.party_id);
                    notes.peers.push(card.clone());
                    for block in transport.blocks() {
                        let edits = wiring::route(&members[at].spec, block, &card.spec(), &card.address)?;
                        members[at].change(edits);
                    }
                }
            }
            if notes != members[at].spec.notes {
                let edit = notes.write(members[at].spec.dialect);
                members[at].change([edit]);
            }
        }
        for member in members.iter_mut().filter(|member| member.existing.is_none()) {
            let mut notes = member.spec.notes.clone();
            notes.address.clone_from(&member.address);
            member.change([notes.write(member.spec.dialect)]);
        }
        Some(())
    }
}
