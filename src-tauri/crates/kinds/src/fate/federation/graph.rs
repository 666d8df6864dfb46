//! A federation as the window draws it: parties, the routes between them, and what is broken.

use std::collections::BTreeMap;

use qd_manifest::Edit;
use qd_model::fate::UnreadableSpec;
use qd_model::{Cell, CellView, Finding, Health, Reference, Report, Severity, Stated};
use serde::Serialize;
use specta::Type;

use super::findings::FederationFinding;
use super::{Federation, wiring};
use crate::fate::party::{Chart, Destination, Party, Route, Stack};
use crate::fate::rules::{self, ids};

/// A party, and the object that holds its spec.
#[derive(Clone, Debug)]
pub struct StoredParty {
    pub reference: Reference,
    pub party: Party,
    /// The health of its workloads; empty where they are not known.
    pub modules: Cell,
    /// The workloads that it should have on its cluster, and has not.
    pub missing: Vec<String>,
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
    /// Its spec is here, and cannot be read.
    Broken,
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

impl PartyNode {
    /// One of which nothing is known but its id.
    fn bare(id: String, party_id: Option<u32>) -> Self {
        Self {
            id,
            role: PartyRole::Unknown,
            party_id,
            name: String::new(),
            address: None,
            engine: String::new(),
            stack: None,
            version: String::new(),
            reference: None,
            modules: None,
        }
    }
}

/// From the worst to the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum LinkState {
    Broken,
    /// The specs show no fault, but a job between the parties failed.
    TestFailed,
    OneWay,
    /// The other side's spec is not here.
    Unverified,
    /// Both specs agree. No traffic has been tried.
    Matching,
    /// A job between the parties succeeded, and nothing has changed since.
    Tested,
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
    /// The node whose spec is at problem, and that the repairs edit.
    pub node: String,
    pub repairs: Vec<Repair>,
    /// There is a repair once this party's address is known.
    pub needs_address_of: Option<u32>,
}

/// A federation as it is drawn: its parties, the routes between them, and what is wrong.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Type)]
pub struct FederationGraph {
    pub nodes: Vec<PartyNode>,
    pub links: Vec<RouteLink>,
    pub problems: Vec<GraphProblem>,
}

impl FederationGraph {
    /// The graph of these parties. `addresses` supplies, by party id, the addresses that no spec has.
    pub fn of(stored: &[StoredParty], addresses: &BTreeMap<u32, String>) -> Self {
        let (stored, others): (Vec<_>, Vec<_>) = stored.iter().partition(|it| it.party.federates());
        let federation = Federation::new(stored.iter().map(|it| &it.party)).with_addresses(addresses);
        let nodes = (0..federation.members.len()).map(|member| federation.node(member, stored.get(member).copied()));
        let mut graph = Self { nodes: nodes.collect(), ..Self::default() };

        let mut findings = federation.findings();
        for from in 0..federation.own {
            let party = federation.party(from);
            let mut report = Report { document: from as u32, findings: Vec::new() };
            rules::routes::check(party, &mut report);
            for route in &party.routes {
                let own =
                    |finding: &Finding| finding.severity == Severity::Error && finding.path.starts_with(&route.path);
                let is_malformed = report.findings.iter().any(own);
                graph.add_link(&federation, from, route, is_malformed);
            }
            let local = report.findings.into_iter();
            findings.extend(local.map(|finding| federation.with_rewrite(from, finding)));
        }
        for found in findings.into_iter().filter(|found| found.finding.rule != ids::NODE_PORT_REUSED.id) {
            graph.add_problem(&federation, found);
        }
        for (member, stored) in stored.iter().enumerate() {
            for found in federation.defects(member, &stored.missing) {
                graph.add_problem(&federation, found);
            }
            if stored.party.is_cut_off_without(&stored.missing) {
                graph.break_links_of(member);
            }
        }
        for StoredParty { reference, party, .. } in others.into_iter().filter(|it| it.party.chart == Chart::Other) {
            let Some(id) = party.party_id else { continue };
            let message = match party.cluster.chart_name.stated() {
                Some(chart) => {
                    format!("`{}` names the chart `{chart}`, not `fate`, so its routes are not read.", party.name)
                }
                None => format!("`{}` has no `chartName`, so it cannot be installed.", party.name),
            };
            let position = graph.node_to_break(Some(id), false);
            graph.mark_broken(position, &party.name, Some(reference), message);
        }
        graph.problems.sort_by_key(|problem| problem.severity);
        graph
    }

