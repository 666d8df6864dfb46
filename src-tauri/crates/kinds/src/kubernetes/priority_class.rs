//! PriorityClasses.

use qd_model::kubernetes::PriorityClass;
use qd_model::{Cell, Column, Report, Row};
use qd_spec::{Area, CheckedBy, Kind, RuleContext};
use serde_json::Value;

use crate::kubernetes::KubernetesApi;
use crate::kubernetes::rules::{Field, classes};

pub(super) struct PriorityClassKind;

impl Kind for PriorityClassKind {
    type Model = PriorityClass;
    type Api = KubernetesApi;

    const AREA: Area = Area::Config;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;

    fn columns() -> Vec<Column> {
        vec![Column::text("Value"), Column::wide("Description")]
    }

    fn row(class: &PriorityClass) -> Row {
        Row::new([Cell::number(class.value), Cell::text(&*class.description)])
    }

    fn rules(document: &Value, _: &RuleContext, report: &mut Report) {
        Field::check(document, report, classes::priority);
    }
}
