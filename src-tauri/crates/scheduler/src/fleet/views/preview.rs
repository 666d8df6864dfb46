//! One workload: where it is now, where it would go, and why the two may differ.

use std::collections::BTreeSet;

use qd_model::kubeadmiral::{self as ka, Collected, Placement, Resource, Workload};
use qd_model::{Cell, CellView, Health};
use serde::Serialize;
use specta::Type;

use super::trace::FleetTrace;
use super::{FleetSubject, counted, small, triggers};
use crate::fleet::inventory::Subject;
use crate::fleet::warnings::listed;
use crate::fleet::{Decision, Fleet, FleetWarning};

/// Past this many clusters, those where nothing changes are left out first.
const MOST_BARS: usize = 100;

/// A count is `None` where the workload is not in the cluster. A kind with no replicas counts as 1.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct ReplicaBar {
    pub cluster: String,
    pub now: Option<i32>,
    pub previewed: Option<i32>,
    pub ready: Option<i32>,
    /// How propagation to this member went, if not well.
    pub trouble: Option<CellView>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct ReplicaBars {
    pub bars: Vec<ReplicaBar>,
    /// Whether the counts are replicas, as opposed to copies.
    pub counted: bool,
    pub hidden: u32,
}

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
    pub warnings: Vec<FleetWarning>,
    pub trace: Option<FleetTrace>,
}

impl FleetPreview {
    pub fn new(fleet: &Fleet, workload: &Workload) -> Self {
        let decision = fleet.preview(workload);
        let subject = decision.subject.as_ref();
        let (health, headline) = headline(&decision);
        Self {
            subject: FleetSubject::new(workload, subject),
            headline,
            health,
            policy: subject.and_then(policy_link),
            propagation: subject.and_then(propagation),
            replicas: ReplicaBars::recorded(fleet, &decision),
            drift: drift(&decision),
            trace: decision.run.as_ref().and_then(|(unit, trace)| FleetTrace::new(unit, trace)),
            warnings: decision.warnings.into_iter().chain(katalyst_note(fleet, workload)).collect(),
        }
    }
}

fn katalyst_note(fleet: &Fleet, workload: &Workload) -> Option<FleetWarning> {
    let requests = workload.requests.as_ref().ok()?;
    let state = if fleet.settings.katalyst { "on, since a member reports" } else { "off, since no member reports" };
    let message =
        format!("The controller manager's Katalyst flag cannot be read. It is taken as {state} such resources.");
    let matters = Resource::KATALYST.iter().any(|resource| requests.counted[*resource as usize].is_some());
    matters.then(|| FleetWarning { id: "katalyst-assumed".to_owned(), health: Health::Neutral, message })
}

pub(super) fn policy_link(subject: &Subject) -> Option<CellView> {
    let (kind, name) = subject.workload.policy(subject.config.namespaced)?;
    Some(Cell::named(kind, if kind == ka::POLICY { subject.namespace } else { "" }, name).view())
}

pub(super) fn propagation(subject: &Subject) -> Option<CellView> {
    let (health, word) = subject.record?.propagation();
    Some(Cell::status(health, word).view())
}

fn headline(decision: &Decision) -> (Health, String) {
    let placement = match &decision.outcome {
        Ok(placement) => placement,
        Err(failure) => return (Health::Failing, format!("Not scheduled. {}", failure.message)),
    };
    let worst = decision.warnings.iter().map(|warning| warning.health).fold(Health::Healthy, Health::min);
    let clusters = counted(placement.len() as i64, "cluster");
    let replicas = placement.values().flatten().fold(0, |sum: i64, count| sum.saturating_add(*count));
    match &decision.run {
        None => (
            if worst == Health::Healthy { Health::Neutral } else { worst },
            "Names no policy, so it goes to no cluster".to_owned(),
        ),
        Some(_) if placement.is_empty() => (worst, "Goes to no cluster".to_owned()),
        Some((_, trace)) if trace.stuck => (worst, format!("Stays in {clusters}")),
        Some((unit, _)) if unit.total.is_some() => (worst, format!("{} in {clusters}", counted(replicas, "replica"))),
        Some(_) => (worst, format!("A whole copy in {}{clusters}", if placement.len() == 1 { "" } else { "each of " })),
    }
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
    if let Some(names) = listed(record.overridden(&subject.config.replica_path).into_iter()) {
        reasons.push(format!("An override policy changes the replica count in {names} after scheduling."));
    }
    if let Some(names) = listed(record.placed_by_others()) {
        reasons.push(format!("Other controllers also send it to {names}, as when it follows a workload that uses it."));
    }
    reasons
}

