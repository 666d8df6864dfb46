//! The pods that a change to a namespace's rules may catch unawares.

use std::collections::BTreeSet;

use qd_model::kubernetes::{Pod, WORKLOADS};
use qd_model::wording::listed;
use qd_model::{Note, NoteLevel};

use crate::Transition;
use crate::admission::workloads::Workload;

/// The workloads of a namespace whose template the change leaves alone, and a note for each kind that is not known.
pub fn workloads<'a>(transition: &'a Transition, namespace: &str) -> (Vec<Workload<'a>>, Vec<Note>) {
    let (mut found, mut notes) = (Vec::new(), Vec::new());
    for kind in WORKLOADS {
        match Workload::all(&transition.after, &[kind], namespace) {
            Ok(workloads) => found.extend(workloads),
            Err(cause) => notes.push(Note::unchecked("Whether every workload can still start pods", &cause)),
        }
    }
    found.retain(|Workload { entry, summary, .. }| {
        let before = || transition.before.look_up(&entry.kind, namespace, &entry.meta.name).ok().flatten()?.workload();
        let is_written =
            transition.changes.iter().any(|it| it.kind == entry.kind && entry.is_named(&it.namespace, &it.name));
        !is_written || before().is_some_and(|before| before.template_hash == summary.template_hash)
    });
    (found, notes)
}

/// Says so if an operator makes pods in the namespace itself, since its templates cannot be read.
pub(crate) fn other_controllers(transition: &Transition, namespace: &str) -> Option<Note> {
    let pods = transition.after.summaries_in::<Pod>(namespace).ok()?.filter(|(_, pod)| !pod.finished);
    let owners = pods.filter_map(|(entry, _)| entry.meta.owner.as_ref()).map(|owner| &owner.kind);
    let kinds: BTreeSet<_> = owners.filter(|kind| !WORKLOADS.contains(&&***kind)).map(|kind| kind.name()).collect();
    let text = format!("Whether the pods that {} objects make can still start is not known.", listed(&kinds));
    (!kinds.is_empty()).then(|| Note::new(NoteLevel::Unchecked, text))
}
