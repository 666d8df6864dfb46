//! PropagationPolicy and ClusterPropagationPolicy, which share one spec.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{API_VERSION, CLUSTER_POLICY, Checked, POLICY, Term, Toleration};
use crate::kubernetes::ObjectMeta;
use crate::{Meta, Model, Readable, ResourceType};

/// A PropagationPolicy.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PropagationPolicy {
    pub metadata: ObjectMeta,
    pub spec: Checked<PolicySpec>,
}

impl Model for PropagationPolicy {
    const TYPE: ResourceType =
        ResourceType::new(POLICY, API_VERSION, "propagationpolicies", "Policies").short_name("pp");
    type Summary = Readable<PolicySpec>;

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) -> Self::Summary {
        self.spec.into_result()
    }
}

/// A PropagationPolicy that belongs to no namespace.
#[derive(Debug, Default, Deserialize)]
pub struct ClusterPropagationPolicy(pub PropagationPolicy);

impl Model for ClusterPropagationPolicy {
    const TYPE: ResourceType =
        ResourceType::new(CLUSTER_POLICY, API_VERSION, "clusterpropagationpolicies", "Cluster policies")
            .cluster_wide()
            .short_name("cpp");
    type Summary = Readable<PolicySpec>;

    fn meta(&self) -> Meta {
        Meta::from(&self.0.metadata)
    }

    fn summary(self) -> Self::Summary {
        self.0.summary()
    }
}

/// Whether each cluster gets the whole workload or a share of its replicas.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
pub enum Mode {
    #[default]
    Duplicate,
    Divide,
}

/// How replicas are divided.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
pub enum Strategy {
    #[default]
    Spread,
    Binpack,
}

/// Which clusters a workload goes to, and with how many replicas.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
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
    /// Whether a placed workload is never scheduled again.
    pub fn is_sticky(&self) -> bool {
        self.reschedule_policy.as_ref().is_some_and(|policy| policy.disable_rescheduling)
    }

    /// Whether running replicas stay where they are. It is on unless the policy turns it off.
    pub fn avoids_disruption(&self) -> bool {
        let stated = self.reschedule_policy.as_ref().and_then(|policy| policy.replica_rescheduling.avoid_disruption);
        stated.unwrap_or(true)
    }

    /// What starts a new run. The API server fills this in only where the whole `reschedulePolicy` is absent.
    pub fn triggers(&self) -> Option<RescheduleWhen> {
        self.reschedule_policy.as_ref().map_or(Some(RescheduleWhen::default()), |policy| policy.reschedule_when)
    }
}

/// A cluster to consider, and its share.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(default)]
#[schemars(extend("required" = ["cluster"]))]
pub struct DesiredPlacement {
    pub cluster: String,
    pub preferences: Preferences,
}

/// One cluster's share of the replicas.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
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

/// When unschedulable replicas move to other clusters.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(default, rename_all = "camelCase")]
pub struct AutoMigration {
    #[schemars(extend("x-server-default" = {"podUnschedulableFor": "1m"}, "minProperties" = 1))]
    pub when: MigrateWhen,
    /// Leaves the unschedulable replicas waiting where they are, besides starting others elsewhere.
    #[schemars(extend("x-server-default" = false))]
    pub keep_unschedulable_replicas: bool,
}

/// How long a replica may stay unschedulable.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(default, rename_all = "camelCase")]
pub struct MigrateWhen {
    /// A duration, such as 1m or 90s.
    pub pod_unschedulable_for: String,
}

/// When and how a placed workload is scheduled again.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(default, rename_all = "camelCase")]
pub struct ReschedulePolicy {
    /// Keeps a placed workload where it is, whatever changes.
    pub disable_rescheduling: bool,
    pub reschedule_when: Option<RescheduleWhen>,
    #[schemars(extend("x-server-default" = {}))]
    pub replica_rescheduling: ReplicaRescheduling,
}

/// The changes that start a new scheduling run.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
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

/// How replicas move in a new scheduling run.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(default, rename_all = "camelCase")]
pub struct ReplicaRescheduling {
    /// Moves no running replica just to even out the shares.
    #[schemars(extend("x-server-default" = true))]
    pub avoid_disruption: Option<bool>,
}
