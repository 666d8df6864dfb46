//! RuntimeClasses.

use qd_model::kubernetes::RuntimeClass;
use qd_model::{Cell, Column, Row};
use qd_spec::{Area, Kind};

use crate::kubernetes::KubernetesApi;

pub(super) struct RuntimeClassKind;

impl Kind for RuntimeClassKind {
    type Model = RuntimeClass;
    type Api = KubernetesApi;

    const AREA: Area = Area::Config;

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
}
