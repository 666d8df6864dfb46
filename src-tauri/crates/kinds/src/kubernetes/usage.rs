//! The columns that show what pods and nodes use.

use qd_model::AmountSource::{Measured, Own};
use qd_model::kubernetes::{NODE_METRICS, Node, POD_METRICS, Pod, Reading, Resources};
use qd_model::{Amount, AmountColumn, AmountSource, Availability, Column, Entry, Snapshot, show_bytes, show_cpu};

/// Requests take the place of usage where that is not known.
pub(super) fn pod_columns(snapshot: &Snapshot) -> Vec<AmountColumn> {
    let used = is_measured(snapshot, POD_METRICS).then(|| {
        pair(
            "used",
            Measured(|_, reading| Some(Amount::alone(Reading::of(reading)?.cpu))),
            Measured(|_, reading| Some(Amount::alone(Reading::of(reading)?.memory))),
        )
    });
    let mut requested = pair(
        "requested",
        Own(|pod| Some(Amount::alone(requests(pod)?.cpu))),
        Own(|pod| Some(Amount::alone(requests(pod)?.memory))),
    );
    requested.iter_mut().for_each(|amounts| amounts.column.optional = used.is_some());
    used.into_iter().flatten().chain(requested).collect()
}

pub(super) fn node_columns(snapshot: &Snapshot) -> Vec<AmountColumn> {
    let shares = pair(
        "used",
        Measured(|node, reading| Some(Amount { value: Reading::of(reading)?.cpu, of: room(node)?.cpu })),
        Measured(|node, reading| Some(Amount { value: Reading::of(reading)?.memory, of: room(node)?.memory })),
    );
    if is_measured(snapshot, NODE_METRICS) { shares.into() } else { Vec::new() }
}

fn requests(pod: &Entry) -> Option<&Resources> {
    Some(&pod.summary::<Pod>().filter(|pod| !pod.finished)?.requests)
}

fn room(node: &Entry) -> Option<&Resources> {
    Some(&node.summary::<Node>()?.allocatable)
}

fn pair(what: &str, cpu: AmountSource, memory: AmountSource) -> [AmountColumn; 2] {
    [
        AmountColumn { column: Column::text(&format!("CPU {what}")), source: cpu, show: show_cpu },
        AmountColumn { column: Column::text(&format!("Memory {what}")), source: memory, show: show_bytes },
    ]
}

/// Whether a kind of metrics is current, or soon will be. Old readings must not pass for new ones.
pub fn is_measured(snapshot: &Snapshot, metrics: &str) -> bool {
    matches!(snapshot.availability(metrics), Availability::Complete | Availability::Partial | Availability::Loading)
}
