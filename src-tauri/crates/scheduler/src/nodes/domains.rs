//! Topology domains: the sets of nodes that share the value of a label.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// The domain of each node. Domains are numbered from zero.
pub(super) struct Domains {
    /// `None` for a node without the label.
    pub of_node: Vec<Option<usize>>,
    pub count: usize,
    /// True if no two nodes share a domain, as with host names.
    pub are_single_nodes: bool,
}

impl Domains {
    /// From each node's value, in the order of the nodes.
    pub fn of<T: Eq + Hash>(values: impl Iterator<Item = Option<T>>) -> Self {
        let mut numbers = FxHashMap::default();
        let mut number = |value| {
            let next = numbers.len();
            *numbers.entry(value).or_insert(next)
        };
        let of_node: Vec<_> = values.map(|value| value.map(&mut number)).collect();
        Self { count: numbers.len(), are_single_nodes: of_node.iter().flatten().count() == numbers.len(), of_node }
    }

    /// A domain for each node.
    pub fn each_node(nodes: usize) -> Self {
        Self { of_node: (0..nodes).map(Some).collect(), count: nodes, are_single_nodes: true }
    }
}
