//! From a design to every party's spec, with free node ports and routes both ways.

use qd_manifest::Edit;
use qd_model::fate::{PeeringCard, Transport};
use qd_model::{ConnectionId, Reference};

use super::checks::Checked;
use super::peering::party_of;
use super::{DesignField, DesignProblem, Federation, FederationDesign, Ports, SpecFormat, template, wiring};
use crate::fate::party::{Chart, Destination, PartyDocument, SpecField, Stack, V1_9, Version};
use crate::fate::release::{Release, Totals};

/// A member as the design leaves it.
#[derive(Clone, Debug)]
pub struct DesignedParty {
    pub connection: ConnectionId,
    /// `None` for a new one.
    pub existing: Option<Reference>,
    pub party: PartyDocument,
    /// What turns the existing document into that of `party`.
    pub edits: Vec<Edit>,
    address: String,
}

impl DesignedParty {
    fn change(&mut self, edits: impl IntoIterator<Item = Edit>) {
        let edits: Vec<_> = edits.into_iter().collect();
        self.party = self.party.edited(&edits);
        self.edits.extend(edits);
    }

    fn uses_exchange(&self) -> bool {
        self.party.routes.iter().any(|route| route.destination == Destination::Exchange)
    }
}

impl FederationDesign {
    /// Every existing party and exchange, changed or not, then the new ones. `format_of` gives the format in which a
    /// connection keeps a spec, or why it cannot keep one; `ports` leaves out those that the target clusters use.
    pub fn resolve(
        &self,
        existing: &[(Reference, PartyDocument)],
        format_of: &dyn Fn(&ConnectionId) -> Result<SpecFormat, String>,
        mut ports: Ports,
        password: &mut dyn FnMut() -> String,
    ) -> Result<Vec<DesignedParty>, Vec<DesignProblem>> {
        ports.reserve(existing.iter().flat_map(|(_, party)| party.node_ports()).filter_map(SpecField::port));
        let existing: Vec<_> = existing.iter().filter(|(_, party)| party.federates()).collect();
        let federation = Federation::new(existing.iter().map(|(_, party)| &**party)).with_addresses(&self.addresses);
        let Checked { version, transport, ids, cards } = self.check(&federation, format_of)?;

        let known = existing.iter().enumerate().map(|(member, (reference, party))| DesignedParty {
            connection: reference.connection.clone(),
            existing: Some(reference.clone()),
            party: party.clone(),
            edits: Vec::new(),
            address: federation.address(member).unwrap_or_default(),
        });
        let mut members: Vec<_> = known.collect();
        let mut add = |document, connection: &ConnectionId, address: &str| {
            let party = PartyDocument::new(template::in_format(
                document,
                version,
                &format_of(connection).unwrap_or(SpecFormat::File),
            ));
            let address = address.trim().to_owned();
            members.push(DesignedParty {
                connection: connection.clone(),
                existing: None,
                party,
                edits: Vec::new(),
                address,
            });
        };
        for (party, id) in self.parties.iter().zip(&ids) {
            let format = format_of(&party.connection).unwrap_or(SpecFormat::File);
            let mut document = template::party_document(*id, (&self.version, version), party.stack);
            template::secure(&mut document, version, &format, password);
            if version >= V1_9 && existing.iter().any(|(_, member)| member.tls_gateway() == Some(transport.module())) {
                document[transport.module()]["enableTLS"] = true.into();
            }
            if !self.domain.is_empty() {
                template::publish(&mut document, version, &self.domain);
            }
            self.settings.apply(&mut document, version);
            add(document, &party.connection, &party.address);
        }
        if let Some(exchange) = self.new_exchange(&federation) {
            let id = (1..).find(|id| !ids.contains(id) && federation.with_id(*id).next().is_none()).unwrap_or(1);
            let mut document = template::exchange_document(id, &self.version, transport);
            self.settings.apply(&mut document, version);
            add(document, &exchange.connection, &exchange.address);
        }

        let mut all_cards: Vec<_> =
            existing.iter().flat_map(|(_, party)| party.cluster.peering.peers.clone()).collect();
        all_cards.retain(|old| cards.iter().all(|new| new.party_id != old.party_id));
        all_cards.extend(cards);
        self.wire(&mut members, &all_cards, transport, &mut ports).ok_or_else(|| {
            let message = "The routes cannot be written: no node port is free, or an existing party does not run the \
                           modules that others connect to.";
            vec![DesignProblem { field: DesignField::Topology, message: message.to_owned() }]
        })?;
        Ok(members)
    }

