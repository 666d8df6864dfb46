//! All applications of one namespace as one graph, made from the index of who refers to whom.

use indexmap::IndexMap;
use qd_model::kubeadmiral::Federation;
use qd_model::kubernetes::{
    AUTOSCALER, CLAIM, CONFIG_MAP, DISRUPTION_BUDGET, GATEWAY, GATEWAY_CLASS, INGRESS, INGRESS_CLASS, NETWORK_POLICY,
    NetworkPolicy, POD, POD_KINDS, PRIORITY_CLASS, ROUTES, RUNTIME_CLASS, SECRET, SERVICE, SERVICE_ACCOUNT,
    STORAGE_CLASS, VOLUME, WORKLOADS,
};
use qd_model::{Dependency, Entry, Health, Incomplete, Key, KindId, Labels, Link, Purpose, Snapshot, Target};
use rustc_hash::FxHashMap;

use super::states::State;
use crate::Read;
use crate::impact::effects::Effect;
use crate::impact::graph::{Graph, is_built_in, is_old_revision};
use crate::impact::missing::{Resolution, absence, resolve};
use crate::impact::services::{Backing, no_port};
use crate::impact::wording::manner;

/// Of more pods than this in one place, the worst are drawn and the rest are counted.
const MOST_PODS: usize = 5;

/// The lists that the map of a namespace needs.
pub fn map_reads(namespace: &str) -> impl Iterator<Item = Read> {
    let needed = [CONFIG_MAP, SECRET, CLAIM, VOLUME, SERVICE_ACCOUNT];
    let classes = [INGRESS_CLASS, STORAGE_CLASS, PRIORITY_CLASS, RUNTIME_CLASS];
    let kinds = [INGRESS, SERVICE, AUTOSCALER, DISRUPTION_BUDGET, NETWORK_POLICY].into_iter();
    let kinds = kinds.chain(ROUTES).chain(POD_KINDS).chain(needed).chain(classes);
    kinds.map(move |kind| Read::within(kind, namespace)).chain([GATEWAY, GATEWAY_CLASS].map(Read::all))
}

/// An object, one that is referred to and is not here, or several pods.
pub(super) struct Node {
    pub kind: KindId,
    pub name: String,
    /// `None` where there is nothing to open.
    pub link: Option<Link>,
    pub state: State,
    pub edges: Vec<Edge>,
}

/// From a node to one that belongs on every map that it is on.
pub(super) struct Edge {
    pub to: usize,
    pub label: String,
    /// Drawn from the other node to this one: a gateway to its route, an autoscaler to its workload.
    pub is_reversed: bool,
    pub is_broken: bool,
}

impl Edge {
    fn new(to: usize, label: impl Into<String>) -> Self {
        Self { to, label: label.into(), is_reversed: false, is_broken: false }
    }
}

pub(super) struct Web<'a> {
    graph: Graph<'a>,
    federation: Federation<'a>,
    namespace: &'a str,
    /// By an id that stays the same while the map is live.
    pub nodes: IndexMap<String, Node>,
    /// The Ingresses and routes, then the Services, then the workloads.
    pub heads: Vec<usize>,
    pub gaps: Vec<Incomplete>,
    /// By the kind and key of the topmost workload that owns them.
    pods: FxHashMap<(&'a str, &'a str), Vec<&'a Entry>>,
}

impl<'a> Web<'a> {
    pub fn of(snapshot: &'a Snapshot, live: bool, namespace: &'a str) -> Self {
        let (nodes, heads, pods) = Default::default();
        let gap = |read: Read| snapshot.list_covering(&read.kind, &read.namespace.unwrap_or_default()).err();
        let gaps = map_reads(namespace).filter_map(gap).collect();
        let (graph, federation) = (Graph::new(snapshot, live), Federation::new(snapshot));
        let mut web = Self { graph, federation, namespace, nodes, heads, gaps, pods };
        for pod in web.list(POD) {
            let head = web.graph.head(pod);
            web.pods.entry((&head.kind, &head.key)).or_default().push(pod);
        }
        for kind in [INGRESS].into_iter().chain(ROUTES).chain([SERVICE]).chain(WORKLOADS) {
            for entry in web.list(kind) {
                if web.is_current(entry) {
                    let head = web.add(entry);
                    web.heads.push(head);
                }
            }
        }
        web
    }

