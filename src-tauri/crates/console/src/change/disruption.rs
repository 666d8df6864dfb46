//! What a change's evictions and edits of nodes do to the pods that run there.

use qd_connect::Capability;
use qd_model::kubernetes::{NODE, POD};
use qd_model::{Note, Snapshot};
use qd_policy::admission::{self, Admitter};
use qd_policy::{ObjectChange, Transition};
use qd_scheduler::nodes;
use qd_spec::plan::Planned;

use super::operation::evicts;
use crate::blocking;
use crate::connection::Session;

/// The notes, each with the position of the first step that disturbs pods. `writes` are the objects that the steps on
/// this connection write, with their positions.
pub(super) async fn of_nodes(
    session: &Session,
    steps: &[Planned],
    writes: &[(usize, ObjectChange)],
) -> Vec<(usize, Note)> {
    let own = steps.iter().map(|planned| &planned.step).enumerate().filter(|(_, step)| step.connection == session.id);
    let evictions = own.filter(|(_, step)| step.kind == POD && evicts(&step.operation));
    let (positions, evicted): (Vec<_>, Vec<_>) =
        evictions.filter_map(|(position, step)| Some((position, step.operation.key()?.clone()))).unzip();
    let edits = writes.iter().filter(|(_, change)| disturbs_pods(change)).map(|(position, _)| *position);
    let Some(first) = edits.chain(positions).min() else { return Vec::new() };

    let snapshot = session.snapshot(&[nodes::READS, admission::READS].concat()).await;
    let (changes, live) = (writes.iter().map(|(_, change)| change.clone()).collect(), session.can(Capability::Live));
    let assess = move |snapshot: Snapshot| {
        let Transition { before, after, .. } = Transition::new(&snapshot, changes, live);
        nodes::consequences(&before, &after, &evicted, Admitter::new(&after, live))
    };
    blocking::run(move || assess(snapshot)).await.into_iter().map(|note| (first, note)).collect()
}

fn disturbs_pods(change: &ObjectChange) -> bool {
    match (&change.before, &change.after) {
        _ if change.kind != NODE => false,
        (Some(before), Some(after)) => nodes::disturbs_pods(before, after),
        (before, _) => before.is_some(),
    }
}
