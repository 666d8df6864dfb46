//! Services that would lead to ports which no policy opens, because the Service or its pods are new or have changed.

use qd_model::kubernetes::{CRON_JOB, Direction, JOB, SERVICE, Service, ServicePort, ServiceSummary};
use qd_model::wording::abridged;
use qd_model::{Cell, Entry, Incomplete, Note, NoteLevel, Operator};
use rustc_hash::{FxHashMap, FxHashSet};

use super::edit::Edit;
use super::rows::capped;
use crate::Transition;
use crate::reach::endpoint::Endpoint;
use crate::reach::network::{Network, rule_ports};
use crate::reach::ports::PortSet;
use crate::reach::workloads::{self, LabelKeys, ObjectName, name_of};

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

/// Says that the ports behind Services went unchecked.
pub(super) fn unchecked(gap: &Incomplete) -> Note {
    Note::unchecked("Whether network policies let a Service through", gap)
}

/// Where one port of a Service leads among the pods of one workload.
struct Route<'a> {
    /// The Service's own number.
    port: Option<i64>,
    backend: &'a Endpoint<'a>,
    target: PortSet,
    is_closed: bool,
}

/// A namespace, and a label's key and value.
type Label<'a> = (&'a str, Box<str>, Box<str>);

/// The pods that Services may lead to, before or after the change.
struct Backends<'a> {
    network: &'a Network<'a>,
    all: Vec<Endpoint<'a>>,
    /// Positions in `all`.
    by_label: FxHashMap<Label<'a>, Vec<usize>>,
}

impl<'a> Backends<'a> {
    /// The `written` workloads count by their templates, since their pods are about to be replaced.
    fn new(network: &'a Network<'a>, written: &[&'a Entry], keys: &LabelKeys) -> Self {
        let names: FxHashSet<_> = written.iter().map(|entry| name_of(entry)).collect();
        let mut all = workloads::endpoints(network.snapshot, keys, &FxHashSet::default());
        all.retain(|it| it.object().is_some_and(|name| !names.contains(&name)));
        all.extend(written.iter().flat_map(|entry| workloads::templates(entry, keys)));
        // A Job often shares its application's labels, and serves nothing.
        let is_task =
            |it: &Endpoint| matches!(it.object(), Some((_, JOB | CRON_JOB, _))) && it.network.ports.is_empty();
        all.retain(|it| !it.network.on_host && !is_task(it));
        let mut by_label: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (position, endpoint) in all.iter().enumerate() {
            for (key, value) in workloads::selected_by(&endpoint.labels, keys) {
                by_label.entry((endpoint.namespace, key.into(), value.into())).or_default().push(position);
            }
        }
        Self { network, all, by_label }
    }

    fn routes(&'a self, entry: &'a Entry) -> Vec<Route<'a>> {
        let Some(service) = entry.summary::<Service>().filter(|it| !it.is_alias) else { return Vec::new() };
        let Some(selector) = &service.selector else { return Vec::new() };
        let holders = selector.0.iter().filter(|term| term.operator == Operator::In).map(|term| {
            let label = (&*entry.meta.namespace, Box::from(&*term.key), Box::from(&*term.values[0]));
            self.by_label.get(&label).map_or(&[][..], Vec::as_slice)
        });
        let candidates = holders.min_by_key(|positions| positions.len()).unwrap_or_default();
        let mut routes = Vec::new();
        for backend in candidates.iter().map(|at| &self.all[*at]).filter(|it| selector.matches(&it.labels)) {
            for port in &service.ports {
                let target = PortSet::of(port.target().as_slice(), &backend.network.ports);
                let is_closed = admits_none(self.network, backend, &target);
                routes.extend((!target.is_empty()).then_some(Route { port: port.port, backend, target, is_closed }));
            }
        }
        routes
    }
}

