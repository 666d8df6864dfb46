//! Which workloads a namespace's new Pod Security level keeps from starting pods.

use qd_model::kubernetes::{NAMESPACE, POD_KINDS};
use qd_model::{Labels, Note, NoteLevel, Object, catalog};

use super::unchanged;
use crate::admission::pod_security::{Level, Standard};
use crate::admission::wording::about_workloads;
use crate::{Check, Consequence, ObjectChange, Read, Transition};

/// Asked of a namespace whose enforced level or version changes.
pub(crate) const SECURITY_CHECK: Check = Check { reads, consequences };

fn labels(namespace: Option<&Object>) -> Labels {
    namespace.map(|it| catalog::meta(NAMESPACE, &it.value).labels).unwrap_or_default()
}

/// The standard before and after, if the change is one to it.
fn standards(change: &ObjectChange) -> Option<[Standard; 2]> {
    let after = change.after.as_ref().filter(|_| change.kind == NAMESPACE)?;
    let sides = [labels(change.before.as_ref()), labels(Some(after))];
    let standards = sides.map(|labels| Standard::enforced(&labels).unwrap_or(Standard::latest(Level::Privileged)));
    (standards[0] != standards[1]).then_some(standards)
}

fn reads(change: &ObjectChange) -> Vec<Read> {
    let kinds = POD_KINDS.iter().map(|kind| Read::within(kind, &change.name));
    standards(change).map(|_| kinds.collect()).unwrap_or_default()
}

fn consequences(transition: &Transition) -> Vec<Consequence> {
    let changes = transition.changes.iter().enumerate();
    changes
        .flat_map(|(change, it)| notes(transition, it).into_iter().map(move |note| Consequence { change, note }))
        .collect()
}

fn notes(transition: &Transition, change: &ObjectChange) -> Vec<Note> {
    // A namespace that a cluster does not have yet holds no workloads.
    let Some([old, new]) = standards(change).filter(|_| change.before.is_some() || !transition.live) else {
        return Vec::new();
    };
    let (workloads, mut unknown) = unchanged::workloads(transition, &change.name);
    let (mut stopped, mut freed) = (Vec::new(), Vec::new());
    for workload in workloads {
        match [old, new].map(|standard| standard.violated_controls(&workload.template.pod)) {
            [None, Some(controls)] => stopped.push((workload.entry, controls)),
            [Some(controls), None] => freed.push((workload.entry, controls)),
            _ => {}
        }
    }
    // A cluster's own dry run of the namespace warns of every pod that violates the level.
    unknown.extend(unchanged::other_controllers(transition, &change.name).filter(|_| !transition.live));
    unknown.retain(|_| new.level >= old.level);
    let stopped = about_workloads(NoteLevel::Warning, stopped, |workloads| {
        format!(
            "{workloads} could no longer start pods under {new}. Pods that run now keep running, but cannot be replaced."
        )
    });
    let freed =
        about_workloads(NoteLevel::Info, freed, |workloads| format!("{workloads} could start pods again under {new}."));
    stopped.into_iter().chain(unknown).chain(freed).collect()
}
