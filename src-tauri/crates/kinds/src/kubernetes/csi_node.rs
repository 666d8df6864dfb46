//! CSINodes.

use qd_model::kubernetes::CsiNode;
use qd_model::{Cell, Column, Row};
use qd_spec::{Area, Kind};

use crate::kubernetes::KubernetesApi;

pub(super) struct CsiNodeKind;

impl Kind for CsiNodeKind {
    type Model = CsiNode;
    type Api = KubernetesApi;

    const AREA: Area = Area::Other;

    fn columns() -> Vec<Column> {
        vec![Column::number("Drivers"), Column::wide("Driver names")]
    }

    fn row(CsiNode { spec, .. }: &CsiNode) -> Row {
        Row::new([Cell::count(&spec.drivers), Cell::joined(spec.drivers.iter().map(|driver| &driver.name))])
    }
}
