//! Nodes.

mod form;
mod load;
mod rules;

pub use load::{NodeLoad, node_loads};

use std::sync::Arc;

use qd_model::kubernetes::{Condition, NODE_METRICS, Node, POD, TaintSpec, ZONE_LABEL};
use qd_model::{Action, AmountColumn, Cell, Column, Entry, Health, Pairs, Report, Row, Snapshot, Stated};
use qd_spec::detail::Detail;
use qd_spec::form::Form;
use qd_spec::{Area, Cascade, CheckedBy, Deletion, Kind, RuleContext};
use serde_json::Value;

use super::rules::Field;
use super::usage;
use crate::kubernetes::KubernetesApi;
use crate::kubernetes::detail::{pod_table, saved_or};

/// Where the cells that come from the pods start in a node's row.
const LOAD_CELLS: usize = 1;

pub(super) struct NodeKind;

impl Kind for NodeKind {
    type Model = Node;
    type Api = KubernetesApi;

    const AREA: Area = Area::Cluster;
    const ON_OVERVIEW: bool = true;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;
    const READS: &[&str] = &[POD];
    const ROW_READS: &[&str] = &[POD];
    const AMOUNT_READS: &[&str] = &[NODE_METRICS];
    const DELETION: Deletion = Deletion::losing("The pods on it do not come back.");

    fn columns() -> Vec<Column> {
        vec![
            Column::text("Status"),
            Column::text("CPU requested"),
            Column::text("Memory requested"),
            Column::number("Pods"),
            Column::text("Zone"),
            Column::text("Roles").optional(),
            Column::number("Taints"),
            Column::number("Version"),
            Column::text("Address").optional(),
        ]
    }

    fn row(node: &Node) -> Row {
        let Node { metadata, spec, status } = node;
        let (health, word, problem) = health(node);
        let roles = metadata.labels.iter().filter_map(|(key, _)| key.strip_prefix("node-role.kubernetes.io/"));
        Row::new([
            saved_or(metadata.is_saved_only(status), health, word),
            Cell::Empty,
            Cell::Empty,
            Cell::Empty,
            Cell::text(metadata.labels.get(ZONE_LABEL).unwrap_or_default()),
            Cell::joined(roles),
            Cell::Number(spec.taints.len() as i64),
            Cell::text(&*status.node_info.kubelet_version),
            Cell::joined(status.addresses.first().map(|first| &first.address)),
        ])
        .with_problem(problem)
    }

    fn joined_rows(nodes: &[Arc<Entry>], snapshot: &Snapshot) -> Option<Vec<Row>> {
        let with_load = |(node, load): (&Arc<Entry>, NodeLoad)| {
            let mut row = node.row.clone();
            row.cells[LOAD_CELLS..][..3].clone_from_slice(&[
                load.cpu_bar(),
                load.memory_bar(),
                Cell::Number(load.pods),
            ]);
            row
        };
        Some(nodes.iter().zip(node_loads(nodes, snapshot).ok()?).map(with_load).collect())
    }

    fn amount_columns(snapshot: &Snapshot) -> Vec<AmountColumn> {
        usage::node_columns(snapshot)
    }

    fn actions(node: &Node) -> &'static [Action] {
        if node.spec.unschedulable { &[Action::Uncordon, Action::Drain] } else { &[Action::Cordon, Action::Drain] }
    }

    fn detail(Node { spec, status, .. }: &Node, entry: &Entry, snapshot: &Snapshot, detail: &mut Detail) {
        let info = &status.node_info;
        detail.summary([
            ("Addresses", Cell::joined(status.addresses.iter().skip(1).map(|other| &other.address))),
            ("System", Cell::joined([&info.os_image, &info.architecture])),
            ("Runtime", Cell::text(&*info.container_runtime_version)),
        ]);
        let taint = |taint: &TaintSpec| [&*taint.key, &*taint.value, &*taint.effect].map(Cell::text);
        detail.table("Taints", ["Key", "Value", "Effect"], spec.taints.iter().map(taint));
        let resources = status.allocatable.iter().flat_map(Pairs::iter);
        let resources = resources
            .map(|(name, amount)| [name, amount, status.capacity.get(name).unwrap_or_default()].map(Cell::text));
        detail.table("Resources", ["Name", "Allocatable", "Capacity"], resources);
        pod_table(detail, snapshot.seen_on_node(&entry.meta.name));
    }

    fn rules(document: &Value, _: &RuleContext, report: &mut Report) {
        Field::check(document, report, rules::check);
    }

    fn form(_: &Value) -> Option<Form> {
        Some(form::form())
    }

    fn blank(namespace: &str) -> Option<String> {
        Some(form::blank(namespace))
    }

    fn cascade(_: Node) -> Cascade {
        Cascade::PodsOnNode
    }
}

fn health(node: &Node) -> (Health, String, Option<&str>) {
    let conditions = &node.status.conditions;
    let cordon = if node.spec.unschedulable { ", cordoned" } else { "" };
    let pressures = ["MemoryPressure", "DiskPressure", "PIDPressure", "NetworkUnavailable"];
    match (conditions.get("Ready"), pressures.into_iter().find_map(|name| conditions.holding(name))) {
        (None, _) => (Health::Neutral, format!("Unknown{cordon}"), None),
        (Some(ready), _) if !ready.is_true() => {
            (Health::Failing, format!("NotReady{cordon}"), ready.message.stated().or(Some("The node is not ready")))
        }
        (_, Some(Condition { name, message, .. })) => {
            (Health::Warning, format!("{name}{cordon}"), message.stated().or(Some(name)))
        }
        _ => (if cordon.is_empty() { Health::Healthy } else { Health::Warning }, format!("Ready{cordon}"), None),
    }
}

#[cfg(test)]
mod tests {
    use qd_model::kubernetes::NODE;
    use qd_model::{Availability, Object};
    use serde_json::json;

    use super::*;
    use crate::registry;

    #[test]
    fn a_node_sums_the_pods_that_still_hold_its_room() {
        let pod = |name: &str, phase: &str| {
            let spec =
                json!({"nodeName": "n", "containers": [{"resources": {"requests": {"cpu": "300m", "memory": "1Gi"}}}]});
            Object::named(POD.into(), json!({"metadata": {"name": name}, "spec": spec, "status": {"phase": phase}}))
        };
        let node = json!({"metadata": {"name": "n"}, "status": {"allocatable": {"cpu": "2", "memory": "4Gi"}}});
        let mut snapshot = registry::snapshot(&[
            Object::named(NODE.into(), node),
            pod("a", "Running"),
            pod("b", "Pending"),
            pod("c", "Succeeded"),
        ]);
        let shown = |snapshot: &Snapshot| {
            let rows = registry::kind(NODE).rows(snapshot.list(NODE).unwrap(), snapshot);
            rows[0].1.cells[LOAD_CELLS..][..3].iter().map(|cell| cell.as_text().into_owned()).collect::<Vec<_>>()
        };
        assert_eq!(shown(&snapshot), ["0.6 / 2", "2 GiB / 4 GiB", "2"]);
        snapshot = snapshot.marked(POD, Availability::Partial);
        assert_eq!(shown(&snapshot), ["", "", ""]);
    }
}
