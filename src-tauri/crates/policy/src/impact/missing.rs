//! References that lead nowhere, in an object that is new or that is about to make new pods.

use qd_model::kubernetes::{PRIORITY_CLASS, RUNTIME_CLASS, STORAGE_CLASS, VOLUME};
use qd_model::{Dependency, Entry, Incomplete, Note, NoteLevel, Purpose};

use super::edits::{Edit, Edits};
use super::effects::{Effect, has_part};
use super::graph::{Graph, is_built_in};
use super::users::read;
use super::wording::{distinct, part, unchecked};
use crate::{Consequence, Read};

/// Whether a reference leads to what it needs.
pub(super) enum Resolution {
    Found,
    /// With a sentence that says what is not there.
    Broken(String),
    /// The Secret is there, but its keys cannot be seen.
    KeysUnknown,
}

/// Whether an object fails without the object that this names.
pub(super) fn is_needed(dependency: &Dependency) -> bool {
    !dependency.optional && dependency.name().is_some_and(|name| !is_built_in(&dependency.kind, name))
}

/// Follows a reference that [`is_needed`]. What a folder lacks may well be in the cluster, and then counts as found.
pub(super) fn resolve(graph: &Graph, referrer: &Entry, dependency: &Dependency) -> Result<Resolution, Incomplete> {
    let (kind, name) = (&dependency.kind, dependency.name().unwrap_or_default());
    let namespace = dependency.namespace_from(&referrer.meta.namespace);
    let Some(target) = graph.find((kind, namespace, name))? else {
        // Volumes that are made by hand need no class of their class's name.
        let is_manual = *kind == STORAGE_CLASS && !graph.snapshot.list(VOLUME)?.referring_to(kind, "", name).is_empty();
        let is_missing = !is_manual && graph.would_hold(referrer, kind, namespace);
        return Ok(if is_missing { Resolution::Broken(absence(referrer, dependency)) } else { Resolution::Found });
    };
    let Some(wanted) = &dependency.part else { return Ok(Resolution::Found) };
    Ok(match has_part(target, wanted) {
        Some(true) => Resolution::Found,
        Some(false) => Resolution::Broken(format!("The {} `{name}` has no {}.", kind.name(), part(wanted))),
        None => Resolution::KeysUnknown,
    })
}

/// Says that the object is not there.
pub(super) fn absence(referrer: &Entry, dependency: &Dependency) -> String {
    let (kind, name) = (dependency.kind.name(), dependency.name().unwrap_or_default());
    match dependency.namespace_from(&referrer.meta.namespace) {
        "" => format!("There is no {kind} `{name}`."),
        namespace => format!("There is no {kind} `{name}` in namespace `{namespace}`."),
    }
}

/// The references that the edit puts to the test: the new ones, and all that new pods need.
fn tested<'e>(edit: &'e Edit) -> impl Iterator<Item = &'e Dependency> {
    let makes_pods = matches!(edit.workloads(), [Some(old), Some(new)]
        if new.replicas > old.replicas || new.replicas > 0 && new.template_hash != old.template_hash);
    let is_tested = move |it: &&Dependency| {
        let is_new = edit.before.as_ref().is_none_or(|before| !before.dependencies.contains(it));
        // The checks of admission and of access tell of the objects that the API server itself looks up.
        let is_told_elsewhere = it.purpose == Purpose::Role || it.kind == PRIORITY_CLASS || it.kind == RUNTIME_CLASS;
        is_needed(it) && !is_told_elsewhere && (is_new || makes_pods && it.purpose != Purpose::PodNames)
    };
    edit.after.iter().flat_map(|after| after.dependencies.iter()).filter(is_tested)
}

pub(super) fn reads(edit: &Edit) -> Vec<Read> {
    let lists = |it: &Dependency| {
        let volumes = (it.kind == STORAGE_CLASS).then(|| Read::all(VOLUME));
        volumes.into_iter().chain([read(&it.kind, it.namespace_from(edit.namespace()))])
    };
    tested(edit).flat_map(lists).collect()
}

pub(super) fn consequences(edits: &Edits, after: &Graph) -> Vec<Consequence> {
    let mut found = Vec::new();
    for (edit, entry) in edits.all.iter().filter_map(|edit| Some((edit, edit.after.as_ref()?))) {
        let (mut notes, mut gaps, mut open) = (Vec::new(), Vec::new(), Vec::new());
        // What the same change takes away is told where it is taken.
        let is_told = |it: &Dependency| {
            let target = edits.named((&it.kind, it.namespace_from(edit.namespace()), it.name().unwrap_or_default()));
            let had = |old: &Entry| it.part.as_ref().is_none_or(|part| has_part(old, part) == Some(true));
            target.is_some_and(|target| target.is_delete() || target.before.as_ref().is_some_and(had))
        };
        // Admission looks for the account only on a cluster.
        let is_refused = |it: &Dependency| after.live && it.purpose == Purpose::Account;
        for dependency in tested(edit).filter(|it| !is_told(it) && !is_refused(it)) {
            let name = dependency.name().unwrap_or_default();
            match resolve(after, entry, dependency) {
                Ok(Resolution::Found) => {}
                Ok(Resolution::Broken(what)) => {
                    notes.push(Note::new(NoteLevel::Warning, format!("{what} {}", Effect::of(dependency).missing)));
                }
                Ok(Resolution::KeysUnknown) => {
                    let text = format!(
                        "Whether the Secret `{name}` has the keys that are read from it is not known: the cluster lists it without their names."
                    );
                    notes.push(Note::new(NoteLevel::Unchecked, text));
                }
                Err(gap) => {
                    open.push(format!("{} `{name}`", dependency.kind.name()));
                    gaps.extend((!gaps.contains(&gap)).then_some(gap));
                }
            }
        }
        notes.extend(unchecked(&format!("Whether it will find {}", distinct(open)), &gaps));
        for (position, note) in notes.iter().enumerate() {
            found.extend((!notes[..position].contains(note)).then(|| edit.says(note.clone())));
        }
    }
    found
}
