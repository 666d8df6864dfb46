//! Nodes, and how much of each the pods on it have requested.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;

use super::common::{each, saved_only};
use super::{condition, pod_table};
use crate::detail::Detail;
use crate::kubernetes::placement::{NodeSummary, PodSummary};
use crate::kubernetes::{NODE, POD};
use crate::quantity::{show_bytes, show_cpu};
use crate::registry::KindDef;
use crate::{Action, Cell, Column, Entry, Health, Json, Row, Snapshot};

/// Where the cells that come from the pods start in a node's row.
const LOAD_CELLS: usize = 1;

/// Requested and allocatable amounts, in millicores and bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct NodeLoad {
    pub pods: i64,
    pub cpu: (i64, i64),
    pub memory: (i64, i64),
}

impl NodeLoad {
    pub fn plus(self, other: Self) -> Self {
        let add = |a: (i64, i64), b: (i64, i64)| (a.0.saturating_add(b.0), a.1.saturating_add(b.1));
        Self { pods: self.pods + other.pods, cpu: add(self.cpu, other.cpu), memory: add(self.memory, other.memory) }
    }

    pub fn cpu_bar(&self) -> Cell {
        Cell::bar(self.cpu.0, self.cpu.1, format!("{} / {}", show_cpu(self.cpu.0), show_cpu(self.cpu.1)))
    }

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
    for (_, pod) in snapshot.summaries::<PodSummary>(POD).filter(|(_, pod)| !pod.finished) {
        if let Some(node) = &pod.node {
            let load = requested.entry(node).or_default();
            *load = load.plus(NodeLoad { pods: 1, cpu: (pod.requests.cpu, 0), memory: (pod.requests.memory, 0) });
        }
    }
    let load = |node: &Arc<Entry>| {
        let room = node.summary::<NodeSummary>().map_or((0, 0), |node| (node.allocatable.cpu, node.allocatable.memory));
        let empty = NodeLoad { pods: 0, cpu: (0, room.0), memory: (0, room.1) };
        empty.plus(requested.get(&*node.meta.name).copied().unwrap_or_default())
    };
    nodes.iter().map(load).collect()
}

pub(super) fn attach(kind: &mut KindDef) {
    if kind.info.id != NODE {
        return;
    }
    kind.on_overview = true;
    kind.columns = vec![
        Column::text("Status"),
        Column::text("CPU requested"),
        Column::text("Memory requested"),
        Column::number("Pods"),
        Column::text("Zone"),
        Column::text("Roles").optional(),
        Column::number("Taints"),
        Column::number("Version"),
        Column::text("Address").optional(),
    ];
    kind.row = row;
    kind.actions = |node| {
        if node.flag("spec.unschedulable") {
            &[Action::Uncordon, Action::Drain]
        } else {
            &[Action::Cordon, Action::Drain]
        }
    };
    kind.joined_rows = Some((&[POD], rows_with_load));
    kind.also_reads(&[POD]);
    kind.detail = detail;
}

fn row(node: &Value) -> Row {
    let (health, word, problem) = judge(node);
    let labels = node.at("metadata.labels");
    let roles = labels.entries("").filter_map(|(key, _)| key.strip_prefix("node-role.kubernetes.io/"));
    Row::new([
        saved_only(node).unwrap_or_else(|| Cell::status(health, word)),
        Cell::Empty,
        Cell::Empty,
        Cell::Empty,
        Cell::text(labels["topology.kubernetes.io/zone"].text("")),
        Cell::joined(roles),
        Cell::Number(node.list("spec.taints").len() as i64),
        Cell::text(node.text("status.nodeInfo.kubeletVersion")),
        Cell::text(node.list("status.addresses").first().map_or("", |address| address.text("address"))),
    ])
    .with_problem(problem)
}

