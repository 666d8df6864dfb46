//! FederatedObject and ClusterFederatedObject: what KubeAdmiral has recorded about one workload.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::annotations::{self, AutoMigrationInfo, Migration};
use super::{API_VERSION, CLUSTER_OBJECT, Checked, Condition, OBJECT, Placement, Workload};
use crate::kubernetes::{ObjectMeta, UpdateStrategy};
use crate::{Health, Meta, Model, ResourceType, Stated, from_value};

const SCHEDULER: &str = "kubeadmiral.io/global-scheduler";

/// A FederatedObject.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FederatedObject {
    pub metadata: ObjectMeta,
    pub spec: ObjectSpec,
    pub status: Checked<ObjectStatus>,
}

impl Model for FederatedObject {
    const TYPE: ResourceType =
        ResourceType::new(OBJECT, API_VERSION, "federatedobjects", "Federated objects").short_name("fo");
    const TEMPLATE: Option<&str> = Some("spec.template");
    type Summary = FederatedSummary;

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) -> Self::Summary {
        FederatedSummary::from(&self)
    }
}

/// A FederatedObject that belongs to no namespace.
#[derive(Debug, Default, Deserialize)]
pub struct ClusterFederatedObject(pub FederatedObject);

impl Model for ClusterFederatedObject {
    const TYPE: ResourceType =
        ResourceType::new(CLUSTER_OBJECT, API_VERSION, "clusterfederatedobjects", "Cluster federated objects")
            .cluster_wide()
            .short_name("cfo");
    const TEMPLATE: Option<&str> = Some("spec.template");
    type Summary = FederatedSummary;

    fn meta(&self) -> Meta {
        Meta::from(&self.0.metadata)
    }

    fn summary(self) -> Self::Summary {
        self.0.summary()
    }
}

/// The source object, where it goes, and how it differs in each cluster.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(default)]
#[schemars(extend("required" = ["template"]))]
pub struct ObjectSpec {
    pub template: Value,
    #[schemars(with = "Vec<ControllerPlacement>")]
    pub placements: Checked<Vec<ControllerPlacement>>,
    #[schemars(with = "Vec<ControllerOverrides>")]
    pub overrides: Checked<Vec<ControllerOverrides>>,
    pub follows: Vec<Value>,
}

/// The clusters that one controller sends the object to.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(default)]
pub struct ControllerPlacement {
    pub controller: String,
    pub placement: Vec<ClusterRef>,
}

/// A member cluster, by name.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(default)]
pub struct ClusterRef {
    pub cluster: String,
}

/// One controller's changes to the object.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(default)]
pub struct ControllerOverrides {
    pub controller: String,
    pub clusters: Vec<ClusterPatches>,
}

/// The changes to the object in one cluster.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(default)]
pub struct ClusterPatches {
    pub cluster: String,
    pub patches: Vec<Patch>,
}

/// One operation of a JSON patch.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(default)]
pub struct Patch {
    pub op: String,
    pub path: String,
    pub value: Value,
}

/// How far the object has been propagated.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(default, rename_all = "camelCase")]
pub struct ObjectStatus {
    pub synced_generation: Option<i64>,
    pub conditions: Vec<Condition>,
    pub clusters: Vec<MemberSync>,
}

/// The result of propagating the object to one cluster.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(default, rename_all = "camelCase")]
pub struct MemberSync {
    pub cluster: String,
    pub status: String,
    pub last_observed_generation: i64,
}

impl MemberSync {
    /// How the cluster's propagation status ranks.
    pub fn health(&self) -> Health {
        match &*self.status {
            "OK" => Health::Healthy,
            "PendingCreate" | "WaitingForRemoval" | "WaitingForCascadingDeletion" => Health::Working,
            _ => Health::Failing,
        }
    }
}

/// The fields of a workload's `spec` that say what to expect of its copies.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct RunSettings {
    pub paused: bool,
    pub suspend: bool,
    pub completions: Option<i64>,
    pub update_strategy: UpdateStrategy,
}

/// What the store keeps of a federated object. It leaves out the template's text, which may be a Secret's.
#[derive(Debug)]
pub struct FederatedSummary {
    pub name: String,
    /// The source object, as of the last time that KubeAdmiral copied it.
    pub source: Workload,
    placements: Vec<ControllerPlacement>,
    /// The scheduler's integer patches: cluster to paths and values.
    counts: HashMap<String, Vec<(String, i64)>>,
    /// The integer patches of other controllers, which come later: cluster, path and value.
    patched: Vec<(String, String, i64)>,
    pub status: ObjectStatus,
    generation: Option<i64>,
    /// `None` where the annotation does not parse.
    pub auto_migration: Option<AutoMigrationInfo>,
    /// The migration that was last accepted; `None` where the annotation does not parse.
    pub applied_migration: Option<Migration>,
    /// Whether some controller has yet to handle the last change.
    pub pending: bool,
    pub(super) settings: RunSettings,
    /// Whether each member keeps its own replica count, as for an autoscaler there.
    pub(super) retains_replicas: bool,
    /// Why the scheduler has put off a run.
    pub deferred: Option<String>,
    /// Why a part of the placements, the overrides or the status could not be read.
    pub unreadable: Option<String>,
}

