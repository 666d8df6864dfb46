//! PriorityClasses.

use qd_model::kubernetes::PriorityClass;
use qd_model::{Cell, Column, Row};
use qd_spec::{Area, Kind};

use crate::kubernetes::KubernetesApi;

pub(super) struct PriorityClassKind;

impl Kind for PriorityClassKind {
    type Model = PriorityClass;
    type Api = KubernetesApi;

    const AREA: Area = Area::Config;

    fn columns() -> Vec<Column> {
        vec![Column::text("Value"), Column::wide("Description")]
    }

    fn row(class: &PriorityClass) -> Row {
        Row::new([Cell::number(class.value), Cell::text(&*class.description)])
    }
}
