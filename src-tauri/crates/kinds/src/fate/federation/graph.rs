//! A federation as the window draws it: parties, the routes between them, and what is broken.

use std::collections::BTreeMap;

use qd_manifest::Edit;
use qd_model::{Cell, CellView, Finding, Reference, Report, Severity};
use serde::Serialize;
use specta::Type;

use super::faults::Fault;
use super::{Federation, wiring};
use crate::fate::chart::Chart;
use crate::fate::cluster::ClusterSpec;
use crate::fate::engine::Stack;
use crate::fate::route::{Destination, Route};
use crate::fate::rules::{self, ids};

/// A spec, and where it is kept.
#[derive(Clone, Debug)]
pub struct Placed {
    pub reference: Reference,
    pub spec: ClusterSpec,
    /// The health of its workloads; empty where they are not known.
    pub modules: Cell,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum PartyRole {
    Party,
    Exchange,
    /// Known by its peering card.
    Peer,
    /// Known only because a route names it.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct PartyNode {
    pub id: String,
    pub role: PartyRole,
    pub party_id: Option<u32>,
    pub name: String,
    pub address: Option<String>,
    pub engine: String,
    pub stack: Option<Stack>,
    pub version: String,
    pub reference: Option<Reference>,
    pub modules: Option<CellView>,
}

/// From the worst to the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum LinkState {
    Broken,
    OneWay,
    /// The other side's spec is not here.
    Unverified,
    /// Both specs agree. No traffic has been tried.
    Matching,
}

#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct RouteLink {
    pub from: String,
    pub to: String,
    pub state: LinkState,
    /// `rollsite 192.0.2.1:30101`, for each block.
    pub endpoints: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct Repair {
    pub label: String,
    pub edits: Vec<Edit>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct GraphProblem {
    pub rule: String,
    pub severity: Severity,
    pub message: String,
    /// The node whose spec is at fault, and that the repairs edit.
    pub node: String,
    pub repairs: Vec<Repair>,
    /// There is a repair once this party's address is known.
    pub needs_address_of: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Type)]
pub struct FederationGraph {
    pub nodes: Vec<PartyNode>,
    pub links: Vec<RouteLink>,
    pub problems: Vec<GraphProblem>,
}

impl FederationGraph {
    /// `addresses` supplies, by party id, those that no spec tells.
    pub fn of(placed: &[Placed], addresses: &BTreeMap<u32, String>) -> Self {
        let placed: Vec<_> =
            placed.iter().filter(|it| matches!(it.spec.chart, Chart::Party | Chart::Exchange)).collect();
        let federation = Federation::new(placed.iter().map(|it| &it.spec)).with_addresses(addresses);
        let nodes = (0..federation.members.len()).map(|member| federation.node(member, placed.get(member).copied()));
        let mut graph = Self { nodes: nodes.collect(), ..Self::default() };

        let mut faults = federation.faults();
        for from in 0..federation.own {
            let party = federation.spec(from);
            let mut report = Report { document: from as u32, findings: Vec::new() };
            rules::check_routes(party, &mut report);
            for route in &party.routes {
                let own =
                    |finding: &Finding| finding.severity == Severity::Error && finding.path.starts_with(&route.path);
                let is_malformed = report.findings.iter().any(own);
                graph.add_link(&federation, from, route, is_malformed);
            }
            let local = report.findings.into_iter();
            faults.extend(local.map(|finding| federation.mended(from, finding)));
        }
        for fault in faults.into_iter().filter(|fault| fault.finding.rule != ids::NODE_PORT_REUSED.id) {
            graph.add_problem(&federation, fault);
        }
        graph.problems.sort_by_key(|problem| problem.severity);
        graph
    }

    fn add_link(&mut self, federation: &Federation, from: usize, route: &Route, is_malformed: bool) {
        let party = federation.spec(from);
        let (to, state) = match federation.target(from, route) {
            Some(to) if federation.is_foreign(to) => (self.nodes[to].id.clone(), LinkState::Unverified),
            Some(to) if federation.spec(to).runs(route.targets[0]) => (self.nodes[to].id.clone(), LinkState::Matching),
            Some(to) => (self.nodes[to].id.clone(), LinkState::Unverified),
            None if route.destination == Destination::Exchange => (self.unknown(None, route), LinkState::Unverified),
            None => match route.party_id().filter(|id| party.chart == Chart::Exchange || party.party_id != Some(*id)) {
                Some(id) => (self.unknown(Some(id), route), LinkState::Unverified),
                None => return,
            },
        };
        let is_dropped = route.block == "osx" && route.destination == Destination::Exchange;
        let state = if is_malformed || is_dropped { LinkState::Broken } else { state };
        let (from, endpoint) = (self.nodes[from].id.clone(), format!("{} {}", route.block, route.endpoint()));
        match self.links.iter_mut().find(|link| link.from == from && link.to == to) {
            Some(link) => {
                link.state = link.state.min(state);
                if !link.endpoints.contains(&endpoint) {
                    link.endpoints.push(endpoint);
                }
            }
            None => self.links.push(RouteLink { from, to, state, endpoints: vec![endpoint] }),
        }
    }

