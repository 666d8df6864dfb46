//! One workload: where it is now, where it would go, and why the two may differ.

use qd_model::kubeadmiral::{self as ka, HELD_UP, Resource, Workload};
use qd_model::wording::counted;
use qd_model::{Cell, CellView, Health};
use serde::Serialize;
use specta::Type;

use super::bars::ReplicaBars;
use super::subject::FleetSubject;
use super::trace::FleetTrace;
use super::triggers;
use crate::fleet::inventory::Subject;
use crate::fleet::text::some_of;
use crate::fleet::{Decision, ErrorCode, Fleet, FleetNote};

/// Where one workload runs now, and where a scheduling run would put it.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct FleetPreview {
    pub subject: FleetSubject,
    pub headline: String,
    pub health: Health,
    pub policy: Option<CellView>,
    pub propagation: Option<CellView>,
    pub replicas: ReplicaBars,
    /// Why the recorded placement is not the previewed one, or not the whole story.
    pub drift: Vec<String>,
    pub warnings: Vec<FleetNote>,
    pub trace: Option<FleetTrace>,
}

impl FleetPreview {
    /// Schedules the workload, and sets the result beside KubeAdmiral's record of it.
    pub fn new(fleet: &Fleet, workload: &Workload) -> Self {
        let decision = fleet.preview(workload);
        let subject = decision.subject.as_ref();
        let unknown = open_question(fleet, workload, &decision).map(|text| (Health::Neutral, text));
        let (health, headline) = unknown.unwrap_or_else(|| headline(&decision));
        Self {
            subject: FleetSubject::new(workload, subject),
            headline,
            health,
            policy: subject.and_then(policy_link),
            propagation: propagation(&decision),
            replicas: ReplicaBars::recorded(fleet, &decision),
            drift: drift(&decision).into_iter().chain(overridden_counts(&decision)).collect(),
            trace: decision.run.as_ref().and_then(|(unit, trace)| FleetTrace::new(unit, trace)),
            warnings: decision.warnings.into_iter().chain(katalyst_note(fleet, workload)).collect(),
        }
    }
}

fn katalyst_note(fleet: &Fleet, workload: &Workload) -> Option<FleetNote> {
    let requests = workload.requests.as_ref().ok()?;
    let state = if fleet.settings.katalyst { "on, since a member reports" } else { "off, since no member reports" };
    let message =
        format!("The controller manager's Katalyst flag cannot be read. It is taken as {state} such resources.");
    let matters = Resource::KATALYST.iter().any(|resource| requests.counted[*resource as usize].is_some());
    matters.then(|| FleetNote { id: "katalyst-assumed".to_owned(), health: Health::Neutral, message })
}

pub(super) fn policy_link(subject: &Subject) -> Option<CellView> {
    let (kind, name) = subject.workload.policy(subject.config.namespaced)?;
    Some(Cell::named(kind, if kind == ka::POLICY { subject.namespace } else { "" }, name).view())
}

pub(super) fn propagation(decision: &Decision) -> Option<CellView> {
    let recorded = decision.subject.as_ref()?.record?.propagation();
    let (health, word) = if decision.held_up().is_some() { (Health::Failing, HELD_UP) } else { recorded };
    Some(Cell::status(health, word).view())
}

/// Says that there is no answer, if the outcome may be due only to a list that is incomplete.
pub(super) fn open_question(fleet: &Fleet, workload: &Workload, decision: &Decision) -> Option<String> {
    let needed: &[&str] = match decision.outcome.as_ref().map_err(|error| error.code) {
        Err(ErrorCode::NoTypeConfig) => &[ka::TYPE_CONFIG],
        Err(ErrorCode::PolicyNotFound) => &[ka::POLICY, ka::CLUSTER_POLICY],
        Err(ErrorCode::ProfileNotFound) => &[ka::PROFILE],
        Ok(_) if decision.run.is_some() => &[ka::CLUSTER],
        _ => &[],
    };
    let gap = fleet.gaps(needed, &workload.namespace).into_iter().find(|gap| !gap.is_stale())?;
    Some(format!("Where it would go is not known: {gap}"))
}

fn headline(decision: &Decision) -> (Health, String) {
    let placement = match &decision.outcome {
        Ok(placement) => placement,
        Err(error) => return (Health::Failing, format!("Not scheduled. {}", error.message)),
    };
    if let Some(failure) = decision.held_up() {
        return (Health::Failing, format!("{HELD_UP} by {}", failure.origin));
    }
    let (sent, whole) = (decision.sent(), decision.subject.as_ref().and_then(Subject::whole));
    let worst = decision.warnings.iter().map(|warning| warning.health).fold(Health::Healthy, Health::min);
    let clusters = counted(placement.len() as i64, "cluster");
    let replicas = sent.values().filter_map(|count| count.or(whole)).fold(0, i64::saturating_add);
    match &decision.run {
        None => (
            if worst == Health::Healthy { Health::Neutral } else { worst },
            "Names no policy, so it goes to no cluster".to_owned(),
        ),
        Some(_) if placement.is_empty() => (worst, "Goes to no cluster".to_owned()),
        Some((_, trace)) if trace.kept_sticky => (worst, format!("Stays in {clusters}")),
        Some((unit, _)) if unit.total.is_some() || whole.is_some() && sent != *placement => {
            (worst, format!("{} in {clusters}", counted(replicas, "replica")))
        }
        Some(_) => (worst, format!("A whole copy in {}{clusters}", if placement.len() == 1 { "" } else { "each of " })),
    }
}

/// Says where the counts are not the scheduler's.
fn overridden_counts(decision: &Decision) -> Option<String> {
    let (whole, delivery) = (decision.subject.as_ref()?.whole(), decision.overridden.as_ref()?);
    let changed = decision.outcome.as_ref().ok()?.iter().filter_map(|(name, count)| {
        let (scheduled, sent) = (count.or(whole)?, delivery.copies.get(name)?.replicas?);
        (scheduled != sent).then(|| format!("{name} gets {sent} in place of {scheduled}"))
    });
    some_of(changed).map(|changed| format!("By an override, {changed}. No other cluster makes up for it."))
}

fn drift(decision: &Decision) -> Vec<String> {
    let Some(subject @ Subject { record: Some(record), .. }) = &decision.subject else { return Vec::new() };
    let mut reasons = Vec::new();
    match &decision.outcome {
        Err(_) if !subject.current.is_empty() => {
            reasons.push("After an error, the recorded placement stays as it is.".to_owned())
        }
        Ok(placement) if *placement != subject.current => {
            reasons.push(triggers::why_not_yet(subject, record, decision.run.as_ref().map(|(unit, _)| unit.policy)));
            reasons.extend(record.deferred.iter().map(|why| format!("KubeAdmiral says that it put off: {why}")));
        }
        _ => {}
    }

    if let Some(names) = some_of(record.placed_by_others()) {
        reasons.push(format!("Other controllers also send it to {names}, as when it follows a workload that uses it."));
    }
    reasons
}
