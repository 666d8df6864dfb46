//! The nodes and what already runs on them: the state that placing a pod reads and changes.

use std::sync::Arc;

use qd_model::kubernetes::{NAMESPACE, Pod, PodShape, PodSummary};
use qd_model::{Key, Labels, Snapshot};
use rustc_hash::FxHashMap;

use super::claims::{Reservation, Storage};
use super::incoming_pod::IncomingPod;
use super::node::Node;

/// The pods of one shape. Selectors are matched once for each group, not once for each pod.
#[derive(Clone)]
pub(super) struct PodGroup {
    pub shape: Arc<PodShape>,
    /// One entry for each pod.
    pub nodes: Vec<usize>,
}

/// A decision that no longer borrows the cluster, and so can be carried out on it.
pub(super) struct Binding {
    pub node: usize,
    pub reservations: Vec<(Key, Reservation)>,
}

#[derive(Clone)]
pub(super) struct Cluster<'s> {
    pub snapshot: &'s Snapshot,
    /// In the order of their names.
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

    /// The snapshot's pods on these empty nodes. A pod on any other node is left out.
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
            namespaces: snapshot.entries(NAMESPACE).iter().map(|it| (&*it.meta.name, &it.meta.labels)).collect(),
        };
        for (_, pod) in snapshot.all::<Pod>() {
            if let Some(node) = cluster.node_of(pod) {
                cluster.add(pod, node);
            }
        }
        cluster
    }

    pub fn node_named(&self, name: &str) -> Option<usize> {
        self.node_by_name.get(name).copied()
    }

    /// The node on which the pod takes up room.
    pub fn node_of(&self, pod: &PodSummary) -> Option<usize> {
        self.node_named(pod.node.as_deref().filter(|_| !pod.finished)?)
    }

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

    /// For each node, how many of its pods are `wanted`.
    pub fn count_per_node(&self, wanted: impl Fn(&PodShape) -> bool) -> Vec<i64> {
        let mut counts = vec![0; self.nodes.len()];
        let groups = self.groups.iter().filter(|group| wanted(&group.shape));
        groups.flat_map(|group| &group.nodes).for_each(|node| counts[*node] += 1);
        counts
    }

    /// The API server gives every namespace its name as a label, so a manifest need not.
    pub fn namespace_label<'a>(&'a self, namespace: &'a str, key: &str) -> Option<&'a str> {
        if key == "kubernetes.io/metadata.name" { Some(namespace) } else { self.namespaces.get(namespace)?.get(key) }
    }

    /// How many pods one preview places before it gives up counting, which keeps it quick on any input.
    pub fn max_pods_to_place(&self) -> usize {
        (1_000_000 / (self.nodes.len() + self.groups.len() + 1)).clamp(100, 2000)
    }
}
