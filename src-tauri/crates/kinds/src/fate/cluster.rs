//! The bare cluster.yaml: a file in a folder, or a cluster that KubeFATE installed.

use std::sync::Arc;

use qd_model::fate::{CHART, CLUSTER, Cluster, FATE_CLUSTER};
use qd_model::kubernetes::{
    CLAIM, DEPLOYMENT, INGRESS, INGRESS_CLASS, NAMESPACE, NODE, SERVICE, STATEFUL_SET, STORAGE_CLASS, VOLUME,
};
use qd_model::storage::STORAGE_NODE;
use qd_model::{Action, Column, Entry, NoteLevel, Report, Row, Snapshot};
use qd_spec::detail::Detail;
use qd_spec::form::Form;
use qd_spec::plan::{Plan, Write};
use qd_spec::{Area, CheckedBy, Kind, RuleContext};
use serde_json::Value;

use super::dashboard::{self, WORKLOADS};
use super::federation::{SpecFormat, party_document, secure};
use super::party::{DEFAULT_VERSION, Party, PartyDocument, Stack, Version};
use super::passwords::new_password;
use super::plan::{ensure_namespace, warn_of_stale_routes};
use super::upgrade::explain_update;
use super::volumes::provision_volumes;
use super::{forms, rules};

pub(super) struct ClusterKind;

impl Kind for ClusterKind {
    type Model = Cluster;
    type Api = ();

    const AREA: Area = Area::Fate;
    const ON_OVERVIEW: bool = true;
    const CHECKED_BY: CheckedBy = CheckedBy::Rules;
    const READS: &[&str] = &[
        CHART,
        CLAIM,
        CLUSTER,
        FATE_CLUSTER,
        NAMESPACE,
        NODE,
        STORAGE_NODE,
        VOLUME,
        DEPLOYMENT,
        STATEFUL_SET,
        SERVICE,
        INGRESS,
        INGRESS_CLASS,
        STORAGE_CLASS,
    ];
    const DETAIL_READS: &[&str] = &[FATE_CLUSTER, INGRESS];
    const ROW_READS: &[&str] = WORKLOADS;
    const PLAN_READS: &[&str] = Self::READS;

    fn columns() -> Vec<Column> {
        dashboard::party::columns()
    }

    fn row(cluster: &Cluster) -> Row {
        dashboard::party::row(&Party::from(cluster), &cluster.status.status)
    }

    fn joined_rows(entries: &[Arc<Entry>], snapshot: &Snapshot) -> Option<Vec<Row>> {
        Some(dashboard::party::joined_rows(entries, snapshot))
    }

    fn actions(_: &Cluster) -> &'static [Action] {
        &[Action::PartyLogs, Action::UpgradeParty]
    }

    fn detail(fetched: &Cluster, entry: &Entry, snapshot: &Snapshot, detail: &mut Detail) {
        // Fetching a cluster from KubeFATE gives only its cluster.yaml. The status comes with the list.
        let cluster = entry.summary::<Cluster>().unwrap_or(fetched);
        dashboard::party::sections(&Party::from(cluster), entry, snapshot, detail);
    }

    fn rules(document: &Value, context: &RuleContext, report: &mut Report) {
        rules::party::check(&PartyDocument::new(document.clone()), context, report);
    }

    fn form(document: &Value) -> Option<Form> {
        Some(forms::form(document))
    }

    fn blank(_: &str) -> Option<String> {
        let version = Version::parse(DEFAULT_VERSION)?;
        let mut spec = party_document(9999, (DEFAULT_VERSION, version), Stack::Eggroll);
        secure(&mut spec, version, &SpecFormat::File, &mut new_password);
        Some(qd_manifest::write(&spec))
    }

    fn plan(write: &Write<Cluster>, plan: &mut Plan) {
        match (write.before.map(Party::from), write.after.map(Party::from)) {
            (Some(party), None) if write.is_delete() => {
                warn_of_stale_routes(&party, write.snapshot, plan);
                if write.live {
                    let text = format!(
                        "KubeFATE uninstalls {}. Datasets and models that are not on a retained volume are lost.",
                        party.title()
                    );
                    plan.note(NoteLevel::Danger, text);
                }
            }
            (None, Some(party)) if write.live => ensure_namespace(&party, write.snapshot, plan),
            (Some(_), Some(_)) => explain_update(write, plan),
            _ => {}
        }
        provision_volumes(write, plan);
    }
}
