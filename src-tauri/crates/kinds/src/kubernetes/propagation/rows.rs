//! The rows of workloads on a fleet's host, where their own status is only a sum over the members that answer.

use std::sync::Arc;

use qd_model::kubeadmiral::{CLUSTER, Federation, FleetHealth, MemberReport};
use qd_model::kubernetes::{CRON_JOB, JOB};
use qd_model::{Cell, Entry, Row, Snapshot};

/// Each workload's row, with a federated one judged against its placement. `None` on a connection that is no host.
pub(in crate::kubernetes) fn joined(entries: &[Arc<Entry>], snapshot: &Snapshot) -> Option<Vec<Row>> {
    let federation = snapshot.serves(CLUSTER).then(|| Federation::new(snapshot))?;
    let row = |entry: &Arc<Entry>| match federation.health_of(entry) {
        Some(fleet) if !entry.meta.deleting => in_fleet(entry, &fleet),
        _ => entry.row.clone(),
    };
    Some(entries.iter().map(row).collect())
}

/// Every workload's row has a ratio or a schedule, a status, a count, and images or a time.
fn in_fleet(entry: &Entry, fleet: &FleetHealth) -> Row {
    let count = |report: &MemberReport| match &*entry.kind {
        JOB => report.failed,
        CRON_JOB => report.active,
        _ => report.status.as_ref().map_or(0, |status| status.updated_replicas),
    };
    let is_counted = fleet.members.iter().any(|member| member.wanted.is_some());
    let cell = |own: &Cell| match own {
        Cell::Ratio(..) if is_counted => {
            let (ready, wanted) = fleet.counts();
            Cell::Ratio(ready, wanted)
        }
        Cell::Ratio(..) => Cell::Empty,
        Cell::Status(..) => fleet.cell(),
        Cell::Number(_) => Cell::Number(fleet.reports().map(count).fold(0, i64::saturating_add)),
        Cell::Time(_) | Cell::Empty => Cell::time(fleet.reports().filter_map(|report| report.last_run).max()),
        other => other.clone(),
    };
    Row::new(entry.row.cells.iter().map(cell).collect::<Box<[Cell]>>()).with_problem(fleet.problem())
}
