//! What pods and nodes use, from the metrics API, and the columns that show it.

use std::sync::Arc;

use serde_json::Value;

use super::placement::{NodeSummary, PodSummary, Resources};
use super::{NODE, POD};
use crate::quantity::{show_bytes, show_cpu};
use crate::registry::{Area, KindDef};
use crate::row::{Amount, AmountColumn};
use crate::{Availability, Cell, Column, Entry, Json, Row, Snapshot};

/// Each has the key of the pod or the node that it measures.
pub const POD_METRICS: &str = "PodMetrics.metrics.k8s.io";
pub const NODE_METRICS: &str = "NodeMetrics.metrics.k8s.io";

/// One measurement: seconds since 1970, millicores and bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reading {
    pub time: i64,
    pub cpu: i64,
    pub memory: i64,
}

impl Reading {
    fn of(metrics: &Value) -> Self {
        let time = metrics.time("timestamp").unwrap_or_default();
        let parts =
            metrics.list("containers").iter().chain([metrics]).map(|part| Resources::from_json(part.at("usage")));
        Self::total(parts.map(|used| Self { time, cpu: used.cpu, memory: used.memory })).unwrap_or_default()
    }

    /// As of the latest of them.
    pub fn total(readings: impl Iterator<Item = Self>) -> Option<Self> {
        readings.reduce(|a, b| Self {
            time: a.time.max(b.time),
            cpu: a.cpu.saturating_add(b.cpu),
            memory: a.memory.saturating_add(b.memory),
        })
    }
}

pub(super) fn kinds() -> [KindDef; 2] {
    let metrics = |id, plural, title| {
        let mut kind = KindDef {
            columns: vec![Column::number("CPU"), Column::number("Memory")],
            row: |metrics| {
                let Reading { cpu, memory, .. } = Reading::of(metrics);
                Row::new([Cell::amount(show_cpu(cpu), cpu), Cell::amount(show_bytes(memory), memory)])
            },
            summary: Some(|metrics| Box::new(Reading::of(metrics))),
            ..KindDef::new(id, "metrics.k8s.io/v1beta1", plural, title, Area::Other)
        };
        kind.info.verbs.clear();
        kind
    };
    [metrics(POD_METRICS, "pods", "Pod metrics"), metrics(NODE_METRICS, "nodes", "Node metrics").cluster_wide()]
}

pub(super) fn attach(kind: &mut KindDef) {
    match &*kind.info.id {
        POD => kind.amount_columns = Some((&[POD_METRICS], pod_columns)),
        NODE => kind.amount_columns = Some((&[NODE_METRICS], node_columns)),
        _ => {}
    }
}

/// Requests take the place of usage where that is not known.
fn pod_columns(snapshot: &Snapshot) -> Vec<AmountColumn> {
    let pods = snapshot.entries(POD);
    let used = readings(pods, snapshot, POD_METRICS).map(|readings| {
        pair("used", readings.iter().map(|reading| reading.map(|it| [it.cpu, it.memory].map(Amount::alone))))
    });
    let requests = pods.iter().map(|pod| {
        let requests = &pod.summary::<PodSummary>().filter(|pod| !pod.finished)?.requests;
        Some([requests.cpu, requests.memory].map(Amount::alone))
    });
    let mut requested = pair("requested", requests);
    requested.iter_mut().for_each(|amounts| amounts.column.optional = used.is_some());
    used.into_iter().flatten().chain(requested).collect()
}

fn node_columns(snapshot: &Snapshot) -> Vec<AmountColumn> {
    let nodes = snapshot.entries(NODE);
    let Some(readings) = readings(nodes, snapshot, NODE_METRICS) else { return Vec::new() };
    let shares = nodes.iter().zip(readings).map(|(node, reading)| {
        let (used, room) = (reading?, &node.summary::<NodeSummary>()?.allocatable);
        Some([Amount { value: used.cpu, of: room.cpu }, Amount { value: used.memory, of: room.memory }])
    });
    pair("used", shares).into()
}

fn pair(what: &str, rows: impl Iterator<Item = Option<[Amount; 2]>>) -> [AmountColumn; 2] {
    let (cpu, memory) = rows.map(|row| row.map(|[cpu, memory]| (cpu, memory)).unzip()).unzip();
    [
        AmountColumn { column: Column::text(&format!("CPU {what}")), amounts: cpu, show: show_cpu },
        AmountColumn { column: Column::text(&format!("Memory {what}")), amounts: memory, show: show_bytes },
    ]
}

/// Whether a kind of metrics is current, or soon will be. Old readings must not pass for new ones.
pub fn is_measured(snapshot: &Snapshot, metrics: &str) -> bool {
    matches!(snapshot.availability(metrics), Availability::Complete | Availability::Partial | Availability::Loading)
}

/// The reading of each entry. Both kinds are in the order of their keys, so one pass pairs them.
fn readings<'a>(entries: &[Arc<Entry>], snapshot: &'a Snapshot, metrics: &str) -> Option<Vec<Option<&'a Reading>>> {
    let mut measured = snapshot.entries(metrics).iter().peekable();
    let reading = |entry: &Arc<Entry>| {
        let is_of = |reading: &Entry| reading.is_named(&entry.meta.namespace, &entry.meta.name);
        while measured.next_if(|next| next.key < entry.key && !is_of(next)).is_some() {}
        measured.next_if(|next| is_of(next))?.summary()
    };
    is_measured(snapshot, metrics).then(|| entries.iter().map(reading).collect())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::Object;

    fn shown(snapshot: &Snapshot) -> Vec<String> {
        let columns = pod_columns(snapshot).into_iter().filter(|amounts| !amounts.column.optional);
        let cells = |amounts: &AmountColumn| [0, 1].map(|row| amounts.cell(row).as_text().into_owned()).join("|");
        columns.map(|amounts| format!("{}: {}", amounts.column.title, cells(&amounts))).collect()
    }

    #[test]
    fn pods_show_their_containers_usage_while_it_is_current_and_their_requests_otherwise() {
        let pod = |name: &str| {
            let containers = json!([{"resources": {"requests": {"cpu": "500m", "memory": "1Gi"}}}]);
            Object::named(POD.into(), json!({"metadata": {"name": name}, "spec": {"containers": containers}}))
        };
        let measured = |name: &str| {
            let container = json!({"usage": {"cpu": "124500000n", "memory": "1024Ki"}});
            Object::named(POD_METRICS.into(), json!({"metadata": {"name": name}, "containers": [container, container]}))
        };
        let mut snapshot = Snapshot::of(&[pod("b"), pod("d"), measured("a"), measured("c"), measured("d")]);
        assert_eq!(shown(&snapshot), ["CPU used: |0.25", "Memory used: |2 MiB"]);
        snapshot.insert(POD_METRICS.into(), Availability::Stale, snapshot.entries(POD_METRICS).into());
        assert_eq!(shown(&snapshot), ["CPU requested: 0.5|0.5", "Memory requested: 1 GiB|1 GiB"]);
    }
}
