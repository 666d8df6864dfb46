//! What the pods request of the nodes: in all, and node by node for the heat map.

use std::cmp::Reverse;

use qd_kinds::kubernetes::{NodeLoad, node_loads};
use qd_model::kubernetes::{NODE, ZONE_LABEL};
use qd_model::{Cell, CellView, Health, Incomplete, Key, Snapshot};
use serde::Serialize;
use specta::Type;

/// A heat map of more nodes would be several screens long, and hide the few that matter.
const MOST_NODES: usize = 500;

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
#[serde(rename_all = "camelCase")]
pub struct Capacity {
    pub cpu: Gauge,
    pub memory: Gauge,
    /// Of a large cluster, only the unhealthy and the fullest.
    pub nodes: Vec<NodeHeat>,
    pub node_count: u32,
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
        let (nodes, node_count) = (most_telling(nodes.collect()), entries.len() as u32);
        Ok(Self { cpu: total.cpu_bar().into(), memory: total.memory_bar().into(), nodes, node_count })
    }
}

/// The unhealthy nodes and then the fullest, as many as are drawn, in the order that they came in.
fn most_telling(nodes: Vec<NodeHeat>) -> Vec<NodeHeat> {
    let mut ranked: Vec<_> = nodes.into_iter().enumerate().collect();
    ranked.sort_by_key(|(_, it)| (it.health.min(Health::Working), Reverse(it.cpu.percent.max(it.memory.percent))));
    ranked.truncate(MOST_NODES);
    ranked.sort_by_key(|(position, _)| *position);
    ranked.into_iter().map(|(_, node)| node).collect()
}

#[cfg(test)]
mod tests {
    use qd_kinds::registry;
    use qd_model::Object;
    use serde_json::json;

    use super::*;

    #[test]
    fn a_large_cluster_shows_its_unhealthy_and_its_fullest_nodes_and_counts_them_all() {
        let node = |number: usize| {
            let ready = json!([{"type": "Ready", "status": if number == 700 { "False" } else { "True" }}]);
            let status = json!({"allocatable": {"cpu": "1", "memory": "1Gi"}, "conditions": ready});
            Object::named(NODE.into(), json!({"metadata": {"name": format!("n{number:03}")}, "status": status}))
        };
        let containers = json!([{"resources": {"requests": {"memory": "1Gi"}}}]);
        let pod = json!({"metadata": {"name": "full"}, "spec": {"nodeName": "n600", "containers": containers}});
        let objects: Vec<_> = (0..800).map(node).chain([Object::named("Pod".into(), pod)]).collect();
        let Capacity { nodes, node_count, memory, .. } = Capacity::new(&registry::snapshot(&objects)).unwrap();
        let last: Vec<_> = nodes[MOST_NODES - 3..].iter().map(|node| &node.name).collect();
        assert_eq!(last, ["n497", "n600", "n700"]);
        assert_eq!((node_count, &*memory.text), (800, "1 GiB / 800 GiB"));
    }
}
