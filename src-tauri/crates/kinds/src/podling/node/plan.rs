//! What Review says about registering and deregistering a node, and about pruning.

use qd_model::podling::request::Prune;
use qd_model::podling::{DEREGISTER, NODE, Node, POD, PRUNE, Pod, SERVICE, TASK, Task};
use qd_model::{Cell, Entry, KindId, NoteLevel, Seen, Snapshot, from_value};
use qd_spec::plan::{Plan, Write};

use crate::podling::plan::refuse_fixed_fields;

pub(super) const REGISTER_WARNING: &str = "Workers register themselves. This starts none: work sent to a node with no worker stays \
     scheduled for ever, and with no heartbeat the node goes offline after 90 seconds.";

pub(super) fn plan(write: &Write<Node>, plan: &mut Plan) {
    let (level, text) = match (write.action, write.before, write.after) {
        (Some((PRUNE, arguments)), ..) => return prune(write.snapshot, from_value(arguments), plan),
        (Some((DEREGISTER, _)), ..) => (
            NoteLevel::Warning,
            "The node's next heartbeat undoes this, so it is no cordon. Its pods and tasks stay where they are.",
        ),
        (_, Some(_), Some(_)) => return refuse_fixed_fields(write, |_| false, plan),
        (_, None, Some(_)) => (NoteLevel::Warning, REGISTER_WARNING),
        (_, Some(_), None) => (NoteLevel::Refusal, "Podling cannot delete one node. Deregister it, and then Prune."),
        (_, None, None) => return,
    };
    plan.note(level, text);
}

fn prune(snapshot: &Snapshot, Prune { all }: Prune, plan: &mut Plan) {
    let is_prunable = |entry: &Entry| match &*entry.kind {
        POD => entry.summary::<Pod>().is_some_and(|pod| matches!(&*pod.status, "succeeded" | "failed")),
        TASK => entry.summary::<Task>().is_some_and(|task| matches!(&*task.status, "completed" | "failed")),
        _ => entry.summary::<Node>().is_some_and(|node| node.status == "offline"),
    };
    let kinds = [NODE, POD, TASK, SERVICE].into_iter();
    let entries = Seen::across(kinds.map(|kind| snapshot.seen(kind).map(move |entry| (kind, entry))));
    let rows = entries.filter(|(_, entry)| all || is_prunable(entry)).map(|(kind, entry)| {
        let status = entry.row.status().map_or(Cell::Empty, |word| Cell::status(entry.row.health, word));
        [
            Cell::text(KindId::from(kind).name()),
            Cell::link(&*entry.meta.name, kind, entry.key.clone()),
            Cell::text(&*entry.key),
            status,
        ]
    });
    let is_whole = rows.gap().is_none();
    let rows: Vec<_> = plan.seen("What else it removes", rows.collect());
    if all {
        let text = "This removes everything, live nodes included. A worker registers only at its start, so each must be \
            restarted. Pods are asked to stop, but tasks keep running.";
        plan.note(NoteLevel::Danger, text).rows(rows);
        plan.confirm_by_typing("everything");
    } else if rows.is_empty() && is_whole {
        plan.note(
            NoteLevel::Info,
            "No pod or task has finished and no node is offline, so there is nothing to remove just now.",
        );
    } else {
        let text = "This removes finished pods and tasks, and offline nodes. One that went silent in the last 30 seconds may stay.";
        plan.note(NoteLevel::Danger, text).rows(rows);
    }
}
