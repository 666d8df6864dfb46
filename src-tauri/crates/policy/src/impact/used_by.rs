//! Who uses one object, for its detail pane.

use qd_model::kubernetes::{AUTOSCALER, DISRUPTION_BUDGET, POD, POD_KINDS, SERVICE};
use qd_model::{Cell, Entry, Incomplete, Snapshot};

use super::graph::{Graph, name_of};
use super::users::{Users, gathered, referrers};
use crate::Read;

/// The objects that refer to one.
pub struct UsedBy {
    /// For each, its kind, a link and the manner of its use. Pods are counted under their workloads.
    pub rows: Vec<[Cell; 3]>,
    /// Whether its kind is of no use by itself, so that having no users is worth saying.
    pub exists_to_be_used: bool,
    /// The lists in which there may be more.
    pub gaps: Vec<Incomplete>,
}

/// The lists that [`used_by`] needs for an object of this kind. None where nothing can refer to one.
pub fn used_by_reads(kind: &str, namespace: &str) -> Vec<Read> {
    let budgets = POD_KINDS.contains(&kind).then(|| Read::within(DISRUPTION_BUDGET, namespace));
    referrers(kind, namespace).into_iter().chain(budgets).collect()
}

/// Those that name the object, and the budgets that select its pods. Its Services have a section of their own.
pub fn used_by(snapshot: &Snapshot, entry: &Entry) -> UsedBy {
    let (graph, namespace) = (Graph::new(snapshot, true), &*entry.meta.namespace);
    let Users { mut found, mut gaps } = Users::of(&graph, name_of(entry), |_| true);
    let own_labels = (entry.kind == POD).then_some(&entry.meta.labels);
    if let Some(labels) = entry.workload().map(|workload| &workload.pod_labels).or(own_labels) {
        let budgets = snapshot.seen_covering(DISRUPTION_BUDGET, namespace).reporting(|gap| gaps.push(gap));
        found.extend(gathered(&graph, budgets.selecting(POD, namespace, labels), |_, _| true));
    }
    let exists_to_be_used =
        entry.kind != SERVICE && referrers(&entry.kind, namespace).iter().any(|it| it.kind != AUTOSCALER);
    UsedBy { rows: found.iter().map(|user| user.row(namespace)).collect(), exists_to_be_used, gaps }
}
