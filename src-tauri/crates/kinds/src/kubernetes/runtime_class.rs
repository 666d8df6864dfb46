//! RuntimeClasses.

use qd_model::kubernetes::RuntimeClass;
use qd_model::{Cell, Column, Report, Row};
use qd_spec::{Area, CheckedBy, Kind, RuleContext};
use serde_json::Value;

use crate::kubernetes::KubernetesApi;
use crate::kubernetes::rules::{Field, classes};

pub(super) struct RuntimeClassKind;

impl Kind for RuntimeClassKind {
    type Model = RuntimeClass;
    type Api = KubernetesApi;

    const AREA: Area = Area::Config;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;

    fn columns() -> Vec<Column> {
        vec![Column::text("Handler"), Column::wide("Overhead"), Column::wide("Node selector")]
    }

    fn row(class: &RuntimeClass) -> Row {
        Row::new([
            Cell::text(&*class.handler),
            Cell::joined(class.overhead.iter().flat_map(|overhead| overhead.pod_fixed.assignments())),
            Cell::joined(class.scheduling.node_selector.assignments()),
        ])
    }

    fn rules(document: &Value, _: &RuleContext, report: &mut Report) {
        Field::check(document, report, classes::runtime);
    }
}
