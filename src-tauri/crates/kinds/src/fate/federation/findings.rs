//! What is wrong between parties, each of which may be right by itself.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use qd_manifest::{Edit, FieldPath};
use qd_model::{Finding, Report, Rule};

use super::compatibility::work_together;
use super::{Federation, wiring};
use crate::fate::party::{
    Chart, Destination, Dialect, Exposure, LARGEST_PARTY_ID, Party, Route, ServiceType, Stack, V1_9, table_key,
};
use crate::fate::release::{IngressRule, ingress_rules, own_host};
use crate::fate::rules::ids::*;

/// A finding among several parties. Its `document` is the member that it is reported on, and that its fix edits.
#[derive(Clone, Debug)]
pub struct FederationFinding {
    pub finding: Finding,
    /// The route that it breaks, from one member to another.
    pub link: Option<(usize, usize)>,
    /// A fix exists once this member's address is known.
    pub needs_address_of: Option<usize>,
}

impl FederationFinding {
    pub(super) fn new(rule: &Rule, reported: usize, path: FieldPath, message: String) -> Self {
        let finding = Report { document: reported as u32, findings: Vec::new() }.add(rule, path, message).clone();
        Self { finding, link: None, needs_address_of: None }
    }

    fn on(self, from: usize, to: usize) -> Self {
        Self { link: Some((from, to)), ..self }
    }

    pub(super) fn fixed_by(mut self, fix: Option<(String, Vec<Edit>)>) -> Self {
        if let Some((label, edits)) = fix {
            self.finding.with_fix(label, edits);
        }
        self
    }
}

pub(super) fn capitalised(title: String) -> String {
    title.get(..1).map_or_else(String::new, |first| first.to_uppercase() + &title[1..])
}

