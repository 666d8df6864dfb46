//! The steps of history and the changes that a recorder saw, as lines of a timeline.

use std::collections::HashMap;

use qd_model::kubernetes::SECRET;
use qd_model::kubernetes::managers::MANAGER;
use qd_model::{Health, Key, KindId, Link, catalog};
use qd_spec::plan::StepState;

use super::item::{Items, TimelineDifference, TimelineItem, TimelineSource, sentences};
use super::scope::Scope;
use crate::history::{PastStep, StepVerb};
use crate::recorder::{Change, ChangeVerb, Recording};

/// For how many seconds after one of our own changes began a write counts as that change, seen again.
const ECHO: i64 = 10;

pub(super) fn add_history(steps: &[PastStep], scope: &Scope, items: &mut Items) {
    for PastStep { change, position, title, time, entry } in steps {
        let (kind, namespace, name) = (&entry.kind, entry.namespace(), &*entry.label.name);
        if entry.state == StepState::Pending || !scope.includes(kind, namespace, name) {
            continue;
        }
        items.add(*time, *position, || {
            let (health, outcome) = match entry.state {
                StepState::Applied | StepState::Accepted => (Health::Neutral, ""),
                StepState::Failed => (Health::Failing, "It failed."),
                _ => (Health::Warning, "Whether it was applied is not known."),
            };
            let step = if entry.label.title == *title { String::new() } else { format!("{}.", entry.label.title) };
            let id = format!("step {change} {position}");
            let item = TimelineItem::new(TimelineSource::History, id, title.clone(), kind, namespace, name);
            TimelineItem {
                health,
                detail: sentences([&*step, outcome, entry.message.as_deref().unwrap_or_default()]),
                by: vec![
                    entry.user.as_ref().map_or_else(|| MANAGER.to_owned(), |user| format!("{MANAGER}, as {user}")),
                ],
                difference: Some(TimelineDifference::Step { change: change.clone(), position: *position }),
                link: entry.key.clone().map_or_else(|| item.link.clone(), |key| Link { kind: kind.clone(), key }),
                ..item
            }
        });
    }
}

/// The applied steps that no recorded change has been matched with yet, by the key of their object.
struct Echoes<'a>(HashMap<(&'a KindId, &'a Key), Vec<&'a PastStep>>);

impl<'a> Echoes<'a> {
    fn new(steps: &'a [PastStep]) -> Self {
        let mut by_object: HashMap<_, Vec<_>> = HashMap::new();
        for step in steps.iter().rev().filter(|step| step.entry.state == StepState::Applied) {
            if let Some(key) = &step.entry.key {
                by_object.entry((&step.entry.kind, key)).or_default().push(step);
            }
        }
        Self(by_object)
    }

    /// Whether a step that `fits` explains a write at this time. Each step explains one.
    fn explain(&mut self, kind: &'a KindId, key: &'a Key, time: i64, fits: impl Fn(&PastStep) -> bool) -> bool {
        let Some(steps) = self.0.get_mut(&(kind, key)) else { return false };
        let found = steps.iter().position(|step| (step.time..=step.time + ECHO).contains(&time) && fits(step));
        found.map(|position| steps.remove(position)).is_some()
    }
}

/// Leaves out what `shown_steps` tell already.
pub(super) fn add_recorded<'a>(
    recording: &'a Recording,
    shown_steps: &'a [PastStep],
    scope: &Scope,
    items: &mut Items,
) {
    let mut echoes = Echoes::new(shown_steps);
    let is_wanted = |kind: &KindId, namespace: &str, name: &str| {
        // Helm's own records have lines of their own.
        let is_helms = *kind == SECRET && name.starts_with("sh.helm.release.v1.") && scope.object().is_none();
        !is_helms && scope.includes(kind, namespace, name)
    };
    for change in recording.changes().filter(|it| is_wanted(&it.kind, &it.namespace, &it.name)) {
        let fits = |PastStep { entry, .. }: &PastStep| match change.verb {
            ChangeVerb::Deleting | ChangeVerb::Deleted => entry.removes,
            verb => {
                let is_ours = !entry.live || matches!(&change.managers[..], [only] if is_our_manager(only));
                is_ours && !entry.removes && (verb == ChangeVerb::Created) == (entry.label.verb == StepVerb::Create)
            }
        };
        if !echoes.explain(&change.kind, &change.key, change.noticed, fits) {
            items.add(change.time, change.id, || seen(change));
        }
    }
    for (kind, key, version, writes) in recording.earlier_writes() {
        if !is_wanted(kind, &version.namespace, &version.name) {
            continue;
        }
        for (position, write) in writes.iter().enumerate() {
            if &*write.manager == MANAGER && echoes.explain(kind, key, write.time, |step| !step.entry.removes) {
                continue;
            }
            items.add(write.time, 0, || {
                let (id, title) = (format!("write {kind} {key} {position}"), "Written".to_owned());
                TimelineItem {
                    detail: "This manager's last write before recording began. What it changed is not known.".into(),
                    by: vec![write.manager.to_string()],
                    link: Link { kind: kind.clone(), key: key.clone() },
                    ..TimelineItem::new(TimelineSource::Change, id, title, kind, &version.namespace, &version.name)
                }
            });
        }
    }
}

/// A write to a subresource is recorded with its name, as in `quarterdeck (scale)`.
fn is_our_manager(manager: &str) -> bool {
    manager.split(" (").next() == Some(MANAGER)
}

fn seen(change: &Change) -> TimelineItem {
    let (title, what) = match (change.verb, change.fields.as_deref()) {
        (ChangeVerb::Created, _) => ("Created", ""),
        (ChangeVerb::Deleting, _) => ("Deletion requested", ""),
        (ChangeVerb::Deleted, _) => ("Deleted", ""),
        (ChangeVerb::Updated, None) => ("Changed", "There was no room to keep what it was before."),
        (ChangeVerb::Updated, Some("")) => ("Changed", "A hidden value changed. Secret values are not kept."),
        (ChangeVerb::Updated, Some(fields)) => ("Changed", fields),
    };
    let is_partly_read = catalog::is_secret(&change.kind) && change.fields.as_ref().is_some_and(|it| !it.is_empty());
    let unread = if is_partly_read { "(Its values may have changed too.)" } else { "" };
    let late = if change.is_late { "(Noticed only when the list was read again.)" } else { "" };
    let dropped = if change.follows_dropped { "(Its earlier changes were too many to keep.)" } else { "" };
    let id = format!("seen {}", change.id);
    TimelineItem {
        detail: sentences([what, unread, late, dropped]),
        by: change.managers.clone(),
        difference: change.versions.is_some().then_some(TimelineDifference::Seen { id: change.id }),
        link: Link { kind: change.kind.clone(), key: change.key.clone() },
        ..TimelineItem::new(TimelineSource::Change, id, title.to_owned(), &change.kind, &change.namespace, &change.name)
    }
}