/// A placement, with the replicas that a whole copy has.
pub(super) type Spread<'p> = (&'p Placement, Option<i64>);

impl ReplicaBars {
    pub(super) fn new(now: Spread, previewed: Spread) -> Self {
        let count = |(placement, whole): Spread, name: &str| Some(small(placement.get(name)?.or(whole).unwrap_or(1)));
        let names: BTreeSet<_> = now.0.keys().chain(previewed.0.keys()).collect();
        let bar = |name: &String| ReplicaBar {
            cluster: name.clone(),
            now: count(now, name),
            previewed: count(previewed, name),
            ready: None,
            trouble: None,
        };
        Self { bars: names.into_iter().map(bar).collect(), counted: previewed.1.is_some(), hidden: 0 }
    }

    /// The record against the decision, with what each member reports.
    pub(super) fn with_reports(fleet: &Fleet, decision: &Decision) -> Self {
        let Some(subject) = &decision.subject else { return Self { bars: Vec::new(), counted: false, hidden: 0 } };
        let previewed = (decision.outcome.as_ref().unwrap_or(&subject.current), subject.whole());
        let mut all = Self::new(subject.recorded(), previewed);
        let Some(record) = subject.record else { return all };
        let reports: Option<&Collected> = fleet.reports.get(&(subject.namespace, &*record.name)).copied();
        for bar in &mut all.bars {
            let report = reports.and_then(|reports| reports.0.get(&bar.cluster));
            let sync = record.status.clusters.iter().find(|member| member.cluster == bar.cluster);
            let unsynced = sync
                .filter(|sync| sync.health() != Health::Healthy)
                .map(|sync| Cell::status(sync.health(), &*sync.status));
            let unreported =
                report.and_then(|report| report.error.as_deref()).map(|error| Cell::status(Health::Warning, error));
            bar.ready = report.and_then(|report| report.ready).map(small);
            bar.trouble = unsynced.or(unreported).as_ref().map(Cell::view);
        }
        all
    }

    fn recorded(fleet: &Fleet, decision: &Decision) -> Self {
        Self::with_reports(fleet, decision).at_most(MOST_BARS)
    }

    pub(super) fn at_most(mut self, most: usize) -> Self {
        if self.bars.len() > most {
            self.bars.sort_by_key(|bar| bar.now == bar.previewed && bar.trouble.is_none());
            self.hidden = self.bars.drain(most..).len() as u32;
        }
        self
    }

    /// `east 4 → 0 and west 4 → 8`.
    pub(super) fn changes(&self) -> String {
        let moved = self.bars.iter().filter(|bar| bar.now != bar.previewed);
        let each: Vec<_> = moved
            .map(|bar| format!("{} {} → {}", bar.cluster, bar.now.unwrap_or(0), bar.previewed.unwrap_or(0)))
            .collect();
        listed(each.iter()).unwrap_or_default()
    }

    pub(super) fn differ(&self) -> bool {
        self.bars.iter().any(|bar| bar.now != bar.previewed)
    }
}

impl Subject<'_> {
    pub(super) fn recorded(&self) -> Spread<'_> {
        (&self.current, self.record.and_then(|record| record.source.own_replicas(self.config)))
    }
}
