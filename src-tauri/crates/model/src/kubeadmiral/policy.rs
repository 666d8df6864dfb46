//! PropagationPolicy and ClusterPropagationPolicy, which share one spec.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Taint, Term};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
pub enum Mode {
    #[default]
    Duplicate,
    Divide,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
pub enum Strategy {
    #[default]
    Spread,
    Binpack,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("required" = ["schedulingMode"]))]
pub struct PolicySpec {
    /// Duplicate sends the whole workload to each cluster; Divide shares its replicas among them.
    pub scheduling_mode: Mode,
    /// Spread shares replicas by weight; Binpack fills clusters in order of priority.
    #[schemars(extend("x-server-default" = "Spread"))]
    pub replicas_strategy: Strategy,
    /// The SchedulingProfile that chooses the scheduler's plugins.
    pub scheduling_profile: String,
    /// Labels that a cluster must have.
    pub cluster_selector: BTreeMap<String, String>,
    /// A cluster must match one of these terms.
    pub cluster_affinity: Vec<Term>,
    pub tolerations: Vec<Toleration>,
    /// The most clusters to use.
    pub max_clusters: Option<i64>,
    /// The only clusters to consider, and their shares. Empty means every cluster.
    pub placement: Vec<DesiredPlacement>,
    /// Stops ConfigMaps, Secrets and the like from following the workloads that use them.
    pub disable_follower_scheduling: bool,
    /// Moves replicas that stay unschedulable to other clusters.
    pub auto_migration: Option<AutoMigration>,
    #[schemars(extend("x-server-default" = {"rescheduleWhen": {"policyContentChanged": true}}))]
    pub reschedule_policy: Option<ReschedulePolicy>,
}

impl PolicySpec {
    pub fn is_sticky(&self) -> bool {
        self.reschedule_policy.as_ref().is_some_and(|policy| policy.disable_rescheduling)
    }

    pub fn avoids_disruption(&self) -> bool {
        let stated = self.reschedule_policy.as_ref().and_then(|policy| policy.replica_rescheduling.avoid_disruption);
        stated.unwrap_or(true)
    }

    /// What starts a new run. The API server fills this in only where the whole `reschedulePolicy` is absent.
    pub fn triggers(&self) -> Option<RescheduleWhen> {
        self.reschedule_policy.as_ref().map_or(Some(RescheduleWhen::default()), |policy| policy.reschedule_when)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(extend("required" = ["cluster"]))]
pub struct DesiredPlacement {
    pub cluster: String,
    pub preferences: Preferences,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Preferences {
    /// Once one cluster has a weight, those without one weigh 0.
    #[schemars(range(min = 0))]
    pub weight: Option<i64>,
    #[schemars(range(min = 0))]
    pub min_replicas: Option<i64>,
    #[schemars(range(min = 0))]
    pub max_replicas: Option<i64>,
    /// Higher comes first. Once one cluster has a priority, scores no longer count.
    #[schemars(range(min = 0))]
    pub priority: Option<i64>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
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

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct AutoMigration {
    #[schemars(extend("x-server-default" = {"podUnschedulableFor": "1m"}, "minProperties" = 1))]
    pub when: MigrateWhen,
    /// Leaves the unschedulable replicas waiting where they are, besides starting others elsewhere.
    #[schemars(extend("x-server-default" = false))]
    pub keep_unschedulable_replicas: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct MigrateWhen {
    /// A duration, such as 1m or 90s.
    pub pod_unschedulable_for: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ReschedulePolicy {
    /// Keeps a placed workload where it is, whatever changes.
    pub disable_rescheduling: bool,
    pub reschedule_when: Option<RescheduleWhen>,
    #[schemars(extend("x-server-default" = {}))]
    pub replica_rescheduling: ReplicaRescheduling,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct RescheduleWhen {
    #[schemars(extend("x-server-default" = true))]
    pub policy_content_changed: bool,
    #[schemars(extend("x-server-default" = false))]
    pub cluster_joined: bool,
    #[schemars(extend("x-server-default" = false))]
    pub cluster_labels_changed: bool,
    #[serde(rename = "clusterAPIResourcesChanged")]
    #[schemars(extend("x-server-default" = false))]
    pub cluster_api_resources_changed: bool,
}

impl Default for RescheduleWhen {
    fn default() -> Self {
        Self {
            policy_content_changed: true,
            cluster_joined: false,
            cluster_labels_changed: false,
            cluster_api_resources_changed: false,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ReplicaRescheduling {
    /// Moves no running replica just to even out the shares.
    #[schemars(extend("x-server-default" = true))]
    pub avoid_disruption: Option<bool>,
}