    /// What a new party would ask of its cluster, for each engine among them. It needs no ids and no addresses.
    pub fn totals(&self, format_of: &dyn Fn(&ConnectionId) -> Result<SpecFormat, String>) -> Vec<(String, Totals)> {
        let Some(version) = Version::parse(&self.version) else { return Vec::new() };
        let mut all = Vec::new();
        for party in self.parties.iter().filter(|party| Stack::available(version).contains(&party.stack)) {
            let mut document = template::party_document(1, (&self.version, version), party.stack);
            self.settings.apply(&mut document, version);
            let format = format_of(&party.connection).unwrap_or(SpecFormat::File);
            let release = Release::of(&PartyDocument::new(template::in_format(document, version, &format)));
            let totals = release.ok().and_then(|release| release.totals().ok());
            let own = totals.map(|totals| (party.stack.engine(version).label(), totals));
            all.extend(own.filter(|own| !all.contains(own)));
        }
        all
    }

    fn wire(
        &self,
        members: &mut [DesignedParty],
        cards: &[PeeringCard],
        transport: Transport,
        ports: &mut Ports,
    ) -> Option<()> {
        let of_chart = |chart| (0..members.len()).filter(|at| members[*at].party.chart == chart).collect::<Vec<_>>();
        let exchange = of_chart(Chart::Exchange).pop().filter(|_| self.through_exchange);
        let parties = of_chart(Chart::Party);
        for block in transport.blocks() {
            for &at in parties.iter().chain(&exchange) {
                let own = if Some(at) == exchange { wiring::relay_of(block) } else { block };
                let edits = wiring::expose(&members[at].party, own, &[], ports);
                members[at].change(edits);
            }
        }
        for &at in &parties {
            let is_new = |member: &DesignedParty| member.existing.is_none();
            // A party that already has a default route keeps it.
            let joins_exchange = exchange.filter(|_| !self.parties.is_empty() && !members[at].uses_exchange());
            for block in transport.blocks() {
                if let Some(exchange) = joins_exchange {
                    let (member, relay) = (&members[at], &members[exchange]);
                    let outward = wiring::default_route(&member.party, block, &relay.party, &relay.address)?;
                    let inward = wiring::register(&relay.party, block, &member.party, &member.address)?;
                    members[at].change(outward);
                    members[exchange].change(inward);
                }
                for &other in parties.iter().filter(|other| exchange.is_none() && **other != at) {
                    if is_new(&members[at]) || is_new(&members[other]) {
                        let edits =
                            wiring::route(&members[at].party, block, &members[other].party, &members[other].address)?;
                        members[at].change(edits);
                    }
                }
            }
            let mut peering = members[at].party.cluster.peering.clone();
            for card in cards {
                if !peering.peers.contains(card) {
                    peering.peers.retain(|old| old.party_id != card.party_id);
                    peering.peers.push(card.clone());
                    for block in transport.blocks() {
                        let edits = wiring::route(&members[at].party, block, &party_of(card), &card.address)?;
                        members[at].change(edits);
                    }
                }
            }
            if peering != members[at].party.cluster.peering {
                let edit = members[at].party.dialect.set_peering(&peering);
                members[at].change([edit]);
            }
        }
        for member in members.iter_mut().filter(|member| member.existing.is_none()) {
            let mut peering = member.party.cluster.peering.clone();
            peering.address.clone_from(&member.address);
            member.change([member.party.dialect.set_peering(&peering)]);
        }
        Some(())
    }
}
