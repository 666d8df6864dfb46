//! StorageClasses.

use qd_model::kubernetes::StorageClass;
use qd_model::{Cell, Column, Row, Stated};
use qd_spec::{Area, Kind};

use crate::kubernetes::KubernetesApi;

pub(super) struct StorageClassKind;

impl Kind for StorageClassKind {
    type Model = StorageClass;
    type Api = KubernetesApi;

    const AREA: Area = Area::Storage;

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
}
