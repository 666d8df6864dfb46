//! Every federated workload, with its record beside its preview.

use std::collections::BTreeMap;

use qd_model::kubeadmiral::{self as ka, ClusterFederatedObject, FederatedObject, MemberHealth, Workload};
use qd_model::{Cell, CellView, Count, Health, Incomplete, Seen};
use serde::Serialize;
use specta::Type;

use super::bars::ReplicaBars;
use super::preview::{open_question, policy_link, propagation};
use super::subject::FleetSubject;
use crate::fleet::warnings::{OVERRIDE_FAILED, about_reading};
use crate::fleet::{Fleet, FleetNote, KINDS, WORKLOAD_KINDS};

const MOST_ROWS: usize = 200;
const MOST_CLUSTERS: usize = 8;

#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct FleetWorkload {
    pub subject: FleetSubject,
    pub policy: Option<CellView>,
    /// `None` until KubeAdmiral has a record of it.
    pub propagation: Option<CellView>,
    /// Its health against its placement, and why if it is not good.
    pub status: CellView,
    pub cause: Option<String>,
    /// Each member's copy, the worst first, and how many are left out.
    pub members: Vec<CellView>,
    pub hidden: u32,
    /// What a run would decide now, where that is not the record.
    pub differs: Option<String>,
    /// Whether that is an error.
    pub fails: bool,
    pub warnings: u32,
    pub health: Health,
}

/// The list of federated workloads.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct FleetWorkloads {
    /// Those that need attention come first.
    pub rows: Vec<FleetWorkload>,
    pub total: Count,
    /// What could not be read.
    pub notes: Vec<FleetNote>,
}

impl<'a> Fleet<'a> {
    /// The objects that name a policy, by namespace and name.
    pub(super) fn workloads(&self) -> Vec<&'a Workload> {
        let snapshot = self.snapshot;
        let records =
            snapshot.seen_summaries::<FederatedObject>().chain(snapshot.seen_summaries::<ClusterFederatedObject>());
        let is_listed = |kind| snapshot.serves(kind) && snapshot.list(kind).is_ok();
        let copies =
            records.map(|(_, record)| &record.source).filter(|it| ka::names_policy(&it.labels) && !is_listed(&it.kind));
        let originals =
            Seen::across(snapshot.kinds().map(|kind| snapshot.seen(kind))).filter_map(|it| it.federated.as_deref());
        let all = crate::fleet::inventory::arrived(copies.chain(originals));
        let all: BTreeMap<_, _> = all.map(|own| ((&own.namespace, &own.name, &own.kind), own)).collect();
        all.into_values().collect()
    }

    /// The first reason why [`Self::workloads`], or what decides their places, may be incomplete.
    pub(super) fn gap(&self) -> Option<Incomplete> {
        self.gaps(&[KINDS, WORKLOAD_KINDS].concat(), "").into_iter().min_by_key(Incomplete::is_stale)
    }
}

impl FleetWorkloads {
    /// Those whose namespace, name or kind holds `search`.
    pub fn new(fleet: &Fleet, search: &str) -> Self {
        let search = search.trim().to_lowercase();
        let mut found = fleet.workloads();
        found.retain(|own| {
            format!("{}/{} {}", own.namespace, own.name, own.kind.name()).to_lowercase().contains(&search)
        });
        let mut rows: Vec<_> = found.iter().map(|workload| FleetWorkload::new(fleet, workload)).collect();
        rows.sort_by_key(|row| row.health);
        rows.truncate(MOST_ROWS);
        Self { rows, total: Count::new(found.len(), fleet.gap().as_ref()), notes: about_reading(fleet) }
    }
}

impl FleetWorkload {
    fn new(fleet: &Fleet, workload: &Workload) -> Self {
        let decision = fleet.preview(workload);
        let (subject, replicas) = (decision.subject.as_ref(), ReplicaBars::with_reports(fleet, &decision));
        let own = FleetSubject::new(workload, subject);
        let mut running = fleet.federation.health_in(&own.namespace, workload);
        running.members.sort_by_key(|member| member.health);
        let unknown = open_question(fleet, workload, &decision);
        let failed = decision.warnings.iter().find(|warning| warning.id == OVERRIDE_FAILED);
        let unchecked = decision.overridden.as_ref().and_then(|delivery| delivery.failures.first());
        let (health, differs) = match &decision.outcome {
            _ if unknown.is_some() => (Health::Warning, unknown.clone()),
            Err(error) => (Health::Failing, Some(error.message.clone())),
            Ok(_) if let Some(note) = failed => (Health::Failing, Some(note.message.clone())),
            Ok(_) if let Some(note) = unchecked => (Health::Warning, Some(note.to_string())),
            Ok(_) if replicas.differ() => (Health::Warning, Some(replicas.changes())),
            Ok(_) => (Health::Healthy, None),
        };
        Self {
            subject: own,
            policy: subject.and_then(policy_link),
            propagation: propagation(&decision),
            status: running.cell().view(),
            cause: running.explanation(),
            members: running.members.iter().take(MOST_CLUSTERS).map(member_cell).collect(),
            hidden: running.members.len().saturating_sub(MOST_CLUSTERS) as u32,
            differs,
            fails: (decision.outcome.is_err() || failed.is_some()) && unknown.is_none(),
            warnings: decision.warnings.iter().filter(|warning| warning.health != Health::Neutral).count() as u32,
            health: health.min(running.health),
        }
    }
}

/// `east 2/2`, with the status where the counts do not say that all is well.
fn member_cell(member: &MemberHealth) -> CellView {
    let status = (member.health < Health::Healthy).then(|| member.status.to_owned());
    let parts: Vec<_> = [Some(member.cluster.clone()), member.ratio(), status].into_iter().flatten().collect();
    Cell::status(member.health, parts.join(" ")).view()
}
