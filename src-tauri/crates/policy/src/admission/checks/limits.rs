//! What a changed limit range or quota does to the workloads of its namespace.

use std::collections::{BTreeMap, BTreeSet};

use qd_model::kubernetes::{
    Admission, AdmissionPlugin, CLAIM, CRON_JOB, JOB, LIMIT_RANGE, LimitRange, POD_KINDS, PRIORITY_CLASS, PodSummary,
    QuotaSummary, RESOURCE_QUOTA, RUNTIME_CLASS, Refusal, ResourceList, ResourceQuota, STORAGE_CLASS,
};
use qd_model::wording::listed;
use qd_model::{Entry, Model, Note, NoteLevel, Object, Snapshot, from_value};

use super::unchanged;
use crate::admission::admitter::Admitter;
use crate::admission::limit_range::NamedRange;
use crate::admission::object_usage;
use crate::admission::wording::{about_workloads, usage};
use crate::admission::workloads::Workload;
use crate::{Check, Consequence, ObjectChange, Read, Transition};

/// Asked of a limit range or a quota whose rules change.
pub(crate) const LIMITS_CHECK: Check = Check { reads, consequences };

/// How far a workload is held back, the least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Hindrance {
    /// A rollout has no room for its surge, and may not stop an old pod first.
    Rollout,
    /// A StatefulSet's further claims would be refused.
    Claims,
    /// There is no room for a pod in place of one that has gone.
    Replacement,
    /// No pod of its template is allowed.
    Template,
}

impl Hindrance {
    fn sentence(self, workloads: &str) -> String {
        match self {
            Self::Rollout => format!(
                "{workloads} could no longer roll out: there is no room for the extra pod that a rollout starts first."
            ),
            Self::Claims => format!("{workloads} could no longer make claims for more replicas."),
            Self::Replacement => format!("{workloads} could no longer start a pod, even in place of one that stops."),
            Self::Template => format!(
                "{workloads} could no longer start pods. Pods that run now keep running, but cannot be replaced."
            ),
        }
    }
}

fn summary<M: Model>(object: Option<&Object>) -> Option<M::Summary> {
    object.map(|object| from_value::<M>(&object.value).summary())
}

/// The quota before and after.
fn quotas(change: &ObjectChange) -> [Option<QuotaSummary>; 2] {
    [&change.before, &change.after]
        .map(|side| summary::<ResourceQuota>(side.as_ref().filter(|it| it.kind == RESOURCE_QUOTA)))
}

fn changes_rules(change: &ObjectChange) -> bool {
    match &*change.kind {
        LIMIT_RANGE => summary::<LimitRange>(change.before.as_ref()) != summary::<LimitRange>(change.after.as_ref()),
        RESOURCE_QUOTA => {
            let [before, after] = quotas(change).map(|quota| quota.map(|it| (it.hard, it.scopes)));
            before != after
        }
        _ => false,
    }
}

/// The limits of a quota that are new or lower.
fn tightened(change: &ObjectChange) -> ResourceList {
    let [before, Some(after)] = quotas(change) else { return ResourceList::default() };
    let before = before.filter(|before| before.scopes == after.scopes).unwrap_or_default();
    after.hard.iter().filter(|(limit, hard)| before.hard.get(limit).is_none_or(|old| *hard < old)).collect()
}

fn reads(change: &ObjectChange) -> Vec<Read> {
    if !changes_rules(change) {
        return Vec::new();
    }
    let mut kinds = [&POD_KINDS[..], &[LIMIT_RANGE, RESOURCE_QUOTA, PRIORITY_CLASS, RUNTIME_CLASS]].concat();
    kinds.extend(tightened(change).iter().filter_map(|(limit, _)| object_usage::counted_kind(limit)));
    kinds.extend(kinds.contains(&CLAIM).then_some(STORAGE_CLASS));
    kinds.into_iter().map(|kind| Read::within(kind, &change.namespace)).collect()
}

