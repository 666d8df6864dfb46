//! ReplicationControllers.

use qd_model::kubernetes::{AUTOSCALER, ReplicationController};
use qd_model::{Cell, Column, Report, Row};
use qd_spec::plan::{Plan, Write};
use qd_spec::{Area, CheckedBy, Kind, RuleContext};
use serde_json::Value;

use super::{autoscaler, cells};
use crate::kubernetes::KubernetesApi;
use crate::kubernetes::rules::{Field, workloads};

pub(super) struct ReplicationControllerKind;

impl Kind for ReplicationControllerKind {
    type Model = ReplicationController;
    type Api = KubernetesApi;

    const AREA: Area = Area::Other;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;
    const PLAN_READS: &[&str] = &[AUTOSCALER];

    fn columns() -> Vec<Column> {
        vec![
            Column::number("Desired"),
            Column::number("Current"),
            Column::number("Ready"),
            Column::text("Containers").optional(),
            Column::wide("Images"),
            Column::wide("Selector").optional(),
        ]
    }

    fn row(ReplicationController { spec, status, .. }: &ReplicationController) -> Row {
        let [containers, images] = cells::containers(&spec.template.pod);
        Row::new([
            Cell::Number(spec.replicas.unwrap_or(1)),
            Cell::Number(status.replicas),
            Cell::Number(status.ready_replicas),
            containers,
            images,
            cells::labels(spec.selector()),
        ])
    }

    fn plan(write: &Write<ReplicationController>, plan: &mut Plan) {
        autoscaler::warn_of_scaling(write, |controller| controller.spec.replicas, plan);
    }

    fn rules(document: &Value, _: &RuleContext, report: &mut Report) {
        Field::check(document, report, workloads::replication_controller);
    }
}