impl Federation<'_> {
    /// Everything that is wrong between the members.
    pub(crate) fn findings(&self) -> Vec<FederationFinding> {
        let mut findings = Vec::new();
        let routing = |member: &usize| self.party(*member).federates();
        let hosts: Vec<_> = (0..self.own).map(|member| ingress_rules(self.party(member))).collect();
        for later in (0..self.own).filter(routing) {
            for earlier in (0..later).filter(routing) {
                findings.extend(self.clashes(earlier, later));
                findings.extend(self.shared_hosts((earlier, &hosts[earlier]), (later, &hosts[later])));
            }
        }
        findings.extend(self.version_mismatches());
        for (from, route, to) in self.links() {
            match self.engine_mismatch(from, to) {
                Some(found) => findings.push(found),
                None => {
                    findings.extend(self.unexposed(from, route, to));
                    findings.extend(self.wrong_ports(from, route, to));
                    findings.extend(self.one_way(from, route, to));
                }
            }
        }
        // An nginx entry is several routes with one cause.
        findings.dedup_by(|next, first| next.finding == first.finding && next.link == first.link);
        findings
    }

    fn clashes(&self, earlier: usize, later: usize) -> Vec<FederationFinding> {
        let (first, second) = (self.party(earlier), self.party(later));
        let other = format!("{} (`{}`)", first.title(), first.name);
        let mut findings = Vec::new();
        let both_parties = first.chart == Chart::Party && second.chart == Chart::Party;
        if both_parties && first.party_id.is_some() && first.party_id == second.party_id {
            let message =
                format!("`{}` has this party id too. Routes are keyed by id, so each must differ.", first.name);
            findings.push(FederationFinding::new(PARTY_ID_DUPLICATE, later, second.path("partyId"), message));
        }
        let is_shared = |port: &u16| first.node_ports().any(|field| field.node_port() == Some(*port));
        let shared_ports: Vec<_> =
            second.node_ports().filter_map(|field| Some((field, field.node_port().filter(is_shared)?))).collect();
        let shares_namespace = !first.namespace.is_empty() && first.namespace == second.namespace;
        let together = (shares_namespace || !shared_ports.is_empty()) && self.are_co_located(earlier, later);
        if together && shares_namespace {
            let message = format!(
                "This namespace holds {other} on the same cluster. Service names are fixed, so a namespace holds one party."
            );
            findings.push(FederationFinding::new(NAMESPACE_SHARED, later, second.path("namespace"), message));
        }
        for (field, port) in shared_ports {
            let (rule, message) = if together {
                (NODE_PORT_COLLISION, format!("Node port {port} is taken by {other} on the same cluster."))
            } else {
                (
                    NODE_PORT_REUSED,
                    format!("Node port {port} is also used by {other}. That works only on separate clusters."),
                )
            };
            let fix = self
                .free_ports()
                .take()
                .map(|free| (format!("Use port {free}"), vec![Edit::set(field.path.clone(), free)]));
            findings.push(FederationFinding::new(rule, later, field.path.clone(), message).fixed_by(fix));
        }
        findings
    }

    /// A host that a spec states leads to one place, wherever the parties are. The charts' defaults lead nowhere, and
    /// clash only on one cluster.
    fn shared_hosts(
        &self,
        (earlier, taken): (usize, &[IngressRule]),
        (later, rules): (usize, &[IngressRule]),
    ) -> Vec<FederationFinding> {
        let (first, second, together) = (self.party(earlier), self.party(later), OnceCell::new());
        let finding = |rule: &IngressRule| {
            let is_same = |other: &&IngressRule| other.host.eq_ignore_ascii_case(&rule.host) && other.path == rule.path;
            let other = taken.iter().find(is_same).filter(|_| !rule.host.is_empty())?;
            if (rule.is_default || other.is_default) && !*together.get_or_init(|| self.are_co_located(earlier, later)) {
                return None;
            }
            let message = format!(
                "{} and {} both have the Ingress host {}{}. The Ingress controller serves only one of them, or refuses the second.",
                capitalised(second.title()),
                first.title(),
                rule.host,
                if rule.is_default { ", which is the chart's default" } else { "" },
            );
            let host = own_host(second, rule).filter(|_| second.dialect == Dialect::File);
            let fix = host.map(|host| (format!("Use {host}"), vec![Edit::set(rule.field.clone(), host)]));
            Some(FederationFinding::new(INGRESS_HOST_SHARED, later, rule.field.clone(), message).fixed_by(fix))
        };
        rules.iter().filter_map(finding).collect()
    }

    /// Among parties of which one routes to the other, or which both send through an exchange.
    fn version_mismatches(&self) -> Vec<FederationFinding> {
        let links: BTreeSet<_> = self.links().map(|(from, _, to)| (from, to)).collect();
        let is_relayed =
            |member| self.party(member).routes.iter().any(|route| route.destination == Destination::Exchange);
        let releases: Vec<_> =
            self.of_chart(Chart::Party).filter_map(|member| Some((member, self.release_of(member)?))).collect();
        let mut findings = Vec::new();
        for (position, &later) in releases.iter().enumerate() {
            for &earlier in releases[..position].iter().filter(|earlier| !work_together(earlier.1, later.1)) {
                let ((member, own), (other, theirs)) =
                    if self.is_foreign(later.0) { (earlier, later) } else { (later, earlier) };
                let message = format!(
                    "{} runs FATE {own} and {} runs {theirs}. These releases cannot run a job together.",
                    capitalised(self.party(member).title()),
                    self.party(other).title(),
                );
                let found =
                    FederationFinding::new(VERSION_MISMATCH, member, self.party(member).path("chartVersion"), message);
                let direct: Vec<_> =
                    [(member, other), (other, member)].into_iter().filter(|it| links.contains(it)).collect();
                findings.extend(direct.iter().map(|(from, to)| found.clone().on(*from, *to)));
                findings.extend((direct.is_empty() && is_relayed(member) && is_relayed(other)).then_some(found));
            }
        }
        findings
    }

    pub(super) fn engine_mismatch(&self, from: usize, to: usize) -> Option<FederationFinding> {
        let (kept, reported) = if from < to && !self.is_foreign(to) { (from, to) } else { (to, from) };
        let (model, party) = (self.party(kept), self.party(reported));
        let (wanted, actual, version) = (model.valid_engine()?, party.valid_engine()?, party.version?);
        if wanted.transport == actual.transport {
            return None;
        }
        let message = format!(
            "{} federates with {} and {} with {}, so they cannot talk.",
            capitalised(party.title()),
            actual.transport.name(),
            model.title(),
            wanted.transport.name(),
        );
        let stack = Stack::of(wanted);
        let can_adopt =
            Stack::available(version).contains(&stack) && stack.engine(version).transport == wanted.transport;
        let fix =
            can_adopt.then(|| (format!("Switch to {}", stack.engine(version).label()), stack.adopt(party, version)));
        let path = party.path(if version < V1_9 { "backend" } else { "federation" });
        Some(FederationFinding::new(FEDERATION_MISMATCH, reported, path, message).on(from, to).fixed_by(fix))
    }

    /// The Services of `to` that could answer a route from outside. It is empty if `to` does not run the route's module.
    fn answering(&self, route: &Route, to: usize) -> Vec<&Exposure> {
        let peer = self.party(to);
        if route.is_in_cluster(&peer.namespace) || peer.exposure(route.targets[0]).is_none() {
            return Vec::new();
        }
        route.targets.iter().filter_map(|block| peer.exposure(block)).collect()
    }

    fn unexposed(&self, from: usize, route: &Route, to: usize) -> Option<FederationFinding> {
        let services = self.answering(route, to);
        let first = services.first()?;
        if services.iter().any(|service| service.service_type != ServiceType::ClusterIp) {
            return None;
        }
        let (peer, block) = (self.party(to), &first.block);
        let message = format!(
            "{} routes to {} from outside, but its {block} has no port outside its cluster.",
            capitalised(self.party(from).title()),
            peer.title(),
        );
        // Opening the ports that the route already names fixes it in one step.
        let unset = route.ports.iter().filter(|port| first.node_port(port.peer_key).is_none());
        let (keys, mut edits): (Vec<_>, Vec<_>) = unset
            .filter_map(|port| {
                let key = first.own_key(port.peer_key);
                Some((key, Edit::set(peer.path(block).key(key), port.field.node_port()?)))
            })
            .unzip();
        edits.extend(wiring::expose(peer, block, &keys, &mut self.free_ports()));
        let fix = Some((format!("Expose {block} on a node port"), edits));
        Some(
            FederationFinding::new(ROUTE_UNEXPOSED, to, peer.path(block).key("type"), message)
                .on(from, to)
                .fixed_by(fix),
        )
    }

    fn wrong_ports(&self, from: usize, route: &Route, to: usize) -> Vec<FederationFinding> {
        let (party, peer) = (self.party(from), self.party(to));
        if peer.party_id.is_some_and(|id| party.cluster.peering.nat_peers.contains(&id)) {
            return Vec::new();
        }
        let mut services = self.answering(route, to);
        services.retain(|service| service.service_type != ServiceType::ClusterIp);
        let pinned = |service: &Exposure, key| match service.service_type {
            ServiceType::NodePort if self.is_foreign(to) => service.outside_port(key),
            ServiceType::NodePort => service.node_port(key),
            _ => None,
        };
        let findings = route.ports.iter().filter_map(|port| {
            let named = port.field.port()?;
            let open: Vec<u16> =
                services.iter().map(|service| pinned(service, port.peer_key)).collect::<Option<_>>()?;
            let right = *open.first().filter(|_| !open.contains(&named))?;
            let message = format!(
                "{} looks for {} on port {named}, but its {} listens on {right}.",
                capitalised(party.title()),
                peer.title(),
                services[0].block,
            );
            let fix = Some((format!("Use port {right}"), vec![Edit::set(port.field.path.clone(), right)]));
            Some(
                FederationFinding::new(ROUTE_PORT_MISMATCH, from, port.field.path.clone(), message)
                    .on(from, to)
                    .fixed_by(fix),
            )
        });
        findings.collect()
    }

    fn one_way(&self, from: usize, route: &Route, to: usize) -> Option<FederationFinding> {
        let (party, peer, block) = (self.party(from), self.party(to), route.block);
        let id = party.party_id.filter(|id| party.chart == Chart::Party && self.with_id(*id).count() == 1)?;
        if self.is_foreign(to) || !peer.runs(block) || block == "nginx" && peer.dialect == Dialect::Resource {
            return None;
        }
        let message = if route.destination == Destination::Exchange {
            let relays = route.is_gateway() || peer.routes.iter().any(|known| known.block == block);
            (relays && !lists(peer, block, id)).then(|| {
                format!("Party {id} sends through the exchange, which does not list it, so no reply arrives.")
            })?
        } else {
            let has_default = |known: &Route| known.block == block && known.destination == Destination::Exchange;
            let polls = route.is_gateway() && peer.settings(block).is_some_and(|gateway| gateway.polling.enabled);
            (!lists(peer, block, id) && !polls && !peer.routes.iter().any(has_default))
                .then(|| format!("Party {id} routes to {}, whose {block} has no route back.", peer.title()))?
        };
        let address = self.address(from);
        let edits = address.as_ref().and_then(|address| wiring::route(peer, block, party, address));
        let found =
            FederationFinding::new(ROUTE_ONE_WAY, to, peer.path(block).key(table_key(block)), message).on(from, to);
        let found = FederationFinding { needs_address_of: address.is_none().then_some(from), ..found };
        Some(found.fixed_by(edits.map(|edits| (format!("Add the route to party {id}"), edits))))
    }
}

/// Whether a block has a route to this party. An entry with an invalid id counts, since it is reported already and may
/// be the one that is meant.
fn lists(party: &Party, block: &str, id: u32) -> bool {
    let is_meant = |route: &Route| match &route.destination {
        Destination::Party(field) => {
            let usable = field.party_id().filter(|id| *id <= LARGEST_PARTY_ID);
            field.party_id() == Some(id) || route.is_gateway() && usable.is_none()
        }
        Destination::Exchange => false,
    };
    party.routes.iter().any(|route| route.block == block && is_meant(route))
}
