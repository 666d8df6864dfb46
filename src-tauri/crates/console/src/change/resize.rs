//! Whether a pod's node has room for its resize. The server accepts one that the kubelet then holds up.

use std::slice;

use qd_connect::Query;
use qd_kinds::kubernetes::{NodeLoad, node_loads};
use qd_model::kubernetes::{NODE, POD, Pod, PodStatus, Resources, is_resize};
use qd_model::{Model, Note, NoteLevel, from_value};
use qd_policy::ObjectChange;

use crate::connection::Session;

/// The notes for each step, by its position.
pub(super) async fn assess(session: &Session, writes: &[(usize, ObjectChange)]) -> Vec<(usize, Note)> {
    let mut notes = Vec::new();
    for (position, change) in writes.iter().filter(|(_, change)| change.kind == POD && session.site().is_cluster()) {
        let Some((before, after)) = change.before.as_ref().zip(change.after.as_ref()) else { continue };
        let [old, new] = [before, after].map(|side| from_value::<Pod>(&side.value));
        let name = old.spec.node_name.clone();
        if name.is_empty() || !is_resize(&before.value, &after.value) {
            continue;
        }
        let snapshot = session.snapshot(&[Query::from(NODE).named(&name), Query::pods_on(&name)]).await;
        let loads = snapshot.seen_as_asked(NODE).find(|node| *node.meta.name == *name).and_then(|node| match node {
            Some(node) => node_loads(slice::from_ref(node), &snapshot),
            None => Ok(Vec::new()),
        });
        let wanted = Pod { status: PodStatus::default(), ..new }.summary();
        let note = match loads.as_deref() {
            Ok([load]) => judge(&name, load, &old.summary().requests, &wanted.requests),
            Ok(_) => Note::new(NoteLevel::Warning, format!("Its node {name} no longer exists.")),
            Err(gap) => Note::unchecked("Whether its node has room", gap),
        };
        notes.push((*position, note));
    }
    notes
}

/// `load` counts the pod with what it `holds` now.
fn judge(node: &str, load: &NodeLoad, holds: &Resources, wants: &Resources) -> Note {
    let resources = [("cpu", "CPU", load.cpu), ("memory", "memory", load.memory)];
    for (resource, word, (_, allocatable)) in resources {
        if wants.get(resource) > allocatable {
            let [wanted, all] = [wants.get(resource), allocatable].map(|amount| Resources::show(resource, amount));
            let text = format!("{node} would refuse the resize: it asks for {wanted} {word}, and the node has {all}.");
            return Note::new(NoteLevel::Danger, text);
        }
    }
    for (resource, word, (requested, allocatable)) in resources {
        let (more, free) = (wants.get(resource) - holds.get(resource), (allocatable - requested).max(0));
        if more > free {
            let [more, free] = [more, free].map(|amount| Resources::show(resource, amount));
            let text =
                format!("The resize would wait for room: it needs {more} more {word}, and {node} has {free} free.");
            return Note::new(NoteLevel::Warning, text);
        }
    }
    Note::new(NoteLevel::Info, format!("{node} has room for it."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_resize_fits_waits_or_is_refused() {
        let cpu = |millis| {
            let mut amount = Resources::default();
            amount.set("cpu", millis);
            amount
        };
        let load = NodeLoad { pods: 2, cpu: (3000, 4000), memory: (0, 1) };
        let levels = [500, 2000, 2001, 4001].map(|wanted| judge("n1", &load, &cpu(1000), &cpu(wanted)).level);
        assert_eq!(levels, [NoteLevel::Info, NoteLevel::Info, NoteLevel::Warning, NoteLevel::Danger]);
    }
}
