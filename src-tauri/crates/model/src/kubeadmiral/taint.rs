//! A member cluster's taints, and the tolerations of policies and workloads.

use std::fmt;

use schemars::JsonSchema;
use serde::Deserialize;

/// The effects that a cluster's taint can have.
pub const EFFECTS: [&str; 3] = ["NoSchedule", "PreferNoSchedule", "NoExecute"];

/// Keeps workloads that do not tolerate it away from a cluster.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("required" = ["key", "effect"]))]
pub struct Taint {
    pub key: String,
    pub value: String,
    /// NoSchedule stops growth, NoExecute drains, and PreferNoSchedule lowers the score.
    pub effect: String,
    pub time_added: String,
}

impl fmt::Display for Taint {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.value.is_empty() { "" } else { "=" };
        write!(out, "{}{sign}{}:{}", self.key, self.value, self.effect)
    }
}

/// Lets a workload onto clusters with a matching taint.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(default, rename_all = "camelCase")]
pub struct Toleration {
    pub key: String,
    pub operator: String,
    pub value: String,
    pub effect: String,
    /// Has no effect on clusters.
    pub toleration_seconds: Option<i64>,
}

impl Toleration {
    /// Whether it tolerates the taint.
    pub fn covers(&self, taint: &Taint) -> bool {
        let value_fits = match &*self.operator {
            "Exists" => true,
            "Equal" | "" => self.value == taint.value,
            _ => false,
        };
        value_fits
            && (self.effect.is_empty() || self.effect == taint.effect)
            && (self.key.is_empty() || self.key == taint.key)
    }
}
