//! Leases.

use qd_model::kubernetes::Lease;
use qd_model::{Cell, Column, Row};
use qd_spec::{Area, Kind};

use crate::kubernetes::KubernetesApi;

pub(super) struct LeaseKind;

impl Kind for LeaseKind {
    type Model = Lease;
    type Api = KubernetesApi;

    const AREA: Area = Area::Other;

    fn columns() -> Vec<Column> {
        vec![Column::wide("Holder")]
    }

    fn row(lease: &Lease) -> Row {
        Row::new([Cell::text(&*lease.spec.holder_identity)])
    }
}
