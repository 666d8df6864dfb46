//! The connections into and out of the workloads that a change touches, summed up by workload.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use qd_model::kubernetes::{Direction, Service, ServiceSummary};
use qd_model::wording::{abridged, counted};
use qd_model::{Cell, Note, NoteLevel, Snapshot};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::comparison::{Comparison, MOST_SUBJECTS};
use super::rows::capped;
use super::services::{self, admits_none};
use crate::reach::endpoint::Endpoint;
use crate::reach::grid::Grid;
use crate::reach::other_ends::stranger;
use crate::reach::ports::{ALL_PORTS, PortSet};

/// What happens to some of a workload's connections, the gravest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Effect {
    /// Nothing at all can reach it any longer on the ports of its Services.
    CutOff,
    /// They close on ports that a Service or a container names, or lead outside.
    Closes,
    /// No policy restricts it any longer.
    Unrestricted,
    ClosesUnused,
    Opens,
}

/// One row of a note: a workload, some ports, and the groups of peers for which those open or close.
type Rows = BTreeMap<(usize, PortSet, bool), Vec<usize>>;

/// The ports on which endpoints are known to listen.
struct Listeners<'a>(FxHashMap<&'a str, Vec<&'a ServiceSummary>>);

impl<'a> Listeners<'a> {
    fn new(snapshot: &'a Snapshot) -> Self {
        let mut services: FxHashMap<_, Vec<_>> = FxHashMap::default();
        #[expect(clippy::disallowed_methods, reason = "a Service only makes a closed connection more serious")]
        for (entry, service) in snapshot.seen_summaries::<Service>().so_far() {
            services.entry(&*entry.meta.namespace).or_default().push(service);
        }
        Self(services)
    }

    fn behind_services(&self, endpoint: &Endpoint) -> PortSet {
        services::served(self.0.get(endpoint.namespace).into_iter().flatten().copied(), endpoint)
    }

    /// Of what is not a pod or workload in the snapshot, any port may be in use.
    fn in_use(&self, endpoint: &Endpoint) -> PortSet {
        if endpoint.object().is_none() {
            return ALL_PORTS.clone();
        }
        let mut ports = self.behind_services(endpoint);
        ports.add(&endpoint.network.ports.iter().map(|port| (port.protocol, port.number, port.number)).collect());
        ports
    }
}

/// A note for each change and each effect that it has in one direction.
pub(super) fn notes(comparison: &Comparison, direction: Direction) -> Vec<(usize, Note)> {
    let subjects: Vec<_> = comparison.subjects(direction).keys().copied().take(MOST_SUBJECTS).collect();
    if subjects.is_empty() {
        return Vec::new();
    }
    let is_ingress = direction == Direction::Ingress;
    // DNS has notes of its own, and its servers open no connections to workloads.
    let peers: Vec<_> = (0..comparison.after.len()).filter(|it| !comparison.dns.contains(it)).collect();
    let (own, others) = (comparison.pick(&subjects), comparison.pick(&peers));
    let (sources, destinations) = if is_ingress { (&others, &own) } else { (&own, &others) };
    let grids = [0, 1].map(|time| Grid::new(comparison.networks[time], &sources[time], &destinations[time]));
    let listeners = Listeners::new(comparison.networks[1].snapshot);

    // Peers that are alike before and after, and as destinations listen on the same ports, are decided together.
    let mut groups: IndexMap<_, Vec<usize>, FxBuildHasher> = IndexMap::default();
    for (position, peer) in others[1].iter().enumerate() {
        let class =
            |grid: &Grid| if is_ingress { grid.source_class(position) } else { grid.destination_class(position) };
        groups
            .entry((grids.each_ref().map(class), (!is_ingress).then(|| listeners.in_use(peer))))
            .or_default()
            .push(position);
    }

    let mut found: BTreeMap<(Effect, usize), Rows> = BTreeMap::new();
    let mut differences = FxHashMap::default();
    for (position, subject) in subjects.iter().enumerate() {
        let (endpoint, change) = (own[1][position], comparison.subjects(direction)[subject]);
        let (own_ports, served) = (listeners.in_use(endpoint), listeners.behind_services(endpoint));
        let is_cut_off = is_ingress && !served.is_empty() && admits_none(comparison.networks[1], endpoint, &served);
        let is_free = comparison.networks[1].restriction(endpoint, direction).policies.is_empty()
            && !comparison.networks[0].restriction(own[0][position], direction).policies.is_empty();
        let mut effects: BTreeMap<Effect, Rows> = BTreeMap::new();
        for (group, ((_, peer_ports), members)) in groups.iter().enumerate() {
            if matches!(members[..], [only] if peers[only] == *subject) && !endpoint.has_replicas {
                continue;
            }
            let (source, destination) = if is_ingress { (members[0], position) } else { (position, members[0]) };
            let outcomes = grids.each_ref().map(|grid| grid.outcome(source, destination));
            let (closed, is_sure, opened) = &*differences.entry(outcomes).or_insert_with(|| {
                let [old, new] = [0, 1].map(|time| grids[time].open_ports(outcomes[time]));
                let closed = old.likely.without(&new.likely);
                let is_sure = !closed.overlaps(&new.possible);
                // A policy that cannot be read says nothing of what opens.
                (closed, is_sure, if new.is_unknown { &new.certain } else { &new.likely }.without(&old.likely))
            });
            let mut add = |effect, ports: PortSet, is_sure: bool| {
                effects.entry(effect).or_default().entry((*subject, ports, !is_sure)).or_default().push(group);
            };
            if closed.overlaps(peer_ports.as_ref().unwrap_or(&own_ports)) {
                let effect = if is_cut_off && closed.overlaps(&served) { Effect::CutOff } else { Effect::Closes };
                add(effect, if is_ingress { closed.intersection(&own_ports) } else { closed.clone() }, *is_sure);
            } else if !closed.is_empty() {
                add(Effect::ClosesUnused, closed.clone(), *is_sure);
            }
            if !opened.is_empty() {
                add(if is_free { Effect::Unrestricted } else { Effect::Opens }, opened.clone(), true);
            }
        }
        if effects.contains_key(&Effect::CutOff) || effects.contains_key(&Effect::Closes) {
            effects.remove(&Effect::ClosesUnused);
        }
        effects.into_iter().for_each(|(effect, rows)| found.entry((effect, change)).or_default().extend(rows));
    }

    let note = |((effect, change), rows): ((Effect, usize), Rows)| {
        let mut of_subject: BTreeMap<usize, Vec<_>> = BTreeMap::new();
        rows.iter().for_each(|(key, own)| of_subject.entry(key.0).or_default().push((&key.1, key.2, own)));
        let cells = of_subject.iter().map(|(subject, parts)| {
            let phrases = parts.iter().map(|(ports, is_in_doubt, own)| {
                let members = own.iter().flat_map(|group| &groups[*group]).map(|member| peers[*member]);
                let (doubt, towards) =
                    (if *is_in_doubt { "probably " } else { "" }, if is_ingress { "from" } else { "to" });
                format!("{doubt}{ports} {towards} {}", whom(comparison, *subject, members.collect()))
            });
            vec![comparison.after[*subject].cell(), Cell::text(sentence(phrases))]
        });
        let (level, text) = headline(effect, is_ingress, &counted(of_subject.len(), "workload"));
        (change, Note::new(level, text).with_rows(capped(cells)))
    };
    found.into_iter().map(note).collect()
}