    /// Shows the parties of files that cannot be read as broken, with the routes that lead to them.
    pub fn with_unreadable<'a>(mut self, specs: impl IntoIterator<Item = &'a UnreadableSpec>) -> Self {
        for UnreadableSpec { file, cause, party_id, is_listed } in specs {
            let position = self.node_to_break(*party_id, *is_listed);
            self.mark_broken(position, file, None, format!("{file} cannot be read: {cause}."));
        }
        self.problems.sort_by_key(|problem| problem.severity);
        self
    }

    /// The party may have a node already, because its spec `is_listed` or because routes name it.
    fn node_to_break(&mut self, party_id: Option<u32>, is_listed: bool) -> usize {
        let is_same =
            |node: &PartyNode| party_id.is_some() && node.party_id == party_id && node.reference.is_some() == is_listed;
        self.nodes.iter().position(|node| node.role != PartyRole::Broken && is_same(node)).unwrap_or_else(|| {
            self.nodes.push(PartyNode::bare(format!("broken {}", self.nodes.len()), party_id));
            self.nodes.len() - 1
        })
    }

    fn mark_broken(&mut self, position: usize, name: &str, reference: Option<&Reference>, message: String) {
        let node = &mut self.nodes[position];
        (node.role, node.name, node.reference) = (PartyRole::Broken, name.to_owned(), reference.cloned());
        node.modules = Some(Cell::status(Health::Failing, "Broken").view());
        self.break_links_of(position);
        self.problems.push(GraphProblem {
            rule: ids::FIELD_REQUIRED.id.to_owned(),
            severity: Severity::Error,
            message,
            node: self.nodes[position].id.clone(),
            repairs: Vec::new(),
            needs_address_of: None,
        });
    }

    fn break_links_of(&mut self, node: usize) {
        let id = &self.nodes[node].id;
        for link in self.links.iter_mut().filter(|link| link.from == *id || link.to == *id) {
            link.state = LinkState::Broken;
        }
    }

    fn add_link(&mut self, federation: &Federation, from: usize, route: &Route, is_malformed: bool) {
        let party = federation.party(from);
        let (to, state) = match federation.target(from, route) {
            Some(to) if federation.is_foreign(to) => (self.nodes[to].id.clone(), LinkState::Unverified),
            Some(to) if federation.party(to).runs(route.targets[0]) => (self.nodes[to].id.clone(), LinkState::Matching),
            Some(to) if federation.party(to).runs_outside(route.targets[0]) => {
                (self.nodes[to].id.clone(), LinkState::Unverified)
            }
            Some(to) => (self.nodes[to].id.clone(), LinkState::Broken),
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
            let address = Some(address).filter(|address| !address.is_empty());
            self.nodes.push(PartyNode { address, ..PartyNode::bare(id.clone(), party_id) });
        }
        id
    }

    fn add_problem(&mut self, federation: &Federation, found: FederationFinding) {
        let FederationFinding { finding, link, needs_address_of } = found;
        let reported = finding.document as usize;
        let mut repairs: Vec<_> =
            finding.fix.into_iter().map(|fix| Repair { label: fix.label, edits: fix.edits }).collect();
        if let Some((from, to)) = link {
            let state = if finding.rule == ids::ROUTE_ONE_WAY.id { LinkState::OneWay } else { LinkState::Broken };
            let ends = (&self.nodes[from].id, &self.nodes[to].id);
            for link in self.links.iter_mut().filter(|link| (&link.from, &link.to) == ends) {
                link.state = link.state.min(state);
            }
            if finding.rule == ids::ROUTE_PORT_MISMATCH.id {
                let party = federation.party(from);
                let mut peering = party.cluster.peering.clone();
                peering.nat_peers.extend(federation.party(to).party_id);
                repairs.push(Repair {
                    label: "It is behind NAT".to_owned(),
                    edits: vec![party.dialect.set_peering(&peering)],
                });
            }
        }
        let problem = GraphProblem {
            rule: finding.rule,
            severity: finding.severity,
            message: finding.message,
            node: self.nodes[reported].id.clone(),
            repairs,
            needs_address_of: needs_address_of.and_then(|member| federation.party(member).party_id),
        };
        if !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }
}

impl Federation<'_> {
    fn node(&self, member: usize, stored: Option<&StoredParty>) -> PartyNode {
        let party = self.party(member);
        let card = self.imported_card(member);
        PartyNode {
            id: match stored {
                Some(StoredParty { reference, .. }) => {
                    format!("{} {} {}", reference.connection, reference.kind, reference.key)
                }
                None => format!("peer {}", party.party_id.unwrap_or_default()),
            },
            role: match party.chart {
                _ if stored.is_none() => PartyRole::Peer,
                Chart::Exchange => PartyRole::Exchange,
                _ => PartyRole::Party,
            },
            party_id: party.party_id,
            name: party.name.clone(),
            address: self.address(member),
            engine: match card {
                Some(card) => card.engine.name().to_owned(),
                None => party.engine.map(|engine| engine.label()).unwrap_or_default(),
            },
            stack: party.valid_engine().map(Stack::of),
            version: card.map_or_else(|| party.cluster.chart_version.to_string(), |card| card.version.clone()),
            reference: stored.map(|it| it.reference.clone()),
            modules: stored.filter(|it| it.modules != Cell::Empty).map(|it| it.modules.view()),
        }
    }

    /// Gives a finding on a malformed route the fix of rewriting that route, where the other side is known.
    fn with_rewrite(&self, from: usize, mut finding: Finding) -> FederationFinding {
        let party = self.party(from);
        let rewritten = party.routes.iter().find(|route| finding.path.starts_with(&route.path)).and_then(|route| {
            let to = self.target(from, route)?;
            let write = if route.destination == Destination::Exchange { wiring::default_route } else { wiring::route };
            Some((to, write(party, route.block, self.party(to), &self.address(to)?)?))
        });
        if let (None, Some((to, edits))) = (&finding.fix, rewritten) {
            finding.with_fix(format!("Rewrite the route to {}", self.party(to).title()), edits);
        }
        FederationFinding { finding, link: None, needs_address_of: None }
    }
}
