//! FederatedCluster: a member of the fleet.

use std::collections::BTreeMap;
use std::fmt;

use qd_manifest::Json;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::SourceType;
use crate::{Health, Labels, Quantity, from_value_strict, show_bytes, show_cpu};

pub const EFFECTS: [&str; 3] = ["NoSchedule", "PreferNoSchedule", "NoExecute"];

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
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

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(extend("required" = ["name"]))]
pub struct SecretRef {
    pub name: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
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

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ClusterStatus {
    pub conditions: Vec<Condition>,
    pub resources: ClusterResources,
    pub api_resource_types: Vec<SourceType>,
    pub join_performed: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Condition {
    pub r#type: String,
    pub status: String,
    pub reason: String,
    pub message: String,
    pub last_probe_time: String,
    pub last_update_time: String,
    pub last_transition_time: String,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ClusterResources {
    pub allocatable: BTreeMap<String, Value>,
    pub available: BTreeMap<String, Value>,
    pub schedulable_nodes: Option<i64>,
}

/// The resources that the scheduler looks at, in the order in which it scores them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    Cpu,
    Memory,
    Gpu,
    NetBandwidth,
    ReclaimedMemory,
    ReclaimedCpu,
}

impl Resource {
    pub const ALL: [Self; 6] =
        [Self::Cpu, Self::Memory, Self::Gpu, Self::NetBandwidth, Self::ReclaimedMemory, Self::ReclaimedCpu];
    pub const KATALYST: [Self; 3] = [Self::NetBandwidth, Self::ReclaimedMemory, Self::ReclaimedCpu];

    pub fn name(self) -> &'static str {
        match self {
            Self::Cpu => "cpu",
            Self::Memory => "memory",
            Self::Gpu => "nvidia.com/gpu",
            Self::NetBandwidth => "resource.katalyst.kubewharf.io/net_bandwidth",
            Self::ReclaimedMemory => "resource.katalyst.kubewharf.io/reclaimed_memory",
            Self::ReclaimedCpu => "resource.katalyst.kubewharf.io/reclaimed_millicpu",
        }
    }

    /// Millicores of CPU, and whole units of the rest.
    pub fn amount(self, quantity: Quantity) -> i64 {
        if self == Self::Cpu { quantity.millis() } else { quantity.units() }
    }

    pub fn show(self, amount: i64) -> String {
        match self {
            Self::Cpu => format!("{} CPU", show_cpu(amount)),
            Self::Memory | Self::ReclaimedMemory => show_bytes(amount),
            Self::Gpu => format!("{amount} GPU"),
            Self::NetBandwidth => format!("{amount} of network bandwidth"),
            Self::ReclaimedCpu => format!("{} reclaimed CPU", show_cpu(amount)),
        }
    }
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
    pub labels: Labels,
    pub taints: Vec<Taint>,
    pub joined: bool,
    pub ready: bool,
    pub terminating: bool,
    /// Why it has not joined, or is not ready.
    pub trouble: Option<Condition>,
    pub nodes: Option<i64>,
    /// Indexed by [`Resource`].
    pub supplies: [Supply; 6],
    /// The first resource, by name, of which the cluster reports more available than allocatable.
    pub overstated: Option<String>,
    /// [`SourceType::id`]s. Searching a list of them would miss the processor's cache at every step in a large fleet.
    pub served: FxHashSet<String>,
    pub unreadable: Option<String>,
}

impl Cluster {
    pub fn read(object: &Value) -> Self {
        let (spec, status) = (
            from_value_strict::<ClusterSpec>(object.at("spec")),
            from_value_strict::<ClusterStatus>(object.at("status")),
        );
        let unreadable = spec.as_ref().err().or(status.as_ref().err()).cloned();
        let (spec, status) = (spec.unwrap_or_default(), status.unwrap_or_default());
        let condition = |name: &str| status.conditions.iter().find(|condition| condition.r#type == name);
        let holds = |name| condition(name).is_some_and(|condition| condition.status == "True");
        let resources = &status.resources;
        Self {
            name: object.text("metadata.name").to_owned(),
            labels: Labels::from_json(object.at("metadata.labels")),
            taints: spec.taints,
            joined: holds("Joined"),
            ready: holds("Ready"),
            terminating: object.has("metadata.deletionTimestamp"),
            trouble: ["Joined", "Ready"].into_iter().find(|name| !holds(name)).and_then(condition).cloned(),
            nodes: resources.schedulable_nodes,
            supplies: Resource::ALL.map(|resource| Supply {
                allocatable: amount(&resources.allocatable, resource.name()),
                available: amount(&resources.available, resource.name()),
            }),
            overstated: resources.overstated(),
            served: status.api_resource_types.iter().map(SourceType::id).collect(),
            unreadable,
        }
    }

    pub fn supply(&self, resource: Resource) -> Supply {
        self.supplies[resource as usize]
    }

    pub fn serves(&self, type_id: &str) -> bool {
        self.served.contains(type_id)
    }

    pub fn health(&self) -> (Health, &'static str) {
        let reason = self.trouble.as_ref().map_or("", |condition| &condition.reason);
        match reason {
            _ if self.unreadable.is_some() => (Health::Failing, "Unreadable"),
            _ if self.terminating => (Health::Working, "Leaving"),
            "JoinTimeoutExceeded" | "ClusterUnjoinable" => (Health::Failing, "Join failed"),
            _ if !self.joined => (Health::Working, "Joining"),
            _ if !self.ready => (Health::Failing, "Not ready"),
            _ => (Health::Healthy, "Ready"),
        }
    }
}

impl ClusterResources {
    fn overstated(&self) -> Option<String> {
        let takes_part = |name: &str| {
            ["cpu", "memory", "ephemeral-storage"].contains(&name)
                || name.contains('/')
                || name.starts_with("hugepages-")
                || name.starts_with("attachable-volumes-")
        };
        let exceeds = |name| amount(&self.available, name).unwrap_or(0) > amount(&self.allocatable, name).unwrap_or(0);
        self.available.keys().find(|name| takes_part(name) && exceeds(name)).cloned()
    }
}

fn amount(list: &BTreeMap<String, Value>, name: &str) -> Option<i64> {
    let quantity = Quantity::stated(list.get(name)?)?;
    Some(if name == "cpu" { quantity.millis() } else { quantity.units() })
}
