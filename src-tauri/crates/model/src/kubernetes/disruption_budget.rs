//! PodDisruptionBudgets.

use serde::Deserialize;

use crate::kubernetes::{DISRUPTION_BUDGET, ObjectMeta, POD};
use crate::{Dependency, Meta, Model, Purpose, ResourceType, Scalar, Selector};

/// A PodDisruptionBudget.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DisruptionBudget {
    pub metadata: ObjectMeta,
    pub spec: BudgetSpec,
    pub status: BudgetStatus,
}

/// The pods that a budget protects. Its limits are counts or percentages.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct BudgetSpec {
    pub selector: Option<Selector>,
    pub min_available: Scalar,
    pub max_unavailable: Scalar,
    pub unhealthy_pod_eviction_policy: String,
}

/// What a budget's controller last worked out.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct BudgetStatus {
    pub disruptions_allowed: Option<i64>,
    pub current_healthy: Option<i64>,
    pub desired_healthy: Option<i64>,
    pub expected_pods: Option<i64>,
}

/// A PodDisruptionBudget.
#[derive(Clone, Debug, PartialEq)]
pub struct BudgetSummary {
    /// `None` selects no pod.
    pub selector: Option<Selector>,
    pub min_available: Scalar,
    pub max_unavailable: Scalar,
    /// How many of its pods may be evicted now; `None` where no controller has said.
    pub disruptions_allowed: Option<i64>,
    /// Whether a pod that is not ready may be evicted however few are.
    pub always_evicts_unready: bool,
}

impl Model for DisruptionBudget {
    const TYPE: ResourceType =
        ResourceType::new(DISRUPTION_BUDGET, "policy/v1", "poddisruptionbudgets", "Disruption budgets")
            .short_name("pdb");
    type Summary = BudgetSummary;

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn dependencies(&self) -> Vec<Dependency> {
        self.spec
            .selector
            .iter()
            .map(|selector| Dependency::selecting(POD, selector.clone(), Purpose::Budget))
            .collect()
    }

    fn summary(self) -> BudgetSummary {
        let BudgetSpec { selector, min_available, max_unavailable, unhealthy_pod_eviction_policy } = self.spec;
        BudgetSummary {
            selector,
            min_available,
            max_unavailable,
            disruptions_allowed: self.status.disruptions_allowed,
            always_evicts_unready: unhealthy_pod_eviction_policy == "AlwaysAllow",
        }
    }
}

impl BudgetSummary {
    /// How many evictions its controller would allow with `healthy` of `expected` pods up.
    pub fn allowed_with(&self, healthy: i64, expected: i64) -> i64 {
        self.desired_healthy(expected).map_or(0, |needed| (healthy - needed).max(0))
    }

    /// How many of `expected` pods must be up. Percentages round up. `None` if it sets no limit.
    pub fn desired_healthy(&self, expected: i64) -> Option<i64> {
        let pods = |limit: &Scalar| match limit.strip_suffix('%') {
            Some(percent) => Some((i64::from(percent.parse::<u8>().ok()?) * expected + 99) / 100),
            None => limit.parse::<u32>().ok().map(i64::from),
        };
        pods(&self.max_unavailable).map(|down| (expected - down).max(0)).or(pods(&self.min_available))
    }
}
