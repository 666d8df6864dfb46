//! FederatedCluster: a member of the fleet.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::annotations::CASCADING_DELETE;
use super::{API_VERSION, CLUSTER, Checked, Condition, JOINED_FROM, Resource, SourceType, Taint};
use crate::interner::Interner;
use crate::kubernetes::ObjectMeta;
use crate::{Health, Labels, Meta, Model, Quantity, ResourceType};

static SERVED: LazyLock<Interner<BTreeSet<String>>> = LazyLock::new(Interner::default);

/// A FederatedCluster.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FederatedCluster {
    pub metadata: ObjectMeta,
    pub spec: Checked<ClusterSpec>,
    /// `None` in a manifest that no controller has seen.
    pub status: Option<Checked<ClusterStatus>>,
}

impl Model for FederatedCluster {
    const TYPE: ResourceType = ResourceType::new(CLUSTER, API_VERSION, "federatedclusters", "Member clusters")
        .cluster_wide()
        .short_name("fcluster");
    type Summary = Cluster;

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) -> Self::Summary {
        Cluster::from(&self)
    }
}

/// How the host reaches a member, and which workloads the member repels.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("required" = ["apiEndpoint", "secretRef"]))]
pub struct ClusterSpec {
    /// The member's API server, as the host reaches it.
    pub api_endpoint: String,
    /// The Secret in kube-admiral-system that holds the member's credentials.
    pub secret_ref: SecretRef,
    /// Skips the check of the member's certificate.
    pub insecure: bool,
    /// Uses the credentials only to join, and a service account afterwards.
    pub use_service_account: bool,
    pub taints: Vec<Taint>,
}

/// A Secret, by name.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(default)]
#[schemars(extend("required" = ["name"]))]
pub struct SecretRef {
    pub name: String,
}

/// What the host last learned about a member.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(default, rename_all = "camelCase")]
pub struct ClusterStatus {
    pub conditions: Vec<Condition>,
    pub resources: ClusterResources,
    pub api_resource_types: Vec<SourceType>,
    pub join_performed: bool,
}

/// The totals over a member's schedulable nodes.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(default, rename_all = "camelCase")]
pub struct ClusterResources {
    pub allocatable: BTreeMap<String, Value>,
    pub available: BTreeMap<String, Value>,
    pub schedulable_nodes: Option<i64>,
}

/// What a cluster reports of one resource, as [`Resource::amount`] counts it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Supply {
    pub allocatable: Option<i64>,
    pub available: Option<i64>,
}

/// A member cluster, in the form that the scheduler reads.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cluster {
    pub name: String,
    /// Its API server, as the host reaches it.
    pub endpoint: String,
    /// The same as the user who joined it reached it, where that differs.
    pub joined_from: Option<String>,
    pub labels: Labels,
    pub taints: Vec<Taint>,
    pub joined: bool,
    pub ready: bool,
    pub terminating: bool,
    /// Whether what was propagated to it is deleted when it leaves.
    pub cascades: bool,
    /// The name of the Secret with its credentials.
    pub secret: String,
    /// The first of `Joined` and `Ready` that is not true.
    pub unmet_condition: Option<Condition>,
    pub nodes: Option<i64>,
    /// Indexed by [`Resource`].
    pub supplies: [Supply; 6],
    /// The first resource, by name, of which the cluster reports more available than allocatable.
    pub overstated: Option<String>,
    /// The [`SourceType::id`] of each kind that it serves. Most members serve the same, and share one set.
    pub served: Arc<BTreeSet<String>>,
    /// Why its spec or status was left out.
    pub unreadable: Option<String>,
}

impl From<&FederatedCluster> for Cluster {
    fn from(FederatedCluster { metadata, spec, status }: &FederatedCluster) -> Self {
        let unreadable = spec.error.clone().or_else(|| status.as_ref()?.error.clone());
        let empty = ClusterStatus::default();
        let status = status.as_ref().and_then(Checked::valid).unwrap_or(&empty);
        let condition = |name: &str| status.conditions.iter().find(|condition| condition.r#type == name);
        let holds = |name| condition(name).is_some_and(|condition| condition.status == "True");
        let resources = &status.resources;
        Self {
            name: metadata.name.clone(),
            endpoint: spec.value.api_endpoint.clone(),
            joined_from: metadata.annotations.get(JOINED_FROM).map(str::to_owned),
            labels: Labels::from(&metadata.labels),
            taints: spec.valid().map(|spec| spec.taints.clone()).unwrap_or_default(),
            joined: holds("Joined"),
            ready: holds("Ready"),
            terminating: metadata.is_deleting(),
            cascades: metadata.annotations.get(CASCADING_DELETE).is_some(),
            secret: spec.value.secret_ref.name.clone(),
            unmet_condition: ["Joined", "Ready"].into_iter().find(|name| !holds(name)).and_then(condition).cloned(),
            nodes: resources.schedulable_nodes,
            supplies: Resource::ALL.map(|resource| Supply {
                allocatable: amount(&resources.allocatable, resource.name()),
                available: amount(&resources.available, resource.name()),
            }),
            overstated: resources.overstated(),
            served: SERVED.share(status.api_resource_types.iter().map(SourceType::id).collect::<BTreeSet<_>>()),
            unreadable,
        }
    }
}

impl Cluster {
    /// How much of a resource it has, and how much is free.
    pub fn supply(&self, resource: Resource) -> Supply {
        self.supplies[resource as usize]
    }

    /// Whether it serves the kind with this [`SourceType::id`].
    pub fn serves(&self, type_id: &str) -> bool {
        self.served.contains(type_id)
    }

    /// Its health, and the word for its status.
    pub fn health(&self) -> (Health, &'static str) {
        let reason = self.unmet_condition.as_ref().map_or("", |condition| &condition.reason);
        match reason {
            _ if self.unreadable.is_some() => (Health::Failing, "Unreadable"),
            _ if self.terminating => (Health::Working, "Leaving"),
            "JoinTimeoutExceeded" | "ClusterUnjoinable" => (Health::Failing, "Join failed"),
            // KubeAdmiral tries again, but it gives this reason only after an attempt has failed.
            "TokenNotObtained" => (Health::Failing, "Join failing"),
            // The first health check comes a moment after the join.
            _ if !self.joined || (!self.ready && self.unmet_condition.is_none()) => (Health::Working, "Joining"),
            _ if !self.ready => (Health::Failing, "Not ready"),
            _ => (Health::Healthy, "Ready"),
        }
    }
}

impl ClusterResources {
    fn overstated(&self) -> Option<String> {
        let is_counted = |name: &str| {
            ["cpu", "memory", "ephemeral-storage"].contains(&name)
                || name.contains('/')
                || name.starts_with("hugepages-")
                || name.starts_with("attachable-volumes-")
        };
        let exceeds = |name| amount(&self.available, name).unwrap_or(0) > amount(&self.allocatable, name).unwrap_or(0);
        self.available.keys().find(|name| is_counted(name) && exceeds(name)).cloned()
    }
}

fn amount(list: &BTreeMap<String, Value>, name: &str) -> Option<i64> {
    let quantity = Quantity::stated(list.get(name)?)?;
    Some(if name == "cpu" { quantity.millis() } else { quantity.units() })
}