fn judge(node: &Value) -> (Health, String, Option<String>) {
    let cordon = if node.flag("spec.unschedulable") { ", cordoned" } else { "" };
    let said = |condition: &Value, fallback: &str| Some(condition.stated("message").unwrap_or(fallback).to_owned());
    let pressures = ["MemoryPressure", "DiskPressure", "PIDPressure", "NetworkUnavailable"];
    let pressure =
        pressures.into_iter().filter_map(|name| condition(node, name)).find(|found| found.text("status") == "True");
    match (condition(node, "Ready"), pressure) {
        (None, _) => (Health::Neutral, format!("Unknown{cordon}"), None),
        (Some(ready), _) if ready.text("status") != "True" => {
            (Health::Failing, format!("NotReady{cordon}"), said(ready, "The node is not ready"))
        }
        (_, Some(pressure)) => {
            (Health::Warning, format!("{}{cordon}", pressure.text("type")), said(pressure, pressure.text("type")))
        }
        _ => (if cordon.is_empty() { Health::Healthy } else { Health::Warning }, format!("Ready{cordon}"), None),
    }
}

fn rows_with_load(nodes: &[Arc<Entry>], snapshot: &Snapshot) -> Vec<Row> {
    let mut rows: Vec<_> = nodes.iter().map(|node| node.row.clone()).collect();
    // Sums over some of the pods would pass for free room.
    if snapshot.holds_all(POD) {
        for (row, load) in rows.iter_mut().zip(node_loads(nodes, snapshot)) {
            row.cells[LOAD_CELLS..][..3].clone_from_slice(&[
                load.cpu_bar(),
                load.memory_bar(),
                Cell::Number(load.pods),
            ]);
        }
    }
    rows
}

fn detail(node: &Value, entry: &Entry, snapshot: &Snapshot, detail: &mut Detail) {
    let info = node.at("status.nodeInfo");
    detail.summary([
        ("Addresses", each(node.list("status.addresses").get(1..).unwrap_or_default(), "address")),
        ("System", Cell::joined([info.text("osImage"), info.text("architecture")])),
        ("Runtime", Cell::text(info.text("containerRuntimeVersion"))),
    ]);
    let taint = |taint: &Value| ["key", "value", "effect"].map(|field| Cell::text(taint.text(field)));
    detail.table("Taints", ["Key", "Value", "Effect"], node.list("spec.taints").iter().map(taint));
    let resources = node.entries("status.allocatable").map(|(name, amount)| {
        [Cell::text(name), Cell::text(amount.shown("")), Cell::text(node.at("status.capacity")[name].shown(""))]
    });
    detail.table("Resources", ["Name", "Allocatable", "Capacity"], resources);
    pod_table(detail, snapshot, |pod| {
        pod.summary::<PodSummary>().and_then(|pod| pod.node.as_deref()) == Some(&entry.meta.name)
    });
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::{Availability, Object};

    #[test]
    fn a_node_sums_the_pods_that_still_hold_its_room() {
        let pod = |name: &str, phase: &str| {
            let spec =
                json!({"nodeName": "n", "containers": [{"resources": {"requests": {"cpu": "300m", "memory": "1Gi"}}}]});
            Object::named(POD.into(), json!({"metadata": {"name": name}, "spec": spec, "status": {"phase": phase}}))
        };
        let node = json!({"metadata": {"name": "n"}, "status": {"allocatable": {"cpu": "2", "memory": "4Gi"}}});
        let mut snapshot = Snapshot::of(&[
            Object::named(NODE.into(), node),
            pod("a", "Running"),
            pod("b", "Pending"),
            pod("c", "Succeeded"),
        ]);
        let shown = |snapshot: &Snapshot| {
            let rows = rows_with_load(snapshot.entries(NODE), snapshot);
            rows[0].cells[LOAD_CELLS..][..3].iter().map(|cell| cell.as_text().into_owned()).collect::<Vec<_>>()
        };
        assert_eq!(shown(&snapshot), ["0.6 / 2", "2 GiB / 4 GiB", "2"]);
        snapshot.insert(POD.into(), Availability::Partial, snapshot.entries(POD).into());
        assert_eq!(shown(&snapshot), ["", "", ""]);
    }
}
