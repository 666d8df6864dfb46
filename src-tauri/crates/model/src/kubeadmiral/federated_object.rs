//! FederatedObject and CollectedStatus: what KubeAdmiral has recorded about one workload.

use std::collections::{BTreeMap, HashMap};

use qd_manifest::Json;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::annotations::{self, Migration, Pressure};
use super::{Condition, Workload};
use crate::{Health, from_value_strict};

const SCHEDULER: &str = "kubeadmiral.io/global-scheduler";

/// Cluster to replica count. `None` sends the object with its own count.
pub type Placement = BTreeMap<String, Option<i64>>;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(extend("required" = ["template"]))]
pub struct ObjectSpec {
    pub template: Value,
    pub placements: Vec<ControllerPlacement>,
    pub overrides: Vec<ControllerOverrides>,
    pub follows: Vec<Value>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ControllerPlacement {
    pub controller: String,
    pub placement: Vec<ClusterRef>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ClusterRef {
    pub cluster: String,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ControllerOverrides {
    pub controller: String,
    pub clusters: Vec<ClusterPatches>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ClusterPatches {
    pub cluster: String,
    pub patches: Vec<Patch>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Patch {
    pub op: String,
    pub path: String,
    pub value: Value,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ObjectStatus {
    pub synced_generation: Option<i64>,
    pub conditions: Vec<Condition>,
    pub clusters: Vec<MemberSync>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct MemberSync {
    pub cluster: String,
    pub status: String,
    pub last_observed_generation: i64,
}

impl MemberSync {
    pub fn health(&self) -> Health {
        match &*self.status {
            "OK" => Health::Healthy,
            "PendingCreate" | "WaitingForRemoval" | "WaitingForCascadingDeletion" => Health::Working,
            _ => Health::Failing,
        }
    }
}

/// A FederatedObject or ClusterFederatedObject.
#[derive(Debug)]
pub struct Federated {
    pub name: String,
    /// The source object, as of the last time that KubeAdmiral copied it.
    pub source: Workload,
    pub placements: Vec<ControllerPlacement>,
    /// The scheduler's integer patches: cluster to paths and values.
    counts: HashMap<String, Vec<(String, i64)>>,
    /// The paths that other controllers patch, by cluster.
    patched: Vec<(String, String)>,
    pub status: ObjectStatus,
    pub generation: Option<i64>,
    /// `None` where the annotation does not parse.
    pub pressure: Option<Pressure>,
    pub applied_migration: Option<Migration>,
    pub pending: bool,
    pub deferred: Option<String>,
}

impl Federated {
    pub fn read(object: &Value) -> Self {
        let spec: ObjectSpec = from_value_strict(object.at("spec")).unwrap_or_default();
        let note = |key: &str| object.at("metadata.annotations")[key].as_str();
        let (mut counts, mut patched) = (HashMap::new(), Vec::new());
        for overrides in spec.overrides {
            for ClusterPatches { cluster, patches } in overrides.clusters {
                if overrides.controller == SCHEDULER {
                    let replacing = patches.into_iter().filter(|patch| matches!(&*patch.op, "" | "replace"));
                    let numbers = replacing.filter_map(|patch| Some((patch.path, patch.value.as_i64()?)));
                    counts.entry(cluster).or_insert_with(Vec::new).extend(numbers);
                } else {
                    patched.extend(patches.into_iter().map(|patch| (cluster.clone(), patch.path)));
                }
            }
        }
        let pending = note(annotations::PENDING_CONTROLLERS).and_then(|text| serde_json::from_str::<Value>(text).ok());
        Self {
            name: object.text("metadata.name").to_owned(),
            source: Workload::read(&source(spec.template, object)),
            placements: spec.placements,
            counts,
            patched,
            status: from_value_strict(object.at("status")).unwrap_or_default(),
            generation: object.int("metadata.generation"),
            pressure: note(annotations::AUTO_MIGRATION).map_or_else(|| Some(Pressure::default()), Pressure::parse),
            applied_migration: note(annotations::APPLIED_MIGRATION)
                .map_or_else(|| Some(Migration::default()), Migration::parse_applied),
            pending: pending.is_some_and(|groups| !groups.list("").is_empty()),
            deferred: note(annotations::DEFERRED_REASONS).filter(|text| !text.is_empty()).map(str::to_owned),
        }
    }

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

    /// The clusters where an override policy changes the replica count after scheduling.
    pub fn overridden(&self, replica_path: &str) -> Vec<&str> {
        let pointer = pointer(replica_path);
        self.patched.iter().filter(|(_, path)| *path == pointer).map(|(cluster, _)| &**cluster).collect()
    }

    pub fn propagation(&self) -> (Health, &str) {
        let propagated = self.status.conditions.iter().find(|condition| condition.r#type == "Propagated");
        let worst = self.status.clusters.iter().min_by_key(|member| member.health());
        match (worst, propagated) {
            (Some(member), _) if member.health() < Health::Healthy => (member.health(), &member.status),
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

    fn is_synced(&self) -> bool {
        self.generation.is_none() || self.status.synced_generation == self.generation
    }
}

fn pointer(dotted: &str) -> String {
    format!("/{}", dotted.replace('.', "/"))
}

/// KubeAdmiral moves its own labels and annotations from the template to the object that wraps it.
fn source(mut template: Value, wrapper: &Value) -> Value {
    let mut metadata = template.at("metadata").as_object().cloned().unwrap_or_default();
    for part in ["labels", "annotations"] {
        let both = template.at("metadata").entries(part).chain(wrapper.at("metadata").entries(part));
        metadata.insert(part.to_owned(), both.map(|(key, value)| (key, value.clone())).collect());
    }
    metadata.insert("namespace".to_owned(), wrapper.at("metadata.namespace").clone());
    if let Some(template) = template.as_object_mut() {
        template.insert("metadata".to_owned(), metadata.into());
    }
    template
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct MemberFields {
    pub cluster: String,
    pub collected_fields: Value,
    pub error: String,
}

/// What one member last reported of a workload.
#[derive(Clone, Debug, PartialEq)]
pub struct MemberReport {
    pub ready: Option<i64>,
    pub error: Option<String>,
}

/// A CollectedStatus or ClusterCollectedStatus, by cluster.
#[derive(Debug)]
pub struct Collected(pub BTreeMap<String, MemberReport>);

impl Collected {
    pub fn read(object: &Value) -> Self {
        let members: Vec<MemberFields> = from_value_strict(object.at("clusters")).unwrap_or_default();
        let report = |MemberFields { cluster, collected_fields: fields, error }| {
            // Kubernetes leaves a count of 0 out.
            let none_ready = fields.int("spec.replicas").map(|_| 0);
            let ready = fields.int("status.readyReplicas").or(fields.int("status.numberReady")).or(none_ready);
            (cluster, MemberReport { ready, error: Some(error).filter(|error: &String| !error.is_empty()) })
        };
        Self(members.into_iter().map(report).collect())
    }
}

/// `east 3, west 2`, or just the names where replicas are not divided.
pub fn show_placement(placement: &Placement) -> String {
    let part = |(name, count): (&String, &Option<i64>)| count.map_or(name.clone(), |count| format!("{name} {count}"));
    placement.iter().map(part).collect::<Vec<_>>().join(", ")
}
