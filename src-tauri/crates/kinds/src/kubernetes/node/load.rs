//! How much of each node the pods on it have requested.

use std::sync::Arc;

use qd_model::kubernetes::{Node, POD};
use qd_model::{Cell, Entry, Incomplete, NodeRequests, Snapshot, show_bytes, show_cpu};

/// Requested and allocatable amounts, in millicores and bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct NodeLoad {
    pub pods: i64,
    pub cpu: (i64, i64),
    pub memory: (i64, i64),
}

impl NodeLoad {
    /// What a node can allocate, with nothing requested.
    pub fn idle(node: &Entry) -> Self {
        let room = node.summary::<Node>().map_or((0, 0), |node| (node.allocatable.cpu, node.allocatable.memory));
        Self { pods: 0, cpu: (0, room.0), memory: (0, room.1) }
    }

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

/// One for each node, in order, as last seen. It fails unless all their pods are known, since a sum over some would
/// show room that is not there. Finished pods hold nothing.
pub fn node_loads(nodes: &[Arc<Entry>], snapshot: &Snapshot) -> Result<Vec<NodeLoad>, Incomplete> {
    let on_one: NodeRequests;
    let requests = match nodes {
        [only] => {
            on_one = snapshot.seen_on_node(&only.meta.name).last_whole()?.into_iter().collect();
            &on_one
        }
        _ => snapshot.seen(POD).last_whole()?.node_requests(),
    };
    let load = |node: &Arc<Entry>| {
        let [pods, cpu, memory] = requests.on(&node.meta.name);
        NodeLoad::idle(node).plus(NodeLoad { pods, cpu: (cpu, 0), memory: (memory, 0) })
    };
    Ok(nodes.iter().map(load).collect())
}
