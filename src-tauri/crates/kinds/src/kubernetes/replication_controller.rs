//! ReplicationControllers.

use qd_model::kubernetes::{AUTOSCALER, POD, ReplicaStatus, ReplicationController};
use qd_model::{Action, Cell, Column, Entry, Labels, NoteLevel, Report, Row, Selector, Snapshot};
use qd_spec::detail::Detail;
use qd_spec::plan::{Plan, Write};
use qd_spec::{Area, CheckedBy, Deletion, Kind, RuleContext};
use serde_json::Value;

use super::detail::pod_table;
use super::workload::{self, Replicas};
use super::{autoscaler, cells};
use crate::kubernetes::KubernetesApi;
use crate::kubernetes::rules::{Field, workloads};

pub(super) struct ReplicationControllerKind;

impl Kind for ReplicationControllerKind {
    type Model = ReplicationController;
    type Api = KubernetesApi;

    const AREA: Area = Area::Other;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;
    const READS: &[&str] = workload::READS;
    const PLAN_READS: &[&str] = &[AUTOSCALER];
    const DELETION: Deletion = Deletion { replaced_by_controller: true, ..workload::DELETION };

    fn columns() -> Vec<Column> {
        vec![
            Column::number("Desired"),
            Column::number("Current"),
            Column::number("Ready"),
            Column::text("Status"),
            Column::text("Containers").optional(),
            Column::wide("Images"),
            Column::wide("Selector").optional(),
        ]
    }

    fn row(ReplicationController { metadata, spec, status }: &ReplicationController) -> Row {
        // It never updates its pods, so all that exist count as up to date.
        let current = ReplicaStatus { updated_replicas: status.replicas, ..status.clone() };
        let (state, problem) = Replicas::new(metadata, &current, &spec.template, spec.replicas).state();
        let [containers, images] = cells::containers(&spec.template.pod);
        Row::new([
            Cell::Number(spec.replicas.unwrap_or(1)),
            Cell::Number(status.replicas),
            Cell::Number(status.ready_replicas),
            state,
            containers,
            images,
            cells::labels(spec.selector()),
        ])
        .with_problem(problem)
    }

    fn actions(_: &ReplicationController) -> &'static [Action] {
        &[Action::Scale, Action::Logs, Action::Terminal, Action::ForwardPort]
    }

    fn detail(controller: &ReplicationController, entry: &Entry, snapshot: &Snapshot, detail: &mut Detail) {
        // The selector is a column, so the summary has it already.
        let (namespace, selector) = (&entry.meta.namespace, Selector::from(controller.spec.selector()));
        pod_table(detail, snapshot.seen_covering(POD, namespace).matching(namespace, &selector));
        workload::sections(None, &controller.spec.template, entry, snapshot, detail);
    }

    fn plan(write: &Write<ReplicationController>, plan: &mut Plan) {
        autoscaler::warn_of_scaling(write, |controller| controller.spec.replicas, plan);
        let (Some(before), Some(after)) = (write.before, write.after) else { return };
        // Unlike a ReplicaSet's, this selector may change.
        if !Selector::from(after.spec.selector()).matches(&Labels::from(&before.spec.template.pod.metadata.labels)) {
            let text = "Its selector would miss the pods that it has. They keep running with no controller, and a new set needs room beside them.";
            plan.note(NoteLevel::Warning, text);
        }
    }

    fn rules(document: &Value, _: &RuleContext, report: &mut Report) {
        Field::check(document, report, workloads::replication_controller);
    }
}
