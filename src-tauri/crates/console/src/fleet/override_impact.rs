//! Every workload and cluster that would receive something else after a change to override policies or clusters.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use qd_model::kubeadmiral::{CLUSTER_OVERRIDE_POLICY, Delivery, OVERRIDE_POLICY, OverrideFault, Workload};
use qd_model::wording::{abridged, counted, listed};
use qd_model::{Cell, Health, Incomplete, Key, Note, NoteLevel, Object};
use qd_scheduler::fleet::{Fleet, FleetNote, FleetSubject, newly_left_behind};
use serde::Serialize;
use specta::Type;

use super::blame::{BlamedLine, LineFate, blame};
use super::received::defect_note;
use super::validity::Baseline;

/// Workloads past this many are listed with their clusters, but without their differences.
const MOST_DIFFERENCES: usize = 30;

/// How what some clusters receive would change.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct ChangedCopy {
    pub clusters: String,
    pub lines: Vec<BlamedLine>,
}

/// What a change does to one workload.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct OverrideChange {
    pub subject: FleetSubject,
    pub health: Health,
    /// `Changes`, `Held up`, `Invalid` or `Resumes`.
    pub outcome: String,
    pub copies: Vec<ChangedCopy>,
    pub problems: Vec<FleetNote>,
}

/// What a change does to the workloads that name an override policy.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct OverrideImpact {
    pub headline: String,
    pub health: Health,
    pub changes: Vec<OverrideChange>,
    /// What Review's verdict takes from it.
    #[serde(skip)]
    pub notes: Vec<Note>,
}

pub(super) fn is_override_policy(kind: &str) -> bool {
    [OVERRIDE_POLICY, CLUSTER_OVERRIDE_POLICY].contains(&kind)
}

/// Whether the workload names this override policy.
pub(super) fn names(workload: &Workload, policy: &Object) -> bool {
    workload.override_policies(true).any(|(kind, name)| {
        let namespace = if kind == OVERRIDE_POLICY { workload.namespace.as_str() } else { "" };
        policy.kind == kind && policy.key == Key::named(namespace, name)
    })
}

impl OverrideImpact {
    /// `None` for a change that touches no override policy and makes no difference to any.
    pub(super) fn new(before: &Fleet, after: &Fleet, saved: &[Object], deleted: &[Object]) -> Option<Self> {
        let policies: Vec<_> = saved.iter().chain(deleted).filter(|object| is_override_policy(&object.kind)).collect();
        let (earlier, (all, gap)) = (before.overridden().0, after.overridden());
        let earlier: HashMap<_, _> = earlier.into_iter().map(|it| ((&it.kind, &it.namespace, &it.name), it)).collect();
        let (mut changes, mut users, mut clusters) = (Vec::new(), 0, BTreeSet::new());
        let (mut unknown, mut left_behind) = (None, Vec::new());
        for workload in all {
            let is_user = policies.iter().any(|policy| names(workload, policy));
            users += usize::from(is_user);
            // A workload that only now names a policy has a preview of its own.
            let Some(old) = earlier.get(&(&workload.kind, &workload.namespace, &workload.name)) else { continue };
            let (was, will) = (before.delivery_as_placed(old), after.delivery_as_placed(workload));
            if let Some(failure) = will.failures.iter().find(|failure| failure.fault == OverrideFault::Unknown) {
                unknown = unknown.or(is_user.then(|| failure.to_string()));
            } else if is_user || was != will {
                let is_shown = changes.len() < MOST_DIFFERENCES;
                let title = format!("{} {}", workload.kind.name(), workload.name);
                let left = newly_left_behind((before, *old), (after, workload)).into_iter();
                left_behind.extend(left.map(|it| Note::new(NoteLevel::Warning, format!("{title}: {}", it.message))));
                changes.extend(OverrideChange::of(after.named(workload), (&was, &will), is_shown, &mut clusters));
            }
        }
        if policies.is_empty() && changes.is_empty() {
            return None;
        }
        changes.sort_by_key(|change| change.health);
        let mut notes = notes_on(&changes, clusters.len(), deleted);
        notes.append(&mut left_behind);
        notes.extend(gap.iter().map(|gap| Note::unchecked("Whether other workloads would change", gap)));
        notes.extend(unknown.iter().map(|text| Note::new(NoteLevel::Unchecked, text)));
        let unchanged = if gap.is_some() || unknown.is_some() { Health::Neutral } else { Health::Healthy };
        let health = changes.iter().map(|change| change.health).min().unwrap_or(unchanged);
        let headline = unknown.filter(|_| changes.is_empty());
        let headline = headline.unwrap_or_else(|| summary(&changes, clusters.len(), users, gap.as_ref()));
        Some(Self { headline, health, changes, notes })
    }
}

