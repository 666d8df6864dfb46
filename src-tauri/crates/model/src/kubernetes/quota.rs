//! ResourceQuotas, which bound what a namespace may use in all.

use serde::Deserialize;

use crate::kubernetes::{ObjectMeta, RESOURCE_QUOTA, ResourceList};
use crate::{Meta, Model, Operator, Pairs, Requirement, ResourceType};

/// A ResourceQuota.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ResourceQuota {
    pub metadata: ObjectMeta,
    pub spec: QuotaSpec,
    pub status: QuotaStatus,
}

/// A quota's limits, and what counts against them.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct QuotaSpec {
    pub hard: Pairs,
    pub scopes: Vec<String>,
    pub scope_selector: ScopeSelector,
}

/// Conditions that an object must all meet to count.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ScopeSelector {
    pub match_expressions: Vec<ScopeExpression>,
}

/// One condition of a scope selector.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ScopeExpression {
    pub scope_name: String,
    pub operator: String,
    pub values: Vec<String>,
}

impl QuotaSpec {
    /// Its scopes and its scope selector as one list, each keyed by the scope's name.
    pub fn requirements(&self) -> Vec<Requirement> {
        let plain = self.scopes.iter().map(|scope| Requirement::new(scope, Operator::Exists, []));
        let selected = self.scope_selector.match_expressions.iter().map(|it| {
            Requirement::new(&it.scope_name, Operator::named(&it.operator), it.values.iter().map(String::as_str))
        });
        plain.chain(selected).collect()
    }
}

/// How much of each limit is taken.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct QuotaStatus {
    /// The limits as the controller last saw them.
    pub hard: Pairs,
    pub used: Pairs,
}

/// What admission needs to know of a quota.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct QuotaSummary {
    pub hard: ResourceList,
    /// Lacks the limits that no cluster has counted yet.
    pub used: ResourceList,
    pub scopes: Vec<Requirement>,
}

/// What a pod counts for in a quota, and what decides whether it is in a quota's scope.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct QuotaShare {
    pub requests: ResourceList,
    pub limits: ResourceList,
    pub best_effort: bool,
    pub priority_class: Box<str>,
    /// Whether it states `activeDeadlineSeconds`, which quotas call terminating.
    pub has_deadline: bool,
    /// Whether its affinity names other namespaces.
    pub looks_across_namespaces: bool,
    /// False for a manifest that has neither a node nor a status, which no quota has counted.
    pub exists: bool,
}

impl Model for ResourceQuota {
    const TYPE: ResourceType =
        ResourceType::new(RESOURCE_QUOTA, "v1", "resourcequotas", "Resource quotas").short_name("quota");
    type Summary = QuotaSummary;

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) -> QuotaSummary {
        QuotaSummary { scopes: self.spec.requirements(), hard: self.spec.hard.into(), used: self.status.used.into() }
    }
}
