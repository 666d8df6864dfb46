//! One node, with the totals of the pods on it.

use std::borrow::Cow;

use qd_model::kubernetes::{self, NodeSummary, PodSummary, Resources, ZONE_LABEL};
use qd_model::{Labels, Snapshot};

use super::resident::Resident;
use super::snapshot::known;

/// A node and the totals of its pods, like kube-scheduler's `NodeInfo`.
#[derive(Clone)]
pub(super) struct Node<'s> {
    /// The node's index in `Cluster::nodes`.
    pub index: usize,
    pub name: &'s str,
    pub labels: Cow<'s, Labels>,
    pub summary: Cow<'s, NodeSummary>,
    pub requested: Resources,
    /// CPU requests as scoring counts them: a container that requests none counts as a default amount.
    pub scored_cpu: i64,
    /// Memory requests, counted in the same way.
    pub scored_memory: i64,
    pub pods: i64,
    pub residents: Vec<Resident<'s>>,
    /// The groups of the pending pods for which the scheduler is making room here.
    pub nominees: Vec<usize>,
}

impl<'s> Node<'s> {
    pub fn empty(name: &'s str, labels: Cow<'s, Labels>, summary: Cow<'s, NodeSummary>) -> Self {
        Self {
            index: 0,
            name,
            labels,
            summary,
            requested: Resources::default(),
            scored_cpu: 0,
            scored_memory: 0,
            pods: 0,
            residents: Vec::new(),
            nominees: Vec::new(),
        }
    }

    /// The snapshot's nodes, with no pods on them.
    pub fn all_of(snapshot: &'s Snapshot) -> Vec<Self> {
        let nodes = known::<kubernetes::Node>(snapshot);
        nodes
            .map(|(node, it)| Self::empty(&node.meta.name, Cow::Borrowed(&node.meta.labels), Cow::Borrowed(it)))
            .collect()
    }

    /// Takes a resident. `pod` is that of its group.
    pub fn add(&mut self, resident: Resident<'s>, pod: &PodSummary) {
        self.count_in(pod);
        self.residents.push(resident);
    }

    /// Adds a resident's requests to the totals.
    pub fn count_in(&mut self, pod: &PodSummary) {
        self.requested.add(&pod.requests);
        self.scored_cpu = self.scored_cpu.saturating_add(pod.shape.scored_cpu);
        self.scored_memory = self.scored_memory.saturating_add(pod.shape.scored_memory);
        self.pods += 1;
    }

    /// Takes out the resident at this position, whose place the last one gets.
    pub fn take(&mut self, position: usize, pod: &PodSummary) -> Resident<'s> {
        self.requested.subtract(&pod.requests);
        self.scored_cpu = (self.scored_cpu - pod.shape.scored_cpu).max(0);
        self.scored_memory = (self.scored_memory - pod.shape.scored_memory).max(0);
        self.pods -= 1;
        self.residents.swap_remove(position)
    }

    pub fn zone(&self) -> &str {
        self.labels.get(ZONE_LABEL).unwrap_or_default()
    }

    /// How much of a resource is not yet requested. Negative if the node is overcommitted.
    pub fn free(&self, resource: &str) -> i64 {
        self.summary.allocatable.get(resource) - self.requested.get(resource)
    }
}