fn summary(changes: &[OverrideChange], clusters: usize, users: usize, gap: Option<&Incomplete>) -> String {
    let held = changes.iter().filter(|change| change.copies.is_empty()).count();
    let changing = changes.len() - held;
    let parts = [
        (held > 0).then(|| format!("{} would be held up", counted(held, "workload"))),
        (changing > 0)
            .then(|| format!("{} would change in {}", counted(changing, "workload"), counted(clusters, "cluster"))),
    ];
    let parts = parts.into_iter().flatten().collect::<Vec<_>>().join(", and ");
    match gap {
        Some(gap) if changes.is_empty() => format!("Whether anything changes is not known: {gap}"),
        Some(_) => format!("At least {parts}"),
        None if !changes.is_empty() => parts,
        None if users == 0 => "No workload names this policy".to_owned(),
        None => format!("Nothing changes, of {} under this policy", counted(users, "workload")),
    }
}

fn notes_on(changes: &[OverrideChange], clusters: usize, deleted: &[Object]) -> Vec<Note> {
    let row = |change: &OverrideChange, text: String| {
        let FleetSubject { kind, link, .. } = &change.subject;
        [Cell::link(format!("{kind} {}", link.key), link.kind.clone(), link.key.clone()), Cell::text(text)]
    };
    let mut notes = Vec::new();
    let failing: Vec<_> = changes.iter().filter(|change| !change.problems.is_empty()).collect();
    if !failing.is_empty() {
        let gone = deleted.iter().filter(|object| is_override_policy(&object.kind));
        let is_deletion = gone.count() > 0 && failing.iter().all(|change| change.problems[0].id == MISSING);
        let count = counted(failing.len(), "workload");
        let text = match is_deletion {
            true => format!("The override policy is in use. Deleting it holds up {count}."),
            false => format!("Overrides would fail for {count}."),
        };
        let rows = failing.iter().map(|change| row(change, change.problems[0].message.clone()));
        notes.push(Note::new(NoteLevel::Danger, text).with_rows(rows));
    }
    let changing: Vec<_> = changes.iter().filter(|change| !change.copies.is_empty()).collect();
    if !changing.is_empty() {
        let text = format!(
            "{} would change at once in {}.",
            counted(changing.len(), "workload"),
            counted(clusters, "cluster")
        );
        let places =
            |change: &OverrideChange| change.copies.iter().map(|it| &*it.clusters).collect::<Vec<_>>().join("; ");
        notes.push(Note::new(NoteLevel::Warning, text).with_rows(changing.iter().map(|it| row(it, places(it)))));
    }
    notes
}

const MISSING: &str = "override-missing";

impl OverrideChange {
    /// `None` where every cluster receives what it did. Adds those that do not to `changed`.
    fn of(
        subject: FleetSubject,
        (was, will): (&Delivery, &Delivery),
        is_shown: bool,
        changed: &mut BTreeSet<String>,
    ) -> Option<Self> {
        let kind = &subject.link.kind;
        let failing = |id: &str, message: String| FleetNote { id: id.to_owned(), health: Health::Failing, message };
        let id = |fault| if fault == OverrideFault::Missing { MISSING } else { "override-failed" };
        let mut problems: Vec<_> = will.failures.iter().map(|it| failing(id(it.fault), it.to_string())).collect();
        let (mut copies, mut baseline) = (Vec::new(), None);
        for (clusters, copy) in will.groups() {
            // Of a cluster that was held up, what it has is not known, so its copy is set against the template.
            let mut by_old: Vec<(Option<&Arc<_>>, Vec<&str>)> = Vec::new();
            for cluster in clusters {
                let old = was.copies.get(cluster);
                match by_old.iter_mut().find(|(own, _)| own.map(Arc::as_ptr) == old.map(Arc::as_ptr)) {
                    Some((_, names)) => names.push(cluster),
                    None => by_old.push((old, vec![cluster])),
                }
            }
            by_old.retain(|(old, _)| old.is_none_or(|old| old.object != copy.object));
            for (old, names) in by_old {
                changed.extend(names.iter().map(|name| name.to_string()));
                let defects = baseline.get_or_insert_with(|| Baseline::new(kind, &will.template)).defects(copy);
                let invalid = defects.iter().filter_map(|defect| defect_note(defect, &abridged(&names, 4)));
                problems.extend(invalid.map(|note| failing("override-invalid", note.text)));
                let old = old.map_or(&will.template, |old| &old.object);
                let mut lines = if is_shown { blame(kind, old, [(None, copy.object.clone())]) } else { Vec::new() };
                lines.dedup_by(|one, other| one.fate == LineFate::Far && other.fate == LineFate::Far);
                copies.push(ChangedCopy { clusters: listed(names), lines });
            }
        }
        let (health, outcome) = match () {
            _ if !will.failures.is_empty() => (Health::Failing, "Held up"),
            _ if !problems.is_empty() => (Health::Failing, "Invalid"),
            _ if copies.is_empty() => return None,
            _ if was.held_up().is_some() => (Health::Working, "Resumes"),
            _ => (Health::Working, "Changes"),
        };
        Some(Self { subject, health, outcome: outcome.to_owned(), copies, problems })
    }
}
