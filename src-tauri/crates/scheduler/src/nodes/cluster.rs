//! The nodes and the pods on them: the state that scheduling reads and updates.

use std::cell::{OnceCell, RefCell};
use std::sync::Arc;
use std::{mem, ptr};

use qd_model::kubernetes::{NAMESPACE, POD, Pod, PodShape, PodSummary, Priority};
use qd_model::{Key, Labels, Snapshot};
use rustc_hash::FxHashMap;

use super::claims::{Reservation, Storage};
use super::disruptions::Disruptions;
use super::domains::Domains;
use super::node::Node;
use super::resident::{Identity, Resident};

/// How many pods are read at a time. They fit in the processor's nearest cache.
const BATCH: usize = 128;

/// Pods that are alike. Selectors are matched once per group rather than once per pod.
#[derive(Clone)]
pub(super) struct PodGroup {
    /// Any one of them.
    pub pod: PodSummary,
    pub priority: i64,
    /// The budgets that cover them, found when first asked for.
    budgets: OnceCell<Box<[usize]>>,
}

/// The node chosen for a pod, and the volumes to reserve. It borrows nothing, so it can be applied to the cluster that
/// it was computed from.
pub(super) struct Binding {
    pub node: usize,
    pub reservations: Vec<(Key, Reservation)>,
}

/// A pod of a group came to a node or left it.
#[derive(Clone, Copy)]
pub(super) struct Change {
    pub group: usize,
    pub node: usize,
    /// 1 or -1; 0 where only a nomination ended.
    pub pods: i64,
}

/// A snapshot's nodes, pods and storage, updated as a preview places and removes pods.
#[derive(Clone)]
pub(super) struct Cluster<'s> {
    pub snapshot: &'s Snapshot,
    /// Sorted by name.
    pub nodes: Vec<Node<'s>>,
    pub groups: Vec<PodGroup>,
    pub storage: Storage<'s>,
    pub disruptions: Disruptions<'s>,
    /// All that has happened since the snapshot, so that a `Scheduler` can catch up rather than start again.
    pub changes: Vec<Change>,
    node_by_name: FxHashMap<&'s str, usize>,
    group_by_pod: FxHashMap<GroupKey, usize>,
    namespaces: FxHashMap<&'s str, &'s Labels>,
    domains: RefCell<FxHashMap<Box<str>, Arc<Domains>>>,
}

/// A shape, and the CPU and memory requested.
type GroupKey = (*const PodShape, i64, i64);

fn group_key(pod: &PodSummary) -> GroupKey {
    (Arc::as_ptr(&pod.shape), pod.requests.cpu, pod.requests.memory)
}

impl<'s> Cluster<'s> {
    pub fn new(snapshot: &'s Snapshot) -> Self {
        Self::with_nodes(snapshot, Node::all_of(snapshot))
    }

    /// Puts the snapshot's pods on the given empty nodes. Pods bound to any other node are left out.
    pub fn with_nodes(snapshot: &'s Snapshot, mut nodes: Vec<Node<'s>>) -> Self {
        nodes.sort_by_key(|node| node.name);
        nodes.dedup_by_key(|node| node.name);
        nodes.iter_mut().enumerate().for_each(|(index, node)| node.index = index);
        let namespaces = snapshot.list(NAMESPACE).into_iter().flatten();
        let mut cluster = Self {
            snapshot,
            node_by_name: nodes.iter().map(|node| (node.name, node.index)).collect(),
            nodes,
            groups: Vec::new(),
            storage: Storage::new(snapshot),
            disruptions: Disruptions::new(snapshot),
            changes: Vec::new(),
            group_by_pod: FxHashMap::default(),
            namespaces: namespaces.map(|it| (&*it.meta.name, &it.meta.labels)).collect(),
            domains: RefCell::default(),
        };
        cluster.put_stored_pods();
        cluster
    }

    /// This is most of a preview's time, and most of that is waiting for memory. So a batch of pods is read in short
    /// loops, in which the processor fetches many at once, before any is placed.
    fn put_stored_pods(&mut self) {
        #[expect(clippy::disallowed_methods, reason = "`notes::for_cluster` reports missing pods")]
        let entries = self.snapshot.seen(POD).so_far();
        let usual = entries.len() / self.nodes.len().max(1);
        self.nodes.iter_mut().for_each(|node| node.residents.reserve(usual + usual / 4));
        // Pods share their node's name, so its address stands for it.
        let mut nodes = FxHashMap::default();
        for batch in entries.chunks(BATCH) {
            let pods: Vec<_> = batch.iter().filter_map(|entry| Some((&**entry, entry.summary::<Pod>()?))).collect();
            let keys: Vec<_> =
                pods.iter().map(|(_, pod)| (pod.node.as_ref().filter(|_| !pod.finished), group_key(pod))).collect();
            for ((entry, pod), (name, key)) in pods.into_iter().zip(keys) {
                let node = name.and_then(|name| *nodes.entry(name.as_ptr()).or_insert_with(|| self.node_named(name)));
                if let Some(node) = node {
                    let group = self.group_by_pod.get(&key).copied().unwrap_or_else(|| self.group_of(pod));
                    self.nodes[node].residents.push(Resident {
                        identity: Identity::Stored(entry),
                        group,
                        started: pod.started,
                    });
                } else if let Some(node) = self.nominated_node(pod).filter(|_| !pod.finished && !entry.meta.deleting) {
                    let group = self.group_of(pod);
                    self.nodes[node].nominees.push(group);
                }
            }
        }
        for node in &mut self.nodes {
            let residents = mem::take(&mut node.residents);
            residents.iter().for_each(|resident| node.count_in(&self.groups[resident.group].pod));
            node.residents = residents;
        }
    }

