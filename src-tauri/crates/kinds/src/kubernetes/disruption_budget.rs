//! PodDisruptionBudgets.

use qd_model::kubernetes::DisruptionBudget;
use qd_model::{Cell, Column, Row};
use qd_spec::{Area, Kind, NameSyntax};

use crate::kubernetes::KubernetesApi;

pub(super) struct DisruptionBudgetKind;

impl Kind for DisruptionBudgetKind {
    type Model = DisruptionBudget;
    type Api = KubernetesApi;

    const AREA: Area = Area::Config;
    const NAME_SYNTAX: NameSyntax = NameSyntax::PathSegment;

    fn columns() -> Vec<Column> {
        ["Min available", "Max unavailable", "Allowed disruptions"].map(Column::text).into()
    }

    fn row(DisruptionBudget { spec, status, .. }: &DisruptionBudget) -> Row {
        Row::new([
            Cell::text(&*spec.min_available),
            Cell::text(&*spec.max_unavailable),
            Cell::number(status.disruptions_allowed),
        ])
    }
}
