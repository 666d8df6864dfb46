//! Who loses DNS, who regains it, and who starts without it.

use std::collections::BTreeMap;

use qd_model::kubernetes::{DAEMON_SET, DEPLOYMENT, Direction, Protocol};
use qd_model::wording::{abridged, counted};
use qd_model::{Cell, CellView, Health, Note, NoteLevel};

use super::comparison::Comparison;
use super::edit::Edit;
use super::rows::capped;
use crate::reach::endpoint::Endpoint;
use crate::reach::explain;
use crate::reach::grid::Grid;
use crate::reach::network::Network;
use crate::reach::other_ends::{dns_port, is_dns, other_dns};
use crate::reach::ports::Reachability;
use crate::reach::workloads::{self, LabelKeys};

/// For each client, how well it reaches its best server over UDP and over TCP.
fn lookups(network: &Network, clients: &[&Endpoint], servers: &[&Endpoint]) -> Vec<[Reachability; 2]> {
    let grid = Grid::new(network, clients, servers);
    let mut known = rustc_hash::FxHashMap::default();
    let best = |client, protocol| {
        let of_server =
            |(position, server)| grid.open_ports(grid.outcome(client, position)).on(&dns_port(server, protocol));
        servers.iter().copied().enumerate().map(of_server).min().unwrap_or(Reachability::Unknown)
    };
    let both = |client| [Protocol::Udp, Protocol::Tcp].map(|protocol| best(client, protocol));
    (0..clients.len()).map(|client| *known.entry(grid.source_class(client)).or_insert_with(|| both(client))).collect()
}

