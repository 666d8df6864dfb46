//! PodDisruptionBudgets.

use qd_model::kubernetes::{DisruptionBudget, POD};
use qd_model::{Cell, Column, Entry, Report, Row, Snapshot, Stated};
use qd_spec::detail::Detail;
use qd_spec::form::Form;
use qd_spec::{Area, CheckedBy, Kind, NameSyntax, RuleContext};
use serde_json::Value;

use crate::kubernetes::detail::pod_table;
use crate::kubernetes::rules::{Field, disruption_budget};
use crate::kubernetes::{KubernetesApi, forms};

pub(super) struct DisruptionBudgetKind;

impl Kind for DisruptionBudgetKind {
    type Model = DisruptionBudget;
    type Api = KubernetesApi;

    const AREA: Area = Area::Config;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;
    const NAME_SYNTAX: NameSyntax = NameSyntax::PathSegment;
    const READS: &[&str] = &[POD];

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

    fn detail(
        DisruptionBudget { spec, status, .. }: &DisruptionBudget,
        entry: &Entry,
        snapshot: &Snapshot,
        detail: &mut Detail,
    ) {
        let selected = match &spec.selector {
            None => "None, so it protects no pod".to_owned(),
            Some(selector) if selector.is_empty() => "All pods in the namespace".to_owned(),
            Some(selector) => selector.to_string(),
        };
        detail.summary([
            ("Selector", Cell::text(selected)),
            ("Healthy pods", Cell::number(status.current_healthy)),
            ("Must be healthy", Cell::number(status.desired_healthy)),
            ("Expected pods", Cell::number(status.expected_pods)),
            (
                "Evicts unhealthy pods",
                Cell::text(spec.unhealthy_pod_eviction_policy.stated().unwrap_or("IfHealthyBudget")),
            ),
        ]);
        if let Some(selector) = &spec.selector {
            let namespace = &*entry.meta.namespace;
            pod_table(detail, snapshot.seen_covering(POD, namespace).matching(namespace, selector));
        }
    }

    fn rules(document: &Value, _: &RuleContext, report: &mut Report) {
        Field::check(document, report, disruption_budget::check);
    }

    fn form(_: &Value) -> Option<Form> {
        Some(forms::disruption_budget::form())
    }

    fn blank(namespace: &str) -> Option<String> {
        Some(forms::disruption_budget::blank(namespace))
    }
}
