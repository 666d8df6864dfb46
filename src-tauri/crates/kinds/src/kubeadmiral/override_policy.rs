//! OverridePolicies and ClusterOverridePolicies.

use std::collections::BTreeSet;

use qd_model::kubeadmiral::{ClusterOverridePolicy, OverridePolicy};
use qd_model::{Cell, Column, Row};
use qd_spec::{Area, Kind};
use serde_json::{Value, json};

use super::crd;
use crate::kubernetes::KubernetesApi;

pub(super) struct OverridePolicyKind;

impl Kind for OverridePolicyKind {
    type Model = OverridePolicy;
    type Api = KubernetesApi;
    const AREA: Area = Area::Fleet;

    fn columns() -> Vec<Column> {
        vec![Column::number("Rules"), Column::wide("Changes")]
    }

    fn row(policy: &OverridePolicy) -> Row {
        let rules = &policy.spec.override_rules;
        let changes: BTreeSet<_> = rules.iter().flat_map(|rule| rule.overriders.keys()).map(String::as_str).collect();
        Row::new([Cell::Number(rules.len() as i64), Cell::joined(changes)])
    }

    fn crd() -> Option<Value> {
        Some(crd::of::<Self::Model>("spec", fields()))
    }
}

pub(super) struct ClusterOverridePolicyKind;

impl Kind for ClusterOverridePolicyKind {
    type Model = ClusterOverridePolicy;
    type Api = KubernetesApi;
    const AREA: Area = Area::Other;

    fn columns() -> Vec<Column> {
        OverridePolicyKind::columns()
    }

    fn row(ClusterOverridePolicy(model): &ClusterOverridePolicy) -> Row {
        OverridePolicyKind::row(model)
    }

    fn crd() -> Option<Value> {
        Some(crd::of::<Self::Model>("spec", fields()))
    }
}

fn fields() -> Value {
    json!({"spec": crd::any_object(), "status": crd::any_object()})
}