    #[expect(clippy::disallowed_methods, reason = "the map names the gap of every list that it reads")]
    fn seen(&self, kind: &str) -> &'a qd_model::Entries {
        self.graph.snapshot.seen_covering(kind, self.namespace).so_far()
    }

    fn list(&self, kind: &str) -> Vec<&'a Entry> {
        self.seen(kind).iter().map(|entry| &**entry).filter(|entry| *entry.meta.namespace == *self.namespace).collect()
    }

    /// False for a workload that another one here owns, and for an old revision of one that is not here.
    fn is_current(&self, entry: &Entry) -> bool {
        entry.workload().is_none() || std::ptr::eq(self.graph.head(entry), entry) && !is_old_revision(entry)
    }

    /// The position of an object's node. The first call adds it, with all that it leads to.
    fn add(&mut self, entry: &'a Entry) -> usize {
        let id = format!("{} {}", entry.kind, entry.key);
        if let Some(known) = self.nodes.get_index_of(&id) {
            return known;
        }
        let node = Node {
            kind: entry.kind.clone(),
            name: self.shown_name(&entry.meta.namespace, &entry.meta.name),
            link: Some(Link { kind: entry.kind.clone(), key: entry.key.clone() }),
            state: match self.federation.health_of(entry).filter(|_| !entry.meta.deleting) {
                Some(fleet) => State::new(fleet.health, fleet.status).because(fleet.explanation().unwrap_or_default()),
                None => State::of(entry, self.graph.live),
            },
            edges: Vec::new(),
        };
        let (at, _) = self.nodes.insert_full(id, node);
        if entry.kind == SERVICE {
            self.add_backing(at, entry);
        } else if let Some(workload) = entry.workload() {
            let pods = self.pods.remove(&(&*entry.kind, &*entry.key)).unwrap_or_default();
            self.add_pods(at, pods, "runs");
            self.add_guards(at, entry, &workload.pod_labels);
        }
        // What a shared gateway needs is read only in its own namespace.
        if ["", self.namespace].contains(&&*entry.meta.namespace) {
            self.add_references(at, entry);
        }
        at
    }

    fn shown_name(&self, namespace: &str, name: &str) -> String {
        Key::named(if namespace == self.namespace { "" } else { namespace }, name).to_string()
    }

    fn add_backing(&mut self, at: usize, service: &'a Entry) {
        let Some(Dependency { target: Target::Selected(selector), .. }) = service.dependencies.first() else { return };
        let pods = self.seen(POD).matching(self.namespace, selector);
        let backing = Backing::of(&self.graph, None, service).ok().flatten();
        let by_template = backing.iter().flat_map(|backing| &backing.sources).map(|source| source.head);
        let heads = by_template.chain(pods.iter().map(|pod| self.graph.head(pod))).filter(|it| self.is_current(it));
        let heads: IndexMap<_, _> = heads.map(|head| ((&head.kind, &head.key), head)).collect();

        // A folder's manifests say nothing of what runs, but pods that were saved with their status do.
        let knows_pods = self.graph.would_hold(service, POD, self.namespace)
            || pods.iter().any(|pod| pod.row.health != Health::Neutral);
        let state = match (self.graph.snapshot.list_covering(POD, self.namespace), &backing) {
            (Err(gap), _) => Some(State::new(Health::Neutral, "Not known").because(Incomplete::sentence(&[gap]))),
            (_, Some(Backing { dead_ports, .. })) if !dead_ports.is_empty() => {
                Some(State::new(Health::Failing, "No target port").because(no_port(dead_ports[0])))
            }
            _ if heads.values().any(|head| self.federation.is_federated(&head.kind, &head.meta)) => {
                Some(State::new(Health::Neutral, "Pods in members"))
            }
            _ if knows_pods => State::of_service(service, &pods, !heads.is_empty()),
            _ => None,
        };
        if let Some(state) = state.filter(|_| !service.meta.deleting) {
            self.nodes[at].state = state;
        }
        let (bare, workloads): (Vec<_>, Vec<_>) = heads.into_values().partition(|head| head.kind == POD);
        for workload in workloads {
            let to = self.add(workload);
            self.nodes[at].edges.push(Edge::new(to, "label selector"));
        }
        self.add_pods(at, bare, "label selector");
    }

    fn add_pods(&mut self, at: usize, mut pods: Vec<&'a Entry>, label: &str) {
        pods.sort_by_key(|pod| pod.row.health);
        let rest = pods.split_off(if pods.len() > MOST_PODS { MOST_PODS - 1 } else { pods.len() });
        for pod in pods {
            let to = self.add(pod);
            self.nodes[at].edges.push(Edge::new(to, label));
        }
        let Some(worst) = rest.first().map(|pod| State::of(pod, self.graph.live)) else { return };
        let alike = rest.iter().filter(|pod| State::of(pod, self.graph.live).word == worst.word).count();
        let word = if alike == rest.len() { format!("All {}", worst.word) } else { format!("{alike} {}", worst.word) };
        let Some((id, holder)) = self.nodes.get_index(at) else { return };
        let (id, link, state) = (format!("pods of {id}"), holder.link.clone(), State::new(worst.health, word));
        let node = Node { kind: POD.into(), name: format!("{} more", rest.len()), link, state, edges: Vec::new() };
        let (to, _) = self.nodes.insert_full(id, node);
        self.nodes[at].edges.push(Edge::new(to, label));
    }

    /// The autoscalers, budgets and network policies that apply to a workload.
    fn add_guards(&mut self, at: usize, workload: &'a Entry, labels: &Labels) {
        let autoscalers = self.seen(AUTOSCALER).referring_to(&workload.kind, self.namespace, &workload.meta.name);
        let budgets = self.seen(DISRUPTION_BUDGET).selecting(POD, self.namespace, labels);
        let mut policies = self.list(NETWORK_POLICY);
        policies.retain(|it| it.summary::<NetworkPolicy>().is_some_and(|spec| spec.pod_selector.matches(labels)));
        for (guards, label) in
            [(autoscalers, "scales"), (budgets, "limits evictions"), (policies, "restricts connections")]
        {
            for guard in guards {
                let to = self.add(guard);
                self.nodes[at].edges.push(Edge { is_reversed: true, ..Edge::new(to, label) });
            }
        }
    }

    fn add_references(&mut self, at: usize, entry: &'a Entry) {
        // A workload stands for its pods, but for the claims that each has to itself.
        let head = Some(self.graph.head(entry)).filter(|head| !std::ptr::eq(*head, entry));
        let is_own = |it: &Dependency| head.is_none_or(|head| it.kind == CLAIM && !head.dependencies.contains(it));
        let mut targets: IndexMap<_, Vec<&'a Dependency>> = IndexMap::new();
        for dependency in entry.dependencies.iter().filter(|it| is_own(it)) {
            let is_drawn = !matches!(dependency.purpose, Purpose::ScaleTarget | Purpose::PodNames | Purpose::Token);
            if let Some(name) = dependency.name().filter(|name| is_drawn && !is_built_in(&dependency.kind, name)) {
                let target = (&*dependency.kind, dependency.namespace_from(&entry.meta.namespace), name);
                targets.entry(target).or_default().push(dependency);
            }
        }
        for (target, uses) in targets {
            let is_read = self.graph.snapshot.has(target.0);
            let broken =
                uses.iter().filter(|it| is_read && !it.optional).find_map(|it| match resolve(&self.graph, entry, it) {
                    Ok(Resolution::Broken(what)) => Some(format!("{what} {}", Effect::of(it).missing)),
                    _ => None,
                });
            // Nearly everything has a class, so only one that is missing is worth its room.
            if uses[0].purpose == Purpose::Class && broken.is_none() {
                continue;
            }
            let to = match self.graph.find(target) {
                Ok(Some(found)) => self.add(found),
                other => self.add_absent(entry, uses[0], broken.is_some(), other.err()),
            };
            let (is_reversed, is_broken) = (uses[0].purpose == Purpose::Parent, broken.is_some());
            let node = &mut self.nodes[at];
            node.edges.push(Edge { to, label: manner(&uses), is_reversed, is_broken });
            if let Some(why) = broken {
                if node.state.health > Health::Warning {
                    node.state = State::new(Health::Warning, "Missing reference");
                }
                node.state.why = format!("{} {why}", node.state.why).trim().to_owned();
            }
        }
    }

    /// The node of an object that is referred to and was not found.
    fn add_absent(
        &mut self,
        referrer: &Entry,
        reference: &Dependency,
        is_missed: bool,
        gap: Option<Incomplete>,
    ) -> usize {
        let (kind, name) = (reference.kind.clone(), reference.name().unwrap_or_default());
        let namespace = reference.namespace_from(&referrer.meta.namespace);
        let link = gap.is_some().then(|| Link { kind: kind.clone(), key: Key::named(namespace, name) });
        let state = match gap {
            _ if is_missed => State::new(Health::Failing, "Missing"),
            Some(gap) => State::new(Health::Neutral, "Not known").because(Incomplete::sentence(&[gap])),
            None if self.graph.would_hold(referrer, &kind, namespace) => {
                State::new(Health::Neutral, "Missing, optional").because(absence(referrer, reference))
            }
            None => State::new(Health::Neutral, "Not in this folder").because("The cluster may have it."),
        };
        let id = format!("{} {kind} {}", state.word, Key::named(namespace, name));
        let node = Node { kind, name: self.shown_name(namespace, name), link, state, edges: Vec::new() };
        self.nodes.insert_full(id, node).0
    }
}