fn consequences(transition: &Transition) -> Vec<Consequence> {
    let mut by_namespace = BTreeMap::<&str, Vec<_>>::new();
    for (position, change) in transition.changes.iter().enumerate().filter(|(_, change)| changes_rules(change)) {
        by_namespace.entry(&change.namespace).or_default().push((position, change));
    }
    by_namespace.into_iter().flat_map(|(namespace, causes)| in_namespace(transition, namespace, &causes)).collect()
}

/// `causes` are the changed limit ranges and quotas, with their positions.
fn in_namespace(transition: &Transition, namespace: &str, causes: &[(usize, &ObjectChange)]) -> Vec<Consequence> {
    let [mut before, mut after] = [&transition.before, &transition.after].map(|it| Side::new(it, transition.live));
    let (workloads, mut unknown) = unchanged::workloads(transition, namespace);
    let cause_of = |refusal: &Refusal| {
        let kind = if refusal.plugin == AdmissionPlugin::LimitRanger { LIMIT_RANGE } else { RESOURCE_QUOTA };
        let names_it =
            |change: &ObjectChange| change.kind == kind && refusal.rule.ends_with(&format!("`{}`", change.name));
        causes.iter().find(|(_, change)| names_it(change)).unwrap_or(&causes[0]).0
    };
    let (mut hindered, mut freed, mut resized) = (BTreeMap::<_, Vec<_>>::new(), Vec::new(), Vec::new());
    for workload in workloads {
        let (old, new) = (before.judge(workload), after.judge(workload));
        match (&old.hindrance, new.hindrance) {
            (old, Some((how, refusal))) if old.as_ref().is_none_or(|(old, _)| *old < how) => {
                let remark = format!("Refused by {}: {}", refusal.rule, refusal.detail);
                hindered
                    .entry((std::cmp::Reverse(how), cause_of(&refusal)))
                    .or_default()
                    .push((workload.entry, remark));
            }
            (Some((_, refusal)), None) => freed.push((workload.entry, format!("Was refused by {}", refusal.rule))),
            _ => {
                resized.extend(old.pod.zip(new.pod).and_then(|(old, new)| Some((workload.entry, resize(&old, &new)?))))
            }
        }
    }
    let mut found = Vec::new();
    let mut say = |change: usize, note: Option<Note>| found.extend(note.map(|note| Consequence { change, note }));
    for ((how, change), workloads) in hindered {
        say(change, about_workloads(NoteLevel::Warning, workloads, |workloads| how.0.sentence(&workloads)));
    }
    for (position, change) in causes {
        after.exceeded(change).into_iter().for_each(|note| say(*position, Some(note)));
    }
    let range = causes.iter().find(|(_, change)| change.kind == LIMIT_RANGE);
    if range.is_some() || causes.iter().any(|(_, change)| !tightened(change).is_empty()) {
        unknown.extend(after.admitter.take_notes().into_iter().filter(|note| note.level == NoteLevel::Unchecked));
        unknown.extend(range.and_then(|_| unchanged::other_controllers(transition, namespace)));
        unknown.into_iter().for_each(|note| say(causes[0].0, Some(note)));
    }
    say(
        causes[0].0,
        about_workloads(NoteLevel::Info, freed, |workloads| format!("{workloads} would no longer be held back.")),
    );
    let resized =
        about_workloads(NoteLevel::Info, resized, |it| format!("The next pods of {it} get other requests or limits."));
    say(range.unwrap_or(&causes[0]).0, resized);
    found
}

/// How the amounts of a pod change, if they do: "limits.memory from none to 512 MiB".
fn resize(old: &PodSummary, new: &PodSummary) -> Option<String> {
    let (old, new, mut changes) = (&old.shape.quota, &new.shape.quota, Vec::new());
    for (side, old, new) in [("requests", &old.requests, &new.requests), ("limits", &old.limits, &new.limits)] {
        let names: BTreeSet<_> = old.iter().chain(new.iter()).map(|(name, _)| name).collect();
        for name in names.into_iter().filter(|name| old.get(name) != new.get(name)) {
            let [old, new] = [old, new].map(|it| it.get(name).map_or("none".into(), |it| ResourceList::show(name, it)));
            changes.push(format!("{side}.{name} from {old} to {new}"));
        }
    }
    (!changes.is_empty()).then(|| listed(changes))
}

