//! ReplicaSets.

use qd_model::kubernetes::{AUTOSCALER, ReplicaSet, ReplicaStatus};
use qd_model::{Action, Column, Entry, Report, Row, Snapshot};
use qd_spec::detail::Detail;
use qd_spec::plan::{Plan, Write};
use qd_spec::{Area, CheckedBy, Deletion, Kind, RuleContext};
use serde_json::Value;

use super::autoscaler;
use super::rules::{Field, advice, workloads};
use super::workload::{self, Replicas};
use crate::kubernetes::KubernetesApi;

pub(super) struct ReplicaSetKind;

impl Kind for ReplicaSetKind {
    type Model = ReplicaSet;
    type Api = KubernetesApi;

    const AREA: Area = Area::Workloads;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;
    const READS: &[&str] = workload::READS;
    const PLAN_READS: &[&str] = &[AUTOSCALER];
    const DELETION: Deletion = Deletion { replaced_by_controller: true, ..workload::DELETION };

    fn columns() -> Vec<Column> {
        Replicas::columns()
    }

    fn row(ReplicaSet { metadata, spec, status }: &ReplicaSet) -> Row {
        // A ReplicaSet never updates its pods, so all that exist count as up to date.
        let status = ReplicaStatus { updated_replicas: status.replicas, ..status.clone() };
        Replicas::new(metadata, &status, &spec.template, spec.replicas).row()
    }

    fn actions(_: &ReplicaSet) -> &'static [Action] {
        &[Action::Scale, Action::Logs, Action::Terminal, Action::ForwardPort]
    }

    fn detail(ReplicaSet { spec, .. }: &ReplicaSet, entry: &Entry, snapshot: &Snapshot, detail: &mut Detail) {
        workload::sections(spec.selector.as_ref(), &spec.template, entry, snapshot, detail);
    }

    fn rules(document: &Value, context: &RuleContext, report: &mut Report) {
        Field::check(document, report, |root| {
            workloads::long_running(&root.get("spec"), &[]);
            advice::pod_spec::<Self::Model>(root, context);
        });
    }

    fn plan(write: &Write<ReplicaSet>, plan: &mut Plan) {
        autoscaler::warn_of_scaling(write, |set| set.spec.replicas, plan);
    }
}
