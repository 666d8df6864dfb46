//! The columns that show what pods and nodes use.

use std::sync::Arc;

use qd_model::kubernetes::{NODE, NODE_METRICS, Node, POD, POD_METRICS, Pod, Reading};
use qd_model::{Amount, AmountColumn, Availability, Column, Entry, Snapshot, show_bytes, show_cpu};

/// Requests take the place of usage where that is not known.
pub(super) fn pod_columns(snapshot: &Snapshot) -> Vec<AmountColumn> {
    let pods = arrived(snapshot, POD);
    let used = readings(pods, snapshot, POD_METRICS).map(|readings| {
        pair("used", readings.iter().map(|reading| reading.map(|it| [it.cpu, it.memory].map(Amount::alone))))
    });
    let requests = pods.iter().map(|pod| {
        let requests = &pod.summary::<Pod>().filter(|pod| !pod.finished)?.requests;
        Some([requests.cpu, requests.memory].map(Amount::alone))
    });
    let mut requested = pair("requested", requests);
    requested.iter_mut().for_each(|amounts| amounts.column.optional = used.is_some());
    used.into_iter().flatten().chain(requested).collect()
}

pub(super) fn node_columns(snapshot: &Snapshot) -> Vec<AmountColumn> {
    let nodes = arrived(snapshot, NODE);
    let Some(readings) = readings(nodes, snapshot, NODE_METRICS) else { return Vec::new() };
    let shares = nodes.iter().zip(readings).map(|(node, reading)| {
        let (used, room) = (reading?, &node.summary::<Node>()?.allocatable);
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

#[expect(clippy::disallowed_methods, reason = "each cell is of one row, and stays blank without its reading")]
fn arrived<'a>(snapshot: &'a Snapshot, kind: &str) -> &'a [Arc<Entry>] {
    snapshot.seen(kind).so_far()
}

/// The reading of each entry. Both kinds are in the order of their keys, so one pass pairs them.
fn readings<'a>(entries: &[Arc<Entry>], snapshot: &'a Snapshot, metrics: &str) -> Option<Vec<Option<&'a Reading>>> {
    let mut measured = arrived(snapshot, metrics).iter().peekable();
    let reading = |entry: &Arc<Entry>| {
        let is_of = |reading: &Entry| reading.is_named(&entry.meta.namespace, &entry.meta.name);
        while measured.next_if(|next| next.key < entry.key && !is_of(next)).is_some() {}
        Reading::of(measured.next_if(|next| is_of(next))?)
    };
    is_measured(snapshot, metrics).then(|| entries.iter().map(reading).collect())
}

#[cfg(test)]
mod tests {
    use qd_model::Object;
    use serde_json::json;

    use super::*;
    use crate::registry;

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
        let mut snapshot = registry::snapshot(&[pod("b"), pod("d"), measured("a"), measured("c"), measured("d")]);
        assert_eq!(shown(&snapshot), ["CPU used: |0.25", "Memory used: |2 MiB"]);
        snapshot = snapshot.marked(POD_METRICS, Availability::Stale);
        assert_eq!(shown(&snapshot), ["CPU requested: 0.5|0.5", "Memory requested: 1 GiB|1 GiB"]);
    }
}
