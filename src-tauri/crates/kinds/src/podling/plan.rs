//! What Review says about a write to Podling, whose routes often do less, or more, than their names suggest.

use qd_manifest::Json;
use qd_model::podling::request::updatable;
use qd_model::podling::{DEREGISTER, NODE, Node, POD, PRUNE, Pod, SERVICE, TASK, Task};
use qd_model::{Cell, Entry, KindId, Snapshot};
use qd_spec::plan::{NoteLevel, Plan, Write};
use serde_json::Value;

pub(super) const STATUS_TRAP: &str =
    "This is how workers report. It starts and stops nothing, and the worker may overwrite it.";
pub(super) const REGISTER_TRAP: &str = "Workers register themselves. This starts none: work sent to a node with no worker stays \
    scheduled for ever, and with no heartbeat the node goes offline after 90 seconds.";

pub(super) fn explain(write: &Write, plan: &mut Plan) {
    if write.before.is_none() && write.after.is_some() && [POD, TASK].contains(&&**write.kind) {
        plan.note(
            NoteLevel::Warning,
            "A worker marks anything that runs for over 30 minutes as failed, and removes a pod's containers.",
        );
    }
    let (level, text) = match (write.action, write.before, write.after, &**write.kind) {
        (Some((PRUNE, arguments)), ..) => return prune(write.snapshot, arguments.flag("all"), plan),
        (Some((DEREGISTER, _)), ..) => (
            NoteLevel::Warning,
            "The node's next heartbeat undoes this, so it is no cordon. Its pods and tasks stay where they are.",
        ),
        (_, Some(before), Some(after), kind) => return update(kind, before, after, plan),
        (_, None, Some(_), NODE) => (NoteLevel::Warning, REGISTER_TRAP),
        (_, None, Some(_), TASK) => {
            (NoteLevel::Info, "A task cannot be stopped or deleted. Once it has finished, Prune removes it.")
        }
        (_, Some(_), None, POD) => {
            (NoteLevel::Info, "If the pod's worker is down, this takes up to 30 seconds and its containers stay.")
        }
        (_, Some(_), None, TASK) => {
            (NoteLevel::Refusal, "Podling cannot delete one task. Once it has finished, Prune removes it.")
        }
        (_, Some(_), None, NODE) => {
            (NoteLevel::Refusal, "Podling cannot delete one node. Deregister it, and then Prune.")
        }
        _ => return,
    };
    plan.note(level, text);
}

fn update(kind: &str, before: &Value, after: &Value, plan: &mut Plan) {
    let changed = |field: &&str| before[field] != after[field];
    let mut fixed: Vec<_> =
        before.entries("").chain(after.entries("")).map(|(field, _)| field).filter(changed).collect();
    fixed.retain(|field| !updatable(kind).contains(field));
    fixed.sort_unstable();
    fixed.dedup();
    if !fixed.is_empty() {
        plan.note(NoteLevel::Refusal, format!("Podling cannot change {}. Clone the object instead.", fixed.join(", ")));
    }
    if kind == SERVICE {
        return;
    }
    plan.note(NoteLevel::Warning, STATUS_TRAP);
    let dropped =
        before.entries("annotations").map(|(key, _)| key).filter(|key| after["annotations"].get(key).is_none());
    let cleared = ["healthStatus", "error"]
        .into_iter()
        .filter(|field| before.stated(field).is_some() && after.stated(field).is_none());
    let kept: Vec<_> = dropped.chain(cleared).collect();
    if !kept.is_empty() {
        plan.note(NoteLevel::Warning, format!("Podling cannot remove {}, which will stay.", kept.join(", ")));
    }
    if changed(&"error") && !matches!(after.text("status"), "completed" | "failed") {
        plan.note(NoteLevel::Warning, "An error is stored only with the status completed or failed.");
    }
}

fn prune(snapshot: &Snapshot, all: bool, plan: &mut Plan) {
    let is_spent = |entry: &Entry| {
        entry.legacy_summary::<Pod>().is_some_and(|pod| matches!(&*pod.state.run.status, "succeeded" | "failed"))
            || entry
                .legacy_summary::<Task>()
                .is_some_and(|task| matches!(&*task.state.run.status, "completed" | "failed"))
            || entry.legacy_summary::<Node>().is_some_and(|node| node.status == "offline")
    };
    let kinds = [NODE, POD, TASK, SERVICE].into_iter();
    let doomed = kinds.flat_map(|kind| snapshot.entries(kind).iter().map(move |entry| (kind, entry)));
    let rows = doomed.filter(|(_, entry)| all || is_spent(entry)).map(|(kind, entry)| {
        let status = entry.row.status().map_or(Cell::Empty, |word| Cell::status(entry.row.health, word));
        [
            Cell::text(KindId::from(kind).name()),
            Cell::link(&*entry.meta.name, kind, entry.key.clone()),
            Cell::text(&*entry.key),
            status,
        ]
    });
    let rows: Vec<_> = rows.collect();
    if all {
        let text = "This removes everything, live nodes included. A worker registers only at its start, so each must be \
            restarted. Pods are asked to stop, but tasks keep running.";
        plan.note(NoteLevel::Danger, text).rows(rows);
        plan.confirm_by_typing("everything");
    } else if rows.is_empty() {
        plan.note(
            NoteLevel::Info,
            "No pod or task has finished and no node is offline, so there is nothing to remove just now.",
        );
    } else {
        let text = "This removes finished pods and tasks, and offline nodes. One that went silent in the last 30 seconds may stay.";
        plan.note(NoteLevel::Danger, text).rows(rows);
    }
}