    /// The node of a party or an exchange of which there is neither a spec nor a card.
    fn unknown(&mut self, party_id: Option<u32>, route: &Route) -> String {
        let address = route.address.text();
        let id = party_id.map_or_else(|| format!("exchange {address}"), |id| format!("unknown {id}"));
        if self.nodes.iter().all(|node| node.id != id) {
            self.nodes.push(PartyNode {
                id: id.clone(),
                role: PartyRole::Unknown,
                party_id,
                name: String::new(),
                address: Some(address).filter(|address| !address.is_empty()),
                engine: String::new(),
                stack: None,
                version: String::new(),
                reference: None,
                modules: None,
            });
        }
        id
    }

    fn add_problem(&mut self, federation: &Federation, fault: Fault) {
        let Fault { finding, link, needs_address_of } = fault;
        let blamed = finding.document as usize;
        let mut repairs: Vec<_> =
            finding.fix.into_iter().map(|fix| Repair { label: fix.label, edits: fix.edits }).collect();
        if let Some((from, to)) = link {
            let state = if finding.rule == ids::ROUTE_ONE_WAY.id { LinkState::OneWay } else { LinkState::Broken };
            let ends = (&self.nodes[from].id, &self.nodes[to].id);
            for link in self.links.iter_mut().filter(|link| (&link.from, &link.to) == ends) {
                link.state = link.state.min(state);
            }
            if finding.rule == ids::ROUTE_PORT_MISMATCH.id {
                let (party, mut notes) = (federation.spec(from), federation.spec(from).notes.clone());
                notes.nat_peers.extend(federation.spec(to).party_id);
                repairs.push(Repair { label: "It is behind NAT".to_owned(), edits: vec![notes.write(party.dialect)] });
            }
        }
        let problem = GraphProblem {
            rule: finding.rule,
            severity: finding.severity,
            message: finding.message,
            node: self.nodes[blamed].id.clone(),
            repairs,
            needs_address_of: needs_address_of.and_then(|member| federation.spec(member).party_id),
        };
        if !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }
}

impl Federation<'_> {
    fn node(&self, member: usize, placed: Option<&Placed>) -> PartyNode {
        let spec = self.spec(member);
        let mut cards = self.members.iter().flat_map(|holder| &holder.notes.peers);
        let card = cards.find(|card| placed.is_none() && Some(card.party_id) == spec.party_id);
        PartyNode {
            id: match placed {
                Some(Placed { reference, .. }) => {
                    format!("{} {} {}", reference.connection, reference.kind, reference.key)
                }
                None => format!("peer {}", spec.party_id.unwrap_or_default()),
            },
            role: match spec.chart {
                _ if placed.is_none() => PartyRole::Peer,
                Chart::Exchange => PartyRole::Exchange,
                _ => PartyRole::Party,
            },
            party_id: spec.party_id,
            name: spec.name.clone(),
            address: self.address(member),
            engine: match card {
                Some(card) => card.engine.name().to_owned(),
                None => spec.engine.map(|engine| engine.label()).unwrap_or_default(),
            },
            stack: spec.sound_engine().map(Stack::of),
            version: card.map_or_else(|| spec.slot("chartVersion").text(), |card| card.version.clone()),
            reference: placed.map(|it| it.reference.clone()),
            modules: placed.filter(|it| it.modules != Cell::Empty).map(|it| it.modules.view()),
        }
    }

    /// A party's own finding. A malformed route can be written afresh where the other side is known.
    fn mended(&self, from: usize, mut finding: Finding) -> Fault {
        let party = self.spec(from);
        let rewritten = party.routes.iter().find(|route| finding.path.starts_with(&route.path)).and_then(|route| {
            let to = self.target(from, route)?;
            let write = if route.destination == Destination::Exchange { wiring::default_route } else { wiring::route };
            Some((to, write(party, route.block, self.spec(to), &self.address(to)?)?))
        });
        if let (None, Some((to, edits))) = (&finding.fix, rewritten) {
            finding.with_fix(format!("Rewrite the route to {}", self.spec(to).title()), edits);
        }
        Fault { finding, link: None, needs_address_of: None }
    }
}
