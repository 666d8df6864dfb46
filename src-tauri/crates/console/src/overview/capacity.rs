//! What the pods request of the nodes: in all, and node by node for the heat map.

use qd_kinds::kubernetes::{NodeLoad, node_loads};
use qd_model::kubernetes::{NODE, ZONE_LABEL};
use qd_model::{Cell, CellView, Health, Incomplete, Key, Snapshot};
use serde::Serialize;
use specta::Type;

/// An amount as a share of what is available.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Type)]
pub struct Gauge {
    pub text: String,
    pub percent: u32,
    pub health: Health,
}

impl From<Cell> for Gauge {
    fn from(bar: Cell) -> Self {
        match bar.view() {
            CellView::Bar { text, percent, health } => Self { text, percent, health },
            other => Self { text: other.text().to_owned(), percent: 0, health: Health::Working },
        }
    }
}

/// One node of the heat map.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Type)]
pub struct NodeHeat {
    pub key: Key,
    pub name: String,
    pub zone: String,
    pub health: Health,
    pub status: String,
    pub pods: u32,
    pub cpu: Gauge,
    pub memory: Gauge,
}

/// Requests against what is allocatable, over all namespaces.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Type)]
pub struct Capacity {
    pub cpu: Gauge,
    pub memory: Gauge,
    pub nodes: Vec<NodeHeat>,
}

impl Capacity {
    pub(super) fn new(snapshot: &Snapshot) -> Result<Self, Incomplete> {
        let entries = snapshot.seen(NODE).last_whole()?;
        let loads = if entries.is_empty() { Vec::new() } else { node_loads(entries, snapshot)? };
        let total = loads.iter().copied().fold(NodeLoad::default(), NodeLoad::plus);
        let nodes = entries.iter().zip(loads).map(|(node, load)| NodeHeat {
            key: node.key.clone(),
            name: node.meta.name.to_string(),
            zone: node.meta.labels.get(ZONE_LABEL).unwrap_or_default().to_owned(),
            health: node.row.health,
            status: node.row.status().unwrap_or_default().to_owned(),
            pods: load.pods as u32,
            cpu: load.cpu_bar().into(),
            memory: load.memory_bar().into(),
        });
        Ok(Self { cpu: total.cpu_bar().into(), memory: total.memory_bar().into(), nodes: nodes.collect() })
    }
}