    pub fn node_named(&self, name: &str) -> Option<usize> {
        self.node_by_name.get(name).copied()
    }

    /// The index of the node whose resources the pod uses. `None` if the pod is pending or finished.
    pub fn node_of(&self, pod: &PodSummary) -> Option<usize> {
        self.node_named(pod.node.as_deref().filter(|_| !pod.finished)?)
    }

    /// The node on which the scheduler is making room for a pending pod.
    pub fn nominated_node(&self, pod: &PodSummary) -> Option<usize> {
        self.node_named(pod.shape.nominated_node.as_deref()?)
    }

    /// The priority that a pod states, or else that of its class.
    pub fn priority_of(&self, shape: &PodShape) -> Priority {
        let class = (!shape.states_priority).then(|| Priority::find(self.snapshot, &shape.quota.priority_class));
        let class = class.and_then(Result::ok).flatten();
        let class = class.unwrap_or(Priority { value: shape.priority, ..Priority::default() });
        Priority { never_preempts: class.never_preempts || shape.never_preempts, ..class }
    }

    /// The position of the pod's group, which is added if it is the first of its sort.
    pub fn group_of(&mut self, pod: &PodSummary) -> usize {
        if let Some(group) = self.group_by_pod.get(&group_key(pod)) {
            return *group;
        }
        let priority = self.priority_of(&pod.shape).value;
        self.group_by_pod.insert(group_key(pod), self.groups.len());
        self.groups.push(PodGroup { pod: pod.clone(), priority, budgets: OnceCell::new() });
        self.groups.len() - 1
    }

    /// The budgets that cover a group's pods, as positions in `disruptions`.
    pub fn budgets_of(&self, group: usize) -> &[usize] {
        let group = &self.groups[group];
        group.budgets.get_or_init(|| self.disruptions.covering(&group.pod.shape))
    }

    /// Puts a pod on a node.
    pub fn put(&mut self, resident: Resident<'s>, node: usize) {
        let group = resident.group;
        self.changes.push(Change { group, node, pods: 1 });
        self.nodes[node].add(resident, &self.groups[group].pod);
    }

    /// Adds a pod and its requests to a node.
    pub fn add(&mut self, pod: &PodSummary, node: usize) {
        let group = self.group_of(pod);
        self.put(Resident { identity: Identity::Unnamed, group, started: u32::MAX }, node);
    }

    /// Places the pod and reserves its volumes. Returns the node's index.
    pub fn bind_as(&mut self, identity: Identity<'s>, pod: &PodSummary, binding: Binding) -> usize {
        self.end_nomination(pod);
        let group = self.group_of(pod);
        self.put(Resident { identity, group, started: u32::MAX }, binding.node);
        for (claim, reservation) in binding.reservations {
            self.storage.reserve(claim, reservation);
        }
        binding.node
    }

    /// Frees the room that is held for a pending pod.
    pub fn end_nomination(&mut self, pod: &PodSummary) {
        let Some(node) = self.nominated_node(pod) else { return };
        let (group, nominees) = (self.group_by_pod.get(&group_key(pod)), &mut self.nodes[node].nominees);
        if let Some(position) = nominees.iter().position(|nominee| Some(nominee) == group) {
            self.changes.push(Change { group: nominees.swap_remove(position), node, pods: 0 });
        }
    }

    /// Takes one of the snapshot's pods off its node.
    pub fn remove(&mut self, pod: &PodSummary) {
        self.take_stored(pod);
    }

    /// As [`Self::remove`]. Returns the pod and its node, if it was there.
    pub fn take_stored(&mut self, pod: &PodSummary) -> Option<(Resident<'s>, usize)> {
        let (node, group) = (self.node_of(pod)?, *self.group_by_pod.get(&group_key(pod))?);
        let is_it = |resident: &Resident| match resident.identity {
            Identity::Stored(entry) => entry.summary::<Pod>().is_some_and(|own| ptr::eq(own, pod)),
            Identity::New(_) => false,
            Identity::Unnamed => true,
        };
        let position = self.nodes[node].residents.iter().position(|it| it.group == group && is_it(it))?;
        Some((self.take(node, position), node))
    }

    /// Takes the resident at this position off a node.
    pub fn take(&mut self, node: usize, position: usize) -> Resident<'s> {
        let group = self.nodes[node].residents[position].group;
        self.changes.push(Change { group, node, pods: -1 });
        self.nodes[node].take(position, &self.groups[group].pod)
    }

    /// The nodes, grouped by the value of a label.
    pub fn domains(&self, label: &str) -> Arc<Domains> {
        let mut known = self.domains.borrow_mut();
        let new = || Arc::new(Domains::of(self.nodes.iter().map(|node| node.labels.get(label))));
        known.entry(label.into()).or_insert_with(new).clone()
    }

    /// The value of a namespace's label. The API server adds `kubernetes.io/metadata.name` to every namespace, so it is
    /// assumed even where a manifest lacks it.
    pub fn namespace_label<'a>(&'a self, namespace: &'a str, key: &str) -> Option<&'a str> {
        if key == "kubernetes.io/metadata.name" { Some(namespace) } else { self.namespaces.get(namespace)?.get(key) }
    }
}
