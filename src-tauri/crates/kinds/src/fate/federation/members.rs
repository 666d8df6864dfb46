//! The members of a federation: which of them each route leads to, and where each is reached.

use std::borrow::Cow;
use std::collections::BTreeMap;

use qd_model::fate::PeeringCard;

use super::Ports;
use super::peering::{card_of, party_of};
use crate::fate::party::{Chart, Destination, Party, Route, V1_9, Version, is_bare_address};

/// Parties that route to each other. A member is an index: the given parties come first, in order, and then those that
/// are known by their peering cards.
pub struct Federation<'a> {
    pub(super) members: Vec<Cow<'a, Party>>,
    /// How many parties were given.
    pub(super) own: usize,
    /// By party id, the addresses that the user gave for parties whose specs have none.
    addresses: BTreeMap<u32, String>,
}

impl<'a> Federation<'a> {
    /// These parties, and the peers whose cards they hold.
    pub fn new(parties: impl IntoIterator<Item = &'a Party>) -> Self {
        let parties: Vec<&Party> = parties.into_iter().collect();
        let members = parties.iter().copied().map(Cow::Borrowed).collect();
        let mut federation = Self { members, own: parties.len(), addresses: BTreeMap::new() };
        for card in parties.iter().flat_map(|party| &party.cluster.peering.peers) {
            if federation.with_id(card.party_id).next().is_none() {
                federation.members.push(Cow::Owned(party_of(card)));
            }
        }
        federation
    }

    /// Adds, by party id, the addresses that the user gave. Invalid ones are ignored.
    pub fn with_addresses(self, addresses: &BTreeMap<u32, String>) -> Self {
        let usable = addresses.iter().filter(|(_, address)| is_bare_address(address.trim()));
        Self { addresses: usable.map(|(id, address)| (*id, address.trim().to_owned())).collect(), ..self }
    }

    pub(super) fn party(&self, member: usize) -> &Party {
        &self.members[member]
    }

    /// Whether all that we have of it is its peering card.
    pub(super) fn is_foreign(&self, member: usize) -> bool {
        member >= self.own
    }

    /// The peering card of a member that is known by nothing else.
    pub(super) fn imported_card(&self, member: usize) -> Option<&PeeringCard> {
        let mut cards = self.members.iter().flat_map(|holder| &holder.cluster.peering.peers);
        cards.find(|card| self.is_foreign(member) && Some(card.party_id) == self.party(member).party_id)
    }

    /// The release of FATE that a member runs.
    pub(super) fn release_of(&self, member: usize) -> Option<Version> {
        let party = self.party(member);
        match self.imported_card(member) {
            Some(card) => Version::parse(&card.version),
            None if party.version < Some(V1_9) => {
                Version::parse(&format!("v{}", party.cluster.image_tag)).or(party.version)
            }
            None => party.version,
        }
    }

    pub(super) fn of_chart(&self, chart: Chart) -> impl Iterator<Item = usize> {
        (0..self.members.len()).filter(move |member| self.party(*member).chart == chart)
    }

    pub(super) fn with_id(&self, id: u32) -> impl Iterator<Item = usize> {
        self.of_chart(Chart::Party).filter(move |member| self.party(*member).party_id == Some(id))
    }

    /// The exchange, if there is exactly one. With several, a party's default route could lead to any.
    pub(super) fn exchange(&self) -> Option<usize> {
        only(self.of_chart(Chart::Exchange))
    }

    /// The member that a route leads to, unless that is its own party or one that is not here.
    pub(super) fn target(&self, from: usize, route: &Route) -> Option<usize> {
        let is_party = self.party(from).chart == Chart::Party;
        let to = match route.destination {
            _ if !is_party && self.exchange() != Some(from) => None,
            Destination::Party(_) => only(self.with_id(route.party_id()?)),
            // The 2.0 chart drops a gateway's exchange.
            Destination::Exchange => self.exchange().filter(|_| route.block != "osx"),
        };
        to.filter(|to| *to != from)
    }

    pub(super) fn links(&self) -> impl Iterator<Item = (usize, &Route, usize)> {
        (0..self.own).flat_map(move |from| {
            self.party(from).routes.iter().filter_map(move |route| Some((from, route, self.target(from, route)?)))
        })
    }

    /// The outside addresses at which the others' routes look for a member.
    fn routed_addresses(&self, member: usize) -> impl Iterator<Item = String> {
        let namespace = &self.party(member).namespace;
        let outside = self.links().filter(move |(_, route, to)| *to == member && !route.is_in_cluster(namespace));
        outside.map(|(_, route, _)| route.address.text()).filter(|address| is_bare_address(address))
    }

    /// Where others reach a member. A cluster.yaml does not say, so this may be unknown.
    pub(crate) fn address(&self, member: usize) -> Option<String> {
        let party = self.party(member);
        let noted = Some(party.cluster.peering.address.clone()).filter(|address| is_bare_address(address));
        let told = || self.addresses.get(&party.party_id?).cloned();
        noted.or_else(|| self.routed_addresses(member).next()).or_else(told)
    }

    pub(super) fn are_co_located(&self, one: usize, other: usize) -> bool {
        let inside = |(from, route, to): (usize, &Route, usize)| {
            [(one, other), (other, one)].contains(&(from, to)) && route.is_in_cluster(&self.party(to).namespace)
        };
        let shared = |address: String| self.routed_addresses(other).any(|known| known.eq_ignore_ascii_case(&address));
        self.links().any(inside) || self.routed_addresses(one).any(shared)
    }

    /// The peering card of a member, or a message on what it lacks for one.
    pub fn card(&self, member: usize) -> Result<PeeringCard, String> {
        card_of(self.party(member), self.address(member))
    }

    /// The node ports that no member has taken.
    pub(crate) fn free_ports(&self) -> Ports {
        Ports::besides(self.members.iter().flat_map(|party| party.node_ports()).filter_map(|field| field.port()))
    }
}

fn only(mut members: impl Iterator<Item = usize>) -> Option<usize> {
    members.next().filter(|_| members.next().is_none())
}