impl From<&FederatedObject> for FederatedSummary {
    fn from(FederatedObject { metadata, spec, status }: &FederatedObject) -> Self {
        let (mut counts, mut patched) = (HashMap::new(), Vec::new());
        for overrides in &spec.overrides.value {
            for ClusterPatches { cluster, patches } in &overrides.clusters {
                if overrides.controller == SCHEDULER {
                    let replacing = patches.iter().filter(|patch| matches!(&*patch.op, "" | "replace"));
                    let numbers = replacing.filter_map(|patch| Some((patch.path.clone(), patch.value.as_i64()?)));
                    counts.entry(cluster.clone()).or_insert_with(Vec::new).extend(numbers);
                } else {
                    let setting = patches.iter().filter(|patch| matches!(&*patch.op, "" | "replace" | "add"));
                    patched
                        .extend(setting.filter_map(|it| Some((cluster.clone(), it.path.clone(), it.value.as_i64()?))));
                }
            }
        }
        let annotation = |key| metadata.annotations.get(key);
        let pending = annotation(annotations::PENDING_CONTROLLERS)
            .and_then(|text| serde_json::from_str::<Vec<IgnoredAny>>(text).ok());
        Self {
            name: metadata.name.clone(),
            source: Workload::from_template(&spec.template, metadata),
            placements: spec.placements.value.clone(),
            counts,
            patched,
            status: status.value.clone(),
            generation: metadata.generation,
            auto_migration: annotation(annotations::AUTO_MIGRATION)
                .map_or_else(|| Some(AutoMigrationInfo::default()), AutoMigrationInfo::parse),
            applied_migration: annotation(annotations::APPLIED_MIGRATION)
                .map_or_else(|| Some(Migration::default()), Migration::parse_applied),
            pending: pending.is_some_and(|groups| !groups.is_empty()),
            settings: from_value(&spec.template["spec"]),
            retains_replicas: annotation(annotations::RETAIN_REPLICAS) == Some("true"),
            deferred: annotation(annotations::DEFERRED_REASONS).and_then(Stated::stated).map(str::to_owned),
            unreadable: [&spec.placements.error, &spec.overrides.error, &status.error]
                .into_iter()
                .find_map(Clone::clone),
        }
    }
}

impl FederatedSummary {
    /// The scheduler's recorded result, with the counts at a dotted replica path.
    pub fn current(&self, replica_path: &str) -> Placement {
        let pointer = pointer(replica_path);
        let count = |cluster: &str| Some(self.counts.get(cluster)?.iter().find(|(path, _)| *path == pointer)?.1);
        let own = self.placements.iter().find(|placement| placement.controller == SCHEDULER);
        own.iter().flat_map(|own| &own.placement).map(|to| (to.cluster.clone(), count(&to.cluster))).collect()
    }

    /// The clusters that other controllers send the object to, as for a ConfigMap that follows a workload.
    pub fn placed_by_others(&self) -> impl Iterator<Item = &str> {
        let others = self.placements.iter().filter(|placement| placement.controller != SCHEDULER);
        others.flat_map(|placement| &placement.placement).map(|to| &*to.cluster)
    }

    /// As [`Self::current`], with the counts that override policies have put in place of the scheduler's.
    pub fn sent(&self, count_path: &str) -> Placement {
        let (pointer, mut placement) = (pointer(count_path), self.current(count_path));
        for (cluster, _, count) in self.patched.iter().filter(|(_, path, _)| *path == pointer) {
            placement.entry(cluster.clone()).and_modify(|own| *own = Some(*count));
        }
        placement
    }

    /// The health of its propagation, and the word for it.
    pub fn propagation(&self) -> (Health, &str) {
        let propagated = self.status.conditions.iter().find(|condition| condition.r#type == "Propagated");
        let worst = self.status.clusters.iter().min_by_key(|member| member.health());
        match (worst, propagated) {
            (Some(member), _) if member.health() < Health::Healthy => (member.health(), &member.status),
            _ if self.unreadable.is_some() => (Health::Failing, "Unreadable"),
            _ if self.pending => (Health::Working, "Scheduling"),
            (_, Some(condition)) if condition.status != "True" && !condition.reason.is_empty() => {
                (Health::Failing, &condition.reason)
            }
            _ if self.placements.iter().all(|placement| placement.placement.is_empty()) => {
                (Health::Neutral, "Not placed")
            }
            (_, Some(condition)) if condition.status == "True" && self.is_synced() => (Health::Healthy, "Propagated"),
            _ => (Health::Working, "Propagating"),
        }
    }

    pub(super) fn is_synced(&self) -> bool {
        self.generation.is_none() || self.status.synced_generation == self.generation
    }
}

pub(super) fn pointer(dotted: &str) -> String {
    format!("/{}", dotted.replace('.', "/"))
}