/// The namespace's rules before the change, or after it.
struct Side<'a> {
    snapshot: &'a Snapshot,
    live: bool,
    admitter: Admitter<'a>,
}

/// How a workload's next pod would fare.
struct Judgement {
    /// `None` if it is refused whatever room there is.
    pod: Option<PodSummary>,
    hindrance: Option<(Hindrance, Refusal)>,
}

impl<'a> Side<'a> {
    fn new(snapshot: &'a Snapshot, live: bool) -> Self {
        Self { snapshot, live, admitter: Admitter::new(snapshot, live).previewing(&[]).limits_only() }
    }

    fn judge(&mut self, workload: Workload) -> Judgement {
        match self.admitter.prepare(&workload.pod()).map(Model::summary) {
            Ok(pod) => Judgement { hindrance: self.hindrance(workload, &pod), pod: Some(pod) },
            Err(refusal) => {
                let is_ours = matches!(refusal.plugin, AdmissionPlugin::LimitRanger | AdmissionPlugin::ResourceQuota);
                Judgement { pod: None, hindrance: is_ours.then_some((Hindrance::Template, refusal)) }
            }
        }
    }

    fn hindrance(&mut self, workload: Workload, pod: &PodSummary) -> Option<(Hindrance, Refusal)> {
        let Entry { kind, meta, .. } = workload.entry;
        let is_running = workload.summary.replicas > 0;
        // A folder counts a workload without pods by its template.
        let is_counted = !self.live && *kind != JOB && *kind != CRON_JOB;
        let leaving = workload.one_pod(self.snapshot).or(is_counted.then_some(pod));
        if let Some(refusal) = self.admitter.check_room(pod, leaving).err().filter(|_| is_running) {
            return Some((Hindrance::Replacement, refusal));
        }
        let ranges = NamedRange::all(self.snapshot, &meta.namespace).unwrap_or_default();
        let mut claims = workload.template.claims.iter();
        if let Err(refusal) =
            claims.try_for_each(|(_, it)| ranges.iter().try_for_each(|range| range.check_claim(it.size)))
        {
            return Some((Hindrance::Claims, refusal));
        }
        let refusal =
            self.admitter.check_room(pod, None).err().filter(|_| is_running && workload.template.needs_surge)?;
        Some((Hindrance::Rollout, refusal))
    }

    /// Says which of a quota's tightened limits the namespace exceeds already.
    fn exceeded(&mut self, change: &ObjectChange) -> Vec<Note> {
        let [_, Some(quota)] = quotas(change) else { return Vec::new() };
        let by_pods = self.admitter.used_by_pods(&change.namespace, &change.name);
        let (mut over, mut notes) = (Vec::new(), Vec::new());
        for (limit, hard) in tightened(change).iter() {
            let used = match object_usage::counted_kind(limit).filter(|_| quota.scopes.is_empty()) {
                Some(kind) => {
                    object_usage::used(self.snapshot, self.live, &change.namespace, (limit, kind), &quota.used)
                }
                None => Ok(by_pods.get(limit).or(quota.used.get(limit)).unwrap_or_default()),
            };
            match used {
                Ok(used) => over.extend((used > hard).then(|| usage(limit, used, hard))),
                Err(cause) => notes.push(Note::unchecked(&format!("How much of {limit} is in use"), &cause)),
            }
        }
        let text = format!(
            "The namespace already uses more than this allows, so no more can be created: {}.",
            over.join("; ")
        );
        notes.extend((!over.is_empty()).then(|| Note::new(NoteLevel::Warning, text)));
        notes
    }
}
