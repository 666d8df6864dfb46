//! How much of each node the pods on it have requested.

use std::collections::HashMap;
use std::sync::Arc;

use qd_model::kubernetes::{Node, Pod};
use qd_model::{Cell, Entry, Snapshot, show_bytes, show_cpu};

/// Requested and allocatable amounts, in millicores and bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct NodeLoad {
    pub pods: i64,
    pub cpu: (i64, i64),
    pub memory: (i64, i64),
}

impl NodeLoad {
    /// The load of two nodes together.
    pub fn plus(self, other: Self) -> Self {
        let add = |a: (i64, i64), b: (i64, i64)| (a.0.saturating_add(b.0), a.1.saturating_add(b.1));
        Self { pods: self.pods + other.pods, cpu: add(self.cpu, other.cpu), memory: add(self.memory, other.memory) }
    }

    /// Requested CPU as a share of allocatable.
    pub fn cpu_bar(&self) -> Cell {
        Cell::bar(self.cpu.0, self.cpu.1, format!("{} / {}", show_cpu(self.cpu.0), show_cpu(self.cpu.1)))
    }

    /// Requested memory as a share of allocatable.
    pub fn memory_bar(&self) -> Cell {
        Cell::bar(
            self.memory.0,
            self.memory.1,
            format!("{} / {}", show_bytes(self.memory.0), show_bytes(self.memory.1)),
        )
    }
}

/// One for each node, in order. Finished pods hold nothing.
pub fn node_loads(nodes: &[Arc<Entry>], snapshot: &Snapshot) -> Vec<NodeLoad> {
    let mut requested: HashMap<&str, NodeLoad> = HashMap::new();
    for (_, pod) in snapshot.all::<Pod>().filter(|(_, pod)| !pod.finished) {
        if let Some(node) = &pod.node {
            let load = requested.entry(node).or_default();
            *load = load.plus(NodeLoad { pods: 1, cpu: (pod.requests.cpu, 0), memory: (pod.requests.memory, 0) });
        }
    }
    let load = |node: &Arc<Entry>| {
        let room = node.summary::<Node>().map_or((0, 0), |node| (node.allocatable.cpu, node.allocatable.memory));
        let empty = NodeLoad { pods: 0, cpu: (0, room.0), memory: (0, room.1) };
        empty.plus(requested.get(&*node.meta.name).copied().unwrap_or_default())
    };
    nodes.iter().map(load).collect()
}
