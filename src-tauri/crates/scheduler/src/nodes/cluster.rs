//! The nodes and the pods on them: the state that scheduling reads and updates.

use std::sync::Arc;

use qd_model::kubernetes::{NAMESPACE, Pod, PodShape, PodSummary};
use qd_model::{Key, Labels, Snapshot};
use rustc_hash::FxHashMap;

use super::claims::{Reservation, Storage};
use super::incoming_pod::IncomingPod;
use super::node::Node;
use super::snapshot::known;

/// Placed pods that share a `PodShape`. Selectors are matched once per group rather than once per pod.
#[derive(Clone)]
pub(super) struct PodGroup {
    pub shape: Arc<PodShape>,
    /// The node index of each pod in the group.
    pub nodes: Vec<usize>,
}

/// The node chosen for a pod, and the volumes to reserve. It borrows nothing, so it can be applied to the cluster that
/// it was computed from.
pub(super) struct Binding {
    pub node: usize,
    pub reservations: Vec<(Key, Reservation)>,
}

/// A snapshot's nodes, pods and storage, updated as a preview places and removes pods.
#[derive(Clone)]
pub(super) struct Cluster<'s> {
    pub snapshot: &'s Snapshot,
    /// Sorted by name.
    pub nodes: Vec<Node<'s>>,
    pub groups: Vec<PodGroup>,
    pub storage: Storage<'s>,
    node_by_name: FxHashMap<&'s str, usize>,
    group_by_shape: FxHashMap<*const PodShape, usize>,
    namespaces: FxHashMap<&'s str, &'s Labels>,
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
        let mut cluster = Self {
            snapshot,
            node_by_name: nodes.iter().map(|node| (node.name, node.index)).collect(),
            nodes,
            groups: Vec::new(),
            storage: Storage::new(snapshot),
            group_by_shape: FxHashMap::default(),
            namespaces: snapshot
                .list(NAMESPACE)
                .into_iter()
                .flatten()
                .map(|it| (&*it.meta.name, &it.meta.labels))
                .collect(),
        };
        for (_, pod) in known::<Pod>(snapshot) {
            if let Some(node) = cluster.node_of(pod) {
                cluster.add(pod, node);
            }
        }
        cluster
    }

    pub fn node_named(&self, name: &str) -> Option<usize> {
        self.node_by_name.get(name).copied()
    }

    /// The index of the node whose resources the pod uses. `None` if the pod is pending or finished.
    pub fn node_of(&self, pod: &PodSummary) -> Option<usize> {
        self.node_named(pod.node.as_deref().filter(|_| !pod.finished)?)
    }

    /// Adds a pod and its requests to a node.
    pub fn add(&mut self, pod: &PodSummary, node: usize) {
        let host = &mut self.nodes[node];
        host.requested.add(&pod.requests);
        host.scored_cpu = host.scored_cpu.saturating_add(pod.shape.scored_cpu);
        host.scored_memory = host.scored_memory.saturating_add(pod.shape.scored_memory);
        host.pods += 1;
        let group = *self.group_by_shape.entry(Arc::as_ptr(&pod.shape)).or_insert_with(|| {
            self.groups.push(PodGroup { shape: Arc::clone(&pod.shape), nodes: Vec::new() });
            self.groups.len() - 1
        });
        self.groups[group].nodes.push(node);
    }

    /// Places the pod and reserves its volumes. Returns the node's index.
    pub fn bind(&mut self, incoming: &IncomingPod, binding: Binding) -> usize {
        self.add(&incoming.pod, binding.node);
        for (claim, reservation) in binding.reservations {
            self.storage.reserve(claim, reservation);
        }
        binding.node
    }

    /// Takes one of the snapshot's pods off its node.
    pub fn remove(&mut self, pod: &PodSummary) {
        let (Some(node), Some(&group)) = (self.node_of(pod), self.group_by_shape.get(&Arc::as_ptr(&pod.shape))) else {
            return;
        };
        let hosts = &mut self.groups[group].nodes;
        let Some(position) = hosts.iter().position(|host| *host == node) else { return };
        hosts.swap_remove(position);
        let host = &mut self.nodes[node];
        for (resource, amount) in pod.requests.iter() {
            host.requested.set(resource, (host.requested.get(resource) - amount).max(0));
        }
        host.scored_cpu = (host.scored_cpu - pod.shape.scored_cpu).max(0);
        host.scored_memory = (host.scored_memory - pod.shape.scored_memory).max(0);
        host.pods -= 1;
    }

    /// For each node, the number of its pods that match `wanted`.
    pub fn count_per_node(&self, wanted: impl Fn(&PodShape) -> bool) -> Vec<i64> {
        let mut counts = vec![0; self.nodes.len()];
        let groups = self.groups.iter().filter(|group| wanted(&group.shape));
        groups.flat_map(|group| &group.nodes).for_each(|node| counts[*node] += 1);
        counts
    }

    /// The value of a namespace's label. The API server adds `kubernetes.io/metadata.name` to every namespace, so it is
    /// assumed even where a manifest lacks it.
    pub fn namespace_label<'a>(&'a self, namespace: &'a str, key: &str) -> Option<&'a str> {
        if key == "kubernetes.io/metadata.name" { Some(namespace) } else { self.namespaces.get(namespace)?.get(key) }
    }

    /// The most pods that one preview places. The limit falls as the cluster grows, to keep previews fast.
    pub fn max_pods_to_place(&self) -> usize {
        (1_000_000 / (self.nodes.len() + self.groups.len() + 1)).clamp(100, 2000)
    }
}
