//! CSINodes.

use qd_model::kubernetes::{CsiNode, CsiNodeDriver};
use qd_model::{Cell, Column, Entry, Row, Snapshot};
use qd_spec::detail::{Card, Detail};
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

    fn detail(CsiNode { spec, .. }: &CsiNode, _: &Entry, _: &Snapshot, detail: &mut Detail) {
        let card = |driver: &CsiNodeDriver| {
            let facts = [
                ("Node ID", Cell::text(&*driver.node_id)),
                ("Most volumes", Cell::number(driver.allocatable.count)),
                ("Topology keys", Cell::joined(&driver.topology_keys)),
            ];
            Card::new(&*driver.name, Cell::Empty, facts)
        };
        detail.cards("Drivers", spec.drivers.iter().map(card));
    }
}
