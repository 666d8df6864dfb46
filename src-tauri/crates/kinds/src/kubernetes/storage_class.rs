//! StorageClasses.

use qd_model::kubernetes::StorageClass;
use qd_model::{Cell, Column, Report, Row, Stated};
use qd_spec::{Area, CheckedBy, Kind, RuleContext};
use serde_json::Value;

use crate::kubernetes::KubernetesApi;
use crate::kubernetes::rules::{Field, classes};

pub(super) struct StorageClassKind;

impl Kind for StorageClassKind {
    type Model = StorageClass;
    type Api = KubernetesApi;

    const AREA: Area = Area::Storage;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;

    fn columns() -> Vec<Column> {
        vec![
            Column::wide("Provisioner"),
            Column::text("When released"),
            Column::text("Binding"),
            Column::number("Default"),
        ]
    }

    fn row(class: &StorageClass) -> Row {
        Row::new([
            Cell::text(&*class.provisioner),
            Cell::text(class.reclaim_policy.stated().unwrap_or("Delete")),
            Cell::text(class.volume_binding_mode.stated().unwrap_or("Immediate")),
            Cell::text(if class.is_default() { "Yes" } else { "" }),
        ])
    }

    fn rules(document: &Value, _: &RuleContext, report: &mut Report) {
        Field::check(document, report, classes::storage);
    }
}
