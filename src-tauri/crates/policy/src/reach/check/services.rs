//! Services that would lead to ports which no policy opens, because the Service or its pods are new or have changed.

use qd_model::kubernetes::{Direction, SERVICE, Service, ServicePort, ServiceSummary};
use qd_model::{Cell, Entry, Incomplete, Note, NoteLevel, Snapshot};
use rustc_hash::FxHashSet;

use super::edit::Edit;
use super::rows::capped;
use crate::Transition;
use crate::reach::endpoint::Endpoint;
use crate::reach::network::{Network, rule_ports};
use crate::reach::ports::PortSet;
use crate::reach::workloads::{self, LabelKeys};

/// The ports of an endpoint that these Services lead to.
pub(super) fn served<'a>(services: impl IntoIterator<Item = &'a ServiceSummary>, endpoint: &Endpoint) -> PortSet {
    let selects = |it: &&ServiceSummary| it.selector.as_ref().is_some_and(|it| it.matches(&endpoint.labels));
    let ports = services.into_iter().filter(selects).flat_map(|service| &service.ports);
    PortSet::of(&Vec::from_iter(ports.filter_map(ServicePort::target)), &endpoint.network.ports)
}

/// Whether policies restrict ingress and no rule names any of these ports, whoever the peer.
pub(super) fn admits_none(network: &Network, endpoint: &Endpoint, ports: &PortSet) -> bool {
    let restriction = network.restriction(endpoint, Direction::Ingress);
    let mut rules = restriction.policies.iter().flat_map(|policy| policy.spec.ingress.iter().flatten());
    let is_known = restriction.flawed.is_empty() && restriction.gap.is_none();
    is_known && !restriction.policies.is_empty() && !rules.any(|rule| rule_ports(&rule.ports, endpoint).overlaps(ports))
}

/// Pods behind a Service, and the ports of theirs that it leads to before and after.
struct Backend<'a> {
    endpoint: Endpoint<'a>,
    ports: [PortSet; 2],
}

/// A note for each change that gives Services new ports to lead to, all of them closed.
pub(super) fn notes(
    transition: &Transition,
    network: &Network,
    edits: &[(usize, Edit)],
    keys: &LabelKeys,
) -> Vec<(usize, Note)> {
    let (mut notes, mut told, all) = (Vec::new(), FxHashSet::default(), std::cell::OnceCell::new());
    let all = || &**all.get_or_init(|| workloads::endpoints(&transition.after, keys, &FxHashSet::default()));
    for (change, edit) in edits {
        let namespace = &*transition.changes[*change].namespace;
        if network.policies_in(namespace).iter().all(|policy| policy.spec.rules(Direction::Ingress).is_none()) {
            continue;
        }
        let mut gap = None;
        let backends = match edit {
            Edit::Arrival(after) => of_pods(transition, None, after, keys, &mut gap),
            Edit::Pods { before, after } => of_pods(transition, Some(before), after, keys, &mut gap),
            Edit::Service { before, after } => {
                gap = workloads::gap(&transition.after, namespace);
                let ports = |service: Option<&Entry>, it| served(service.and_then(Entry::summary::<Service>), it);
                let near = all().iter().filter(|it| it.namespace == namespace);
                let backend = |it| [before.as_deref(), Some(after)].map(|service| ports(service, it));
                near.map(|it| Backend { ports: backend(it), endpoint: it.clone() }).collect()
            }
            _ => continue,
        };
        let (mut rows, mut level) = (Vec::new(), NoteLevel::Warning);
        for Backend { endpoint, ports: [old, new] } in backends {
            let added = new.without(&old);
            let is_closed = |ports| !endpoint.network.on_host && admits_none(network, &endpoint, ports);
            if added.is_empty() || !is_closed(&added) || !told.insert((endpoint.title(), added.clone())) {
                continue;
            }
            if !old.is_empty() && !is_closed(&old) && is_closed(&new) {
                level = NoteLevel::Danger;
            }
            rows.push(vec![endpoint.cell(), Cell::text(added.to_string())]);
        }
        let text = "A Service would lead to ports that no network policy opens, so nothing gets through on them.";
        notes.extend((!rows.is_empty()).then(|| (*change, Note::new(level, text).with_rows(capped(rows.into_iter())))));
        let unchecked = gap.map(|gap| Note::unchecked("Whether network policies let a Service through", &gap));
        notes.extend(unchecked.filter(|note| notes.iter().all(|(_, said)| said != note)).map(|note| (*change, note)));
    }
    notes
}

/// The pods of a workload that is new or has changed, behind all the Services of their namespace.
fn of_pods<'a>(
    transition: &Transition,
    before: Option<&Entry>,
    after: &'a Entry,
    keys: &LabelKeys,
    gap: &mut Option<Incomplete>,
) -> Vec<Backend<'a>> {
    let mut ports = |snapshot: &Snapshot, endpoint: &Endpoint| {
        let entries = snapshot.seen_covering(SERVICE, endpoint.namespace).reporting(|cause| *gap = Some(cause));
        let near = entries.iter().filter(|entry| *entry.meta.namespace == *endpoint.namespace);
        served(near.filter_map(|entry| entry.summary::<Service>()), endpoint)
    };
    let old = before.and_then(Endpoint::of).map(|old| ports(&transition.before, &old)).unwrap_or_default();
    let backend = |endpoint| Backend { ports: [old.clone(), ports(&transition.after, &endpoint)], endpoint };
    workloads::templates(after, keys).into_iter().map(backend).collect()
}
