//! ResourceQuotas and LimitRanges.

use std::collections::BTreeMap;

use qd_model::kubernetes::{LimitRange, LimitRangeItem, ResourceList, ResourceQuota};
use qd_model::{Cell, Column, Entry, Model, Operator, Report, Requirement, Row, Snapshot};
use qd_spec::detail::Detail;
use qd_spec::form::Form;
use qd_spec::{Area, CheckedBy, Kind, RuleContext};
use serde_json::Value;

use crate::kubernetes::rules::{Field, limit_range, quota};
use crate::kubernetes::{KubernetesApi, forms};

pub(super) struct ResourceQuotaKind;

impl Kind for ResourceQuotaKind {
    type Model = ResourceQuota;
    type Api = KubernetesApi;

    const AREA: Area = Area::Config;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;

    fn columns() -> Vec<Column> {
        vec![Column::wide("Request"), Column::wide("Limit")]
    }

    fn row(ResourceQuota { metadata, spec, status }: &ResourceQuota) -> Row {
        // No cluster has counted for a saved manifest, so it shows its limits alone.
        let is_saved_only = metadata.is_saved_only(status);
        let hard: BTreeMap<_, _> = if is_saved_only { &spec.hard } else { &status.hard }.iter().collect();
        let used: BTreeMap<_, _> = status.used.iter().map(|(name, used)| (name, &**used)).collect();
        Row::new([false, true].map(|of_limits| {
            let own = hard.iter().filter(|(name, _)| name.starts_with("limits.") == of_limits);
            Cell::joined(own.map(|(name, hard)| match used.get(name) {
                None if is_saved_only => format!("{name}: {hard}"),
                used => format!("{name}: {}/{hard}", used.unwrap_or(&"0")),
            }))
        }))
    }

    fn detail(quota: &ResourceQuota, _: &Entry, _: &Snapshot, detail: &mut Detail) {
        let quota = quota.clone().summary();
        let bars = quota.hard.iter().map(|(name, hard)| {
            let limit = ResourceList::show(name, hard);
            let cell = match quota.used.get(name) {
                Some(used) => {
                    Cell::bar(used.millis(), hard.millis(), format!("{} / {limit}", ResourceList::show(name, used)))
                }
                None => Cell::text(format!("At most {limit}; use is not counted yet")),
            };
            (name, cell)
        });
        detail.facts("Used", bars).chips("Scopes", quota.scopes.iter().map(scope));
    }

    fn rules(document: &Value, _: &RuleContext, report: &mut Report) {
        Field::check(document, report, quota::check);
    }

    fn form(_: &Value) -> Option<Form> {
        Some(forms::quota::resource_quota())
    }

    fn blank(namespace: &str) -> Option<String> {
        Some(forms::quota::blank_resource_quota(namespace))
    }
}

fn scope(scope: &Requirement) -> String {
    match scope.operator {
        Operator::DoesNotExist => format!("No {}", scope.key),
        _ => scope.to_string(),
    }
}

pub(super) struct LimitRangeKind;

impl Kind for LimitRangeKind {
    type Model = LimitRange;
    type Api = KubernetesApi;

    const AREA: Area = Area::Config;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;

    fn columns() -> Vec<Column> {
        vec![Column::wide("Applies to")]
    }

    fn row(range: &LimitRange) -> Row {
        Row::new([Cell::joined(range.spec.limits.iter().map(|item| &item.applies_to))])
    }

    fn detail(range: &LimitRange, _: &Entry, _: &Snapshot, detail: &mut Detail) {
        for item in range.clone().summary().limits {
            let title = match &*item.applies_to {
                "PersistentVolumeClaim" => "Each claim".to_owned(),
                other => format!("Each {}", other.to_lowercase()),
            };
            detail.facts(&title, rules(&item));
        }
    }

    fn rules(document: &Value, _: &RuleContext, report: &mut Report) {
        Field::check(document, report, limit_range::check);
    }

    fn form(_: &Value) -> Option<Form> {
        Some(forms::quota::limit_range())
    }

    fn blank(namespace: &str) -> Option<String> {
        Some(forms::quota::blank_limit_range(namespace))
    }
}

/// One fact for each kind of rule, such as "Maximum" with "cpu 2, memory 1Gi".
fn rules(item: &LimitRangeItem) -> [(&'static str, Cell); 5] {
    let rules = [
        ("Default request", &item.default_request),
        ("Default limit", &item.default),
        ("Minimum", &item.min),
        ("Maximum", &item.max),
        ("Largest limit to request ratio", &item.max_limit_request_ratio),
    ];
    rules.map(|(label, amounts)| (label, Cell::joined(amounts.iter().map(|(name, amount)| format!("{name} {amount}")))))
}