fn is_blocked(verdict: Reachability) -> bool {
    verdict >= Reachability::ProbablyBlocked
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Shift {
    Lost,
    InDoubt,
    LostTcp,
    Regained,
}

impl Shift {
    fn between([old, old_tcp]: [Reachability; 2], [new, new_tcp]: [Reachability; 2]) -> Option<Self> {
        match (old, new) {
            _ if old < new && new == Reachability::Blocked && !is_blocked(old) => Some(Self::Lost),
            _ if old < new && is_blocked(new) => Some(Self::InDoubt),
            (_, Reachability::Allowed) if is_blocked(old) => Some(Self::Regained),
            _ => (!is_blocked(new) && !is_blocked(old_tcp) && is_blocked(new_tcp)).then_some(Self::LostTcp),
        }
    }
}

/// A note for each change and each way in which it alters workloads' lookups.
pub(super) fn of_changes(comparison: &Comparison) -> Vec<(usize, Note)> {
    let own = comparison.subjects(Direction::Egress);
    let at_server = comparison.dns.iter().find_map(|server| comparison.subjects(Direction::Ingress).get(server));
    let cause = |client: &usize| own.get(client).or(at_server).copied();
    let is_client = |it: &usize| comparison.after[*it].object().is_some() && !comparison.dns.contains(it);
    let clients: Vec<_> = (0..comparison.after.len()).filter(|it| cause(it).is_some() && is_client(it)).collect();
    let (sources, servers) = (comparison.pick(&clients), comparison.pick(&comparison.dns));
    let [before, after] = [0, 1].map(|time| lookups(comparison.networks[time], &sources[time], &servers[time]));

    let mut groups: BTreeMap<_, Vec<&Endpoint>> = BTreeMap::new();
    for (position, client) in clients.iter().enumerate() {
        if let Some(key) = Shift::between(before[position], after[position]).zip(cause(client)) {
            groups.entry(key).or_default().push(sources[1][position]);
        }
    }
    let note = |((shift, change), clients): ((Shift, usize), Vec<&Endpoint>)| {
        let (who, server) = (counted(clients.len(), "workload"), abridged(servers[1].iter().map(|it| it.title()), 3));
        let (udp, tcp) = (dns_port(servers[1][0], Protocol::Udp), dns_port(servers[1][0], Protocol::Tcp));
        let (level, text) = match shift {
            Shift::Lost => (NoteLevel::Danger, format!("{who} would lose DNS: nothing allows {udp} to {server}.")),
            Shift::InDoubt => {
                let why = doubt(comparison.networks[1], clients[0], &servers[1]);
                (NoteLevel::Warning, format!("{who} would probably lose DNS. {why}").trim_end().to_owned())
            }
            Shift::LostTcp => {
                (NoteLevel::Warning, format!("{who} would lose DNS over {tcp}, which long answers need."))
            }
            Shift::Regained => (NoteLevel::Info, format!("{who} would regain DNS.")),
        };
        (change, Note::new(level, text).with_rows(capped(clients.iter().map(|client| vec![client.cell()]))))
    };
    groups.into_iter().map(note).collect()
}

/// Why it is not certain that a client cannot reach any server.
fn doubt(network: &Network, client: &Endpoint, servers: &[&Endpoint]) -> String {
    let reasons = servers.iter().flat_map(|it| explain::decide(network, client, it, &dns_port(it, Protocol::Udp)).1);
    reasons.into_iter().find(|reason| reason.health == Health::Warning).map(|it| it.to_string()).unwrap_or_default()
}

/// A note for each new pod or workload that starts without DNS.
pub(super) fn of_arrivals(network: &Network, edits: &[(usize, Edit)], keys: &LabelKeys) -> Vec<(usize, Note)> {
    let mut new = Vec::new();
    for (change, edit) in edits {
        let Edit::Arrival(entry) = edit else { continue };
        new.extend(workloads::templates(entry, keys).into_iter().filter(|it| !is_dns(it)).map(|it| (*change, it)));
    }
    if new.is_empty() || network.all_policies().next().is_none() {
        return Vec::new();
    }
    #[expect(clippy::disallowed_methods, reason = "the usual DNS server is assumed where none is here")]
    let entries = [DEPLOYMENT, DAEMON_SET].into_iter().flat_map(|kind| network.snapshot.seen(kind).so_far());
    let templates: Vec<_> = entries.filter_map(|entry| Endpoint::of(entry)).collect();
    let others = other_dns(&templates);
    let servers: Vec<_> = templates.iter().filter(|it| is_dns(it)).chain(&others).collect();
    let verdicts = lookups(network, &new.iter().map(|(_, it)| it).collect::<Vec<_>>(), &servers);

    let mut notes: Vec<(usize, Note)> = Vec::new();
    for ((change, client), [udp, _]) in new.iter().zip(verdicts) {
        let (port, server) = (dns_port(servers[0], Protocol::Udp), abridged(servers.iter().map(|it| it.title()), 3));
        let own_policy_is_flawed = || !network.restriction(client, Direction::Egress).flawed.is_empty();
        let (level, text) = match udp {
            Reachability::Blocked => (
                NoteLevel::Warning,
                format!("Its pods would have no DNS: these policies do not allow {port} to {server}."),
            ),
            Reachability::ProbablyBlocked => (
                NoteLevel::Warning,
                format!("Its pods would probably have no DNS. {}", doubt(network, client, &servers)),
            ),
            Reachability::Unknown if own_policy_is_flawed() => (
                NoteLevel::Unchecked,
                format!("Whether its pods have DNS is not known. {}", doubt(network, client, &servers)),
            ),
            _ => continue,
        };
        let reasons = explain::decide(network, client, servers[0], &port).1;
        let parts = reasons.into_iter().filter(|reason| reason.health != Health::Healthy).flat_map(|it| it.parts);
        let mut policies: Vec<_> = parts
            .filter_map(|part| match part {
                CellView::Link { text, link } => Some(vec![Cell::link(text, link.kind, link.key)]),
                _ => None,
            })
            .collect();
        policies.dedup();
        if notes.last().is_none_or(|(last, _)| last != change) {
            notes.push((*change, Note::new(level, text).with_rows(policies)));
        }
    }
    notes
}
