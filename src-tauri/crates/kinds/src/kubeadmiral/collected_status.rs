//! CollectedStatuses and ClusterCollectedStatuses.

use std::sync::Arc;

use qd_model::kubeadmiral::{
    CLUSTER, ClusterCollectedStatus, CollectedStatus, FederatedCluster, MemberFields, MemberReport, MemberReports,
    STALE,
};
use qd_model::{Cell, Column, Entry, Health, Row, Snapshot};
use qd_spec::detail::Detail;
use qd_spec::schema::crd::schema;
use qd_spec::{Area, Kind};
use serde_json::{Value, json};

use super::crd;
use crate::kubernetes::KubernetesApi;

/// The YAML has the fields of any further members.
const MOST_SPELT_OUT: usize = 10;

pub(super) struct CollectedStatusKind;

impl Kind for CollectedStatusKind {
    type Model = CollectedStatus;
    type Api = KubernetesApi;
    const AREA: Area = Area::Other;
    const ROW_READS: &[&str] = &[CLUSTER];

    fn columns() -> Vec<Column> {
        vec![Column::wide("Clusters")]
    }

    fn row(model: &CollectedStatus) -> Row {
        Row::new([Cell::joined(model.clusters.iter().map(|member| &member.cluster))])
    }

    fn joined_rows(entries: &[Arc<Entry>], snapshot: &Snapshot) -> Option<Vec<Row>> {
        let silent = silent_members(snapshot);
        let describe = |(name, report): (&String, &MemberReport)| match ratio(report) {
            _ if silent.contains(&name.as_str()) => format!("{name} (stale)"),
            Cell::Empty => name.clone(),
            ratio => format!("{name} {}", ratio.as_text()),
        };
        let row = |entry: &Arc<Entry>| {
            let reports: Option<&MemberReports> = entry.summary::<CollectedStatus>();
            Row::new([Cell::joined(reports.into_iter().flatten().map(describe))])
        };
        Some(entries.iter().map(row).collect())
    }

    fn detail(model: &CollectedStatus, _: &Entry, snapshot: &Snapshot, detail: &mut Detail) {
        let silent = silent_members(snapshot);
        let row = |member: &MemberFields| {
            let report = MemberReport::from(member);
            let state = match &report.error {
                _ if silent.contains(&member.cluster.as_str()) => Cell::status(Health::Warning, STALE),
                Some(error) => Cell::status(Health::Warning, error.as_str()),
                None => Cell::status(Health::Neutral, "Collected"),
            };
            let updated = report.wanted.and(report.status.as_ref()).map(|status| status.updated_replicas);
            [Cell::named(CLUSTER, "", &member.cluster), ratio(&report), Cell::number(updated), state]
        };
        detail.table("Clusters", ["Cluster", "Ready", "Up to date", "Report"], model.clusters.iter().map(row));
        if model.clusters.is_empty() {
            detail.notice(Health::Neutral, "No member that is ready has a copy.");
        }
        for member in model.clusters.iter().filter(|member| member.collected_fields.is_object()).take(MOST_SPELT_OUT) {
            detail.code(&format!("From {}", member.cluster), qd_manifest::write(&member.collected_fields));
        }
    }

    fn crd() -> Option<Value> {
        Some(crd::of::<Self::Model>("clusters", fields()))
    }
}

pub(super) struct ClusterCollectedStatusKind;

impl Kind for ClusterCollectedStatusKind {
    type Model = ClusterCollectedStatus;
    type Api = KubernetesApi;
    const AREA: Area = Area::Other;
    const ROW_READS: &[&str] = &[CLUSTER];

    fn columns() -> Vec<Column> {
        CollectedStatusKind::columns()
    }

    fn row(ClusterCollectedStatus(model): &ClusterCollectedStatus) -> Row {
        CollectedStatusKind::row(model)
    }

    fn joined_rows(entries: &[Arc<Entry>], snapshot: &Snapshot) -> Option<Vec<Row>> {
        CollectedStatusKind::joined_rows(entries, snapshot)
    }

    fn detail(model: &ClusterCollectedStatus, entry: &Entry, snapshot: &Snapshot, detail: &mut Detail) {
        CollectedStatusKind::detail(&model.0, entry, snapshot, detail);
    }

    fn crd() -> Option<Value> {
        Some(crd::of::<Self::Model>("clusters", fields()))
    }
}

/// The members that are not ready. KubeAdmiral keeps their last reports for a while.
#[expect(clippy::disallowed_methods, reason = "a report is called stale only for a cluster that is here")]
fn silent_members(snapshot: &Snapshot) -> Vec<&str> {
    let clusters = snapshot.seen_summaries::<FederatedCluster>().so_far();
    clusters.filter(|(_, cluster)| !cluster.ready).map(|(_, cluster)| cluster.name.as_str()).collect()
}

fn ratio(report: &MemberReport) -> Cell {
    report.ready.zip(report.wanted).map_or(Cell::Empty, |(ready, wanted)| Cell::Ratio(ready, wanted))
}

fn fields() -> Value {
    json!({"clusters": schema::<Vec<MemberFields>>(), "lastUpdateTime": {"type": "string"}})
}
