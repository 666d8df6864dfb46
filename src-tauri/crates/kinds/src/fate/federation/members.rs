//! Several parties together: who routes to whom, what is broken between them, and how to add more.

mod checks;
mod design;
mod faults;
mod graph;
mod peering;
mod template;
#[cfg(test)]
mod tests;
pub(super) mod wiring;

use std::borrow::Cow;
use std::collections::BTreeMap;

pub use design::{DesignField, DesignProblem, Designed, FederationDesign, Home, NewExchange, NewParty};
pub use graph::{FederationGraph, GraphProblem, LinkState, PartyNode, PartyRole, Placed, Repair, RouteLink};
pub use peering::PeeringCard;
pub(super) use template::{housed, party_document};
pub use wiring::Ports;

use super::chart::Chart;
use super::cluster::ClusterSpec;
use super::route::{Destination, Route, is_bare_address};

/// Members are known by their position. The specs that were given come first, in order, then the peering cards.
pub struct Federation<'a> {
    members: Vec<Cow<'a, ClusterSpec>>,
    own: usize,
    /// By party id: what the user says, where the specs do not.
    addresses: BTreeMap<u32, String>,
}

impl<'a> Federation<'a> {
    pub fn new(specs: impl IntoIterator<Item = &'a ClusterSpec>) -> Self {
        let specs: Vec<&ClusterSpec> = specs.into_iter().collect();
        let members = specs.iter().copied().map(Cow::Borrowed).collect();
        let mut federation = Self { members, own: specs.len(), addresses: BTreeMap::new() };
        for card in specs.iter().flat_map(|spec| &spec.notes.peers) {
            if federation.with_id(card.party_id).next().is_none() {
                federation.members.push(Cow::Owned(card.spec()));
            }
        }
        federation
    }

    pub fn with_addresses(self, addresses: &BTreeMap<u32, String>) -> Self {
        let usable = addresses.iter().filter(|(_, address)| is_bare_address(address.trim()));
        Self { addresses: usable.map(|(id, address)| (*id, address.trim().to_owned())).collect(), ..self }
    }

    fn spec(&self, member: usize) -> &ClusterSpec {
        &self.members[member]
    }

    /// Whether all that we have of it is its peering card.
    fn is_foreign(&self, member: usize) -> bool {
        member >= self.own
    }

    fn of_chart(&self, chart: Chart) -> impl Iterator<Item = usize> {
        (0..self.members.len()).filter(move |member| self.spec(*member).chart == chart)
    }

    fn with_id(&self, id: u32) -> impl Iterator<Item = usize> {
        self.of_chart(Chart::Party).filter(move |member| self.spec(*member).party_id == Some(id))
    }

    /// With several, there is no telling which one a party means.
    fn exchange(&self) -> Option<usize> {
        only(self.of_chart(Chart::Exchange))
    }

    /// The member that a route leads to, unless that is its own party or one that is not here.
    fn target(&self, from: usize, route: &Route) -> Option<usize> {
        let is_party = self.spec(from).chart == Chart::Party;
        let to = match route.destination {
            _ if !is_party && self.exchange() != Some(from) => None,
            Destination::Party(_) => only(self.with_id(route.party_id()?)),
            // The 2.0 chart drops a gateway's exchange.
            Destination::Exchange => self.exchange().filter(|_| route.block != "osx"),
        };
        to.filter(|to| *to != from)
    }

    fn links(&self) -> impl Iterator<Item = (usize, &Route, usize)> {
        (0..self.own).flat_map(move |from| {
            self.spec(from).routes.iter().filter_map(move |route| Some((from, route, self.target(from, route)?)))
        })
    }

    /// The outside addresses at which the others' routes look for a member.
    fn routed_addresses(&self, member: usize) -> impl Iterator<Item = String> {
        let namespace = &self.spec(member).namespace;
        let outside = self.links().filter(move |(_, route, to)| *to == member && !route.is_in_cluster(namespace));
        outside.map(|(_, route, _)| route.address.text()).filter(|address| is_bare_address(address))
    }

    /// Where others reach a member. A cluster.yaml does not say, so this may be unknown.
    pub fn address(&self, member: usize) -> Option<String> {
        let spec = self.spec(member);
        let noted = Some(spec.notes.address.clone()).filter(|address| is_bare_address(address));
        let told = || self.addresses.get(&spec.party_id?).cloned();
        noted.or_else(|| self.routed_addresses(member).next()).or_else(told)
    }

    fn are_co_located(&self, one: usize, other: usize) -> bool {
        let inside = |(from, route, to): (usize, &Route, usize)| {
            [(one, other), (other, one)].contains(&(from, to)) && route.is_in_cluster(&self.spec(to).namespace)
        };
        let shared = |address: String| self.routed_addresses(other).any(|known| known.eq_ignore_ascii_case(&address));
        self.links().any(inside) || self.routed_addresses(one).any(shared)
    }

    /// The node ports that no member has taken.
    pub fn free_ports(&self) -> Ports {
        Ports::besides(self.members.iter().flat_map(|spec| spec.node_ports()).filter_map(|slot| slot.port()))
    }
}

fn only(mut members: impl Iterator<Item = usize>) -> Option<usize> {
    members.next().filter(|_| members.next().is_none())
}
