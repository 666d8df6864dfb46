//! ResourceClaims and ResourceSlices.

use qd_model::kubernetes::{NODE, ResourceClaim, ResourceSlice};
use qd_model::{Cell, Column, Row};
use qd_spec::{Area, Kind};

use super::cells;
use crate::kubernetes::KubernetesApi;

pub(super) struct ResourceClaimKind;

impl Kind for ResourceClaimKind {
    type Model = ResourceClaim;
    type Api = KubernetesApi;

    const AREA: Area = Area::Other;

    fn columns() -> Vec<Column> {
        vec![Column::text("State")]
    }

    fn row(ResourceClaim { metadata, status }: &ResourceClaim) -> Row {
        let (deleted, allocated) = (metadata.is_deleting(), status.allocation.is_some());
        let states = [
            ("deleted", deleted),
            ("pending", !deleted && !allocated),
            ("allocated", allocated),
            ("reserved", allocated && !status.reserved_for.is_empty()),
        ];
        Row::new([cells::list(states.into_iter().filter_map(|(state, holds)| holds.then_some(state)))])
    }
}

pub(super) struct ResourceSliceKind;

impl Kind for ResourceSliceKind {
    type Model = ResourceSlice;
    type Api = KubernetesApi;

    const AREA: Area = Area::Other;

    fn columns() -> Vec<Column> {
        vec![Column::text("Node"), Column::wide("Driver"), Column::text("Pool")]
    }

    fn row(ResourceSlice { spec, .. }: &ResourceSlice) -> Row {
        Row::new([Cell::named(NODE, "", &spec.node_name), Cell::text(&*spec.driver), Cell::text(&*spec.pool.name)])
    }
}