/// A note for each Service that gains a route which is closed. Routes that a policy or a label closes have their own.
pub(super) fn notes(
    transition: &Transition,
    [before, after]: [&Network; 2],
    edits: &[(usize, Edit)],
    keys: &LabelKeys,
) -> Vec<(usize, Note)> {
    let (mut causes, mut written) = (FxHashMap::<ObjectName, usize>::default(), [Vec::new(), Vec::new()]);
    let (mut namespaces, mut notes) = (FxHashSet::default(), Vec::new());
    for (change, edit) in edits {
        let namespace = &*transition.changes[*change].namespace;
        if after.policies_in(namespace).iter().all(|policy| policy.spec.rules(Direction::Ingress).is_none()) {
            continue;
        }
        let (entry, gap) = match edit {
            Edit::Service(service) => (service, workloads::gap(after.snapshot, namespace)),
            Edit::Arrival(new) | Edit::Pods { after: new, .. } => {
                written[1].push(&**new);
                (new, after.snapshot.list_covering(SERVICE, namespace).err())
            }
            _ => continue,
        };
        if let Edit::Pods { before: old, .. } = edit {
            written[0].push(&**old);
        }
        causes.insert(name_of(entry), *change);
        namespaces.insert(namespace);
        let gap = gap.as_ref().map(unchecked).filter(|note| notes.iter().all(|(_, said)| said != note));
        notes.extend(gap.map(|note| (*change, note)));
    }
    if causes.is_empty() {
        return notes;
    }

    #[expect(clippy::disallowed_methods, reason = "the gap has been reported")]
    let [old_services, services] = [before, after].map(|network| {
        let all = network.snapshot.seen_summaries::<Service>().so_far();
        Vec::from_iter(all.filter(|(entry, _)| namespaces.contains(&*entry.meta.namespace)))
    });
    let selectors = old_services.iter().chain(&services).filter_map(|(_, service)| service.selector.as_ref());
    let keys = keys.iter().copied().chain(selectors.flat_map(|it| &it.0).map(|term| &*term.key)).collect();
    let backends = [Backends::new(before, &written[0], &keys), Backends::new(after, &written[1], &keys)];
    let old_services: FxHashMap<_, _> = old_services.into_iter().map(|(entry, _)| (name_of(entry), entry)).collect();
    for (service, _) in services {
        let old = old_services.get(&name_of(service)).map(|old| backends[0].routes(old)).unwrap_or_default();
        notes.extend(of_service(service, &old, &backends[1].routes(service), after, &causes));
    }
    notes
}

/// `causes` has the position in the change of each Service and workload that is new or has changed.
fn of_service(
    service: &Entry,
    old: &[Route],
    new: &[Route],
    network: &Network,
    causes: &FxHashMap<ObjectName, usize>,
) -> Option<(usize, Note)> {
    let known: FxHashSet<_> = old.iter().map(|route| (route.backend.object(), &route.target)).collect();
    let gained = new.iter().filter(|it| it.is_closed && !known.contains(&(it.backend.object(), &it.target)));
    let cause = |route: &Route| causes.get(&name_of(service)).or_else(|| causes.get(&route.backend.object()?)).copied();
    let closed: Vec<_> = gained.filter(|route| cause(route).is_some()).collect();
    let change = cause(closed.first()?)?;

    let answers = |routes: &[Route], port| routes.iter().any(|it| it.port == port && !it.is_closed);
    let (level, outcome) = if network.may_have_foreign_policy(&service.meta.namespace) {
        (NoteLevel::Unchecked, "Whether a policy of another kind opens them is not known.")
    } else if closed.iter().any(|route| answers(old, route.port) && !answers(new, route.port)) {
        (NoteLevel::Danger, "It would stop answering there.")
    } else {
        (NoteLevel::Warning, "Nothing gets through on them.")
    };
    let text =
        format!("The Service `{}` would lead to ports that no NetworkPolicy opens. {outcome}", service.meta.name);
    // The workload or the policy may not exist yet, so neither is a link.
    let rows = closed.iter().map(|Route { backend, target, .. }| {
        let policies = network.restriction(backend, Direction::Ingress).policies;
        let names = abridged(policies.iter().map(|policy| &policy.entry.meta.name), 3);
        vec![Cell::text(backend.title()), Cell::text(format!("{target}, closed by {names}"))]
    });
    Some((change, Note::new(level, text).with_rows(capped(rows))))
}