fn headline(effect: Effect, is_ingress: bool, who: &str) -> (NoteLevel, String) {
    let towards = if is_ingress { "to" } else { "from" };
    match effect {
        Effect::CutOff => {
            (NoteLevel::Danger, format!("{who} behind a Service would accept no connection on its ports."))
        }
        Effect::Closes if is_ingress => {
            (NoteLevel::Warning, format!("Connections to {who} would close on ports in use."))
        }
        Effect::Closes => (NoteLevel::Warning, format!("Connections from {who} would close.")),
        Effect::Unrestricted => (
            NoteLevel::Warning,
            format!("No policy would restrict connections {towards} {who} any longer, so these open."),
        ),
        Effect::ClosesUnused => (
            NoteLevel::Info,
            format!("Connections {towards} {who} would close, but only on ports that no Service or container names."),
        ),
        Effect::Opens => (NoteLevel::Info, format!("Connections {towards} {who} would open.")),
    }
}

/// The first few phrases of a row.
fn sentence(phrases: impl ExactSizeIterator<Item = String>) -> String {
    const MOST_PHRASES: usize = 3;
    let more = (phrases.len() > MOST_PHRASES).then(|| "and other ports".to_owned());
    phrases.take(MOST_PHRASES).chain(more).collect::<Vec<_>>().join("; ")
}

/// Peers in a few words, as seen from a workload: "api, web, 40 workloads in 5 other namespaces and the outside".
fn whom(comparison: &Comparison, subject: usize, members: BTreeSet<usize>) -> String {
    let (all, home) = (&comparison.after, comparison.after[subject].namespace);
    if (0..all.len()).all(|it| it == subject || members.contains(&it) || comparison.dns.contains(&it)) {
        return "anywhere".to_owned();
    }
    let chosen = |wanted: &dyn Fn(&Endpoint) -> bool| -> (Vec<&Endpoint>, bool) {
        let (inside, left): (Vec<_>, Vec<_>) =
            (0..all.len()).filter(|it| *it != subject && wanted(&all[*it])).partition(|it| members.contains(it));
        (inside.into_iter().map(|it| &all[it]).collect(), left.is_empty())
    };
    let mut parts = Vec::new();
    match chosen(&|it| it.object().is_some() && it.namespace == home) {
        (near, true) if near.len() > 3 => parts.push(format!("every workload in {home}")),
        (near, _) if near.len() > 3 => parts.push(format!("{} workloads in {home}", near.len())),
        (near, _) => parts.extend(near.iter().map(|it| it.name())),
    }
    if members.contains(&subject) && all[subject].has_replicas && parts.len() < 3 {
        parts.push("its own replicas".to_owned());
    }
    let (supposed, _) = chosen(&|it| it.object().is_none() && !it.is_outside());
    // The stranger stands for any pod of any other namespace, so the rest need no naming.
    let stranger = supposed.last().filter(|last| last.origin == stranger().origin);
    let (far, _) = chosen(&|it| stranger.is_none() && it.object().is_some() && it.namespace != home);
    let namespaces: BTreeSet<_> = far.iter().map(|it| it.namespace).collect();
    match (far.len(), namespaces.len()) {
        (..=2, _) => parts.extend(far.iter().map(|it| it.title())),
        (count, 1) => parts.push(format!("{count} workloads in {}", far[0].namespace)),
        (count, spread) => parts.push(format!("{count} workloads in {spread} other namespaces")),
    }
    match stranger {
        Some(stranger) => parts.push(stranger.name()),
        None if supposed.is_empty() => {}
        None => parts.push(abridged(supposed.iter().map(|it| it.name()), 3)),
    }
    match chosen(&|it| it.is_outside()) {
        (_, true) => parts.push("the outside".to_owned()),
        (ranges, _) if !ranges.is_empty() => parts.push(abridged(ranges.iter().map(|it| it.name()), 3)),
        _ => {}
    }
    match parts.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} and {last}", rest.join(", ")),
        _ => parts.concat(),
    }
}
