//! PodDisruptionBudgets.

use qd_model::kubernetes::DisruptionBudget;
use qd_model::{Cell, Column, Report, Row};
use qd_spec::{Area, CheckedBy, Kind, NameSyntax, RuleContext};
use serde_json::Value;

use crate::kubernetes::KubernetesApi;
use crate::kubernetes::rules::{Field, disruption_budget};

pub(super) struct DisruptionBudgetKind;

impl Kind for DisruptionBudgetKind {
    type Model = DisruptionBudget;
    type Api = KubernetesApi;

    const AREA: Area = Area::Config;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;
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

    fn rules(document: &Value, _: &RuleContext, report: &mut Report) {
        Field::check(document, report, disruption_budget::check);
    }
}
