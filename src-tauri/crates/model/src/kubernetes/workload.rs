//! What the kinds that run pods from a template have in common.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde::Deserialize;
use serde_json::Value;

use crate::kubernetes::{Conditions, Pod, PodNetwork};
use crate::{IntOrString, Labels, Selector, from_value};

/// The pod that a workload makes copies of.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "Value")]
pub struct PodTemplate {
    pub pod: Pod,
    /// Covers every field, also those that the model leaves out.
    hash: u64,
}

impl From<Value> for PodTemplate {
    fn from(template: Value) -> Self {
        Self { pod: from_value(&template), hash: fingerprint(&template) }
    }
}

/// The order of keys and null fields make no difference.
fn fingerprint(value: &Value) -> u64 {
    let mut hasher = DefaultHasher::new();
    match value {
        Value::Object(map) => {
            let mut fields: Vec<_> = map.iter().filter(|(_, field)| !field.is_null()).collect();
            fields.sort_by_key(|(key, _)| *key);
            fields.into_iter().for_each(|(key, field)| (key, fingerprint(field)).hash(&mut hasher));
        }
        Value::Array(items) => items.iter().for_each(|item| fingerprint(item).hash(&mut hasher)),
        scalar => scalar.hash(&mut hasher),
    }
    hasher.finish()
}

/// The status of a Deployment, a StatefulSet or a ReplicaSet.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ReplicaStatus {
    pub observed_generation: Option<i64>,
    pub replicas: i64,
    pub ready_replicas: i64,
    pub updated_replicas: i64,
    pub conditions: Conditions,
}

/// How a workload replaces its pods.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct UpdateStrategy {
    #[serde(rename = "type")]
    pub name: String,
    pub rolling_update: RollingUpdate,
}

/// The limits of a rolling update.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RollingUpdate {
    pub max_surge: Option<IntOrString>,
    pub max_unavailable: Option<IntOrString>,
    /// Pods of a StatefulSet that are numbered below this are not updated.
    pub partition: i64,
}

impl UpdateStrategy {
    /// Whether old pods stay until someone acts.
    pub fn is_manual(&self) -> bool {
        self.name == "OnDelete" || self.rolling_update.partition > 0
    }
}

/// What previews and dashboards need to know of any workload.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WorkloadSummary {
    /// `None` selects no pod.
    pub selector: Option<Selector>,
    /// How many pods it runs at once. For a DaemonSet, as its status last said.
    pub replicas: i64,
    pub ready: i64,
    /// Equal for equal pod templates: a change of it replaces the pods.
    pub template_hash: u64,
    /// Whether the template sets `nodeName`, so that its pods never move.
    pub names_node: bool,
    /// The labels and the ports of the pods that it makes.
    pub pod_labels: Labels,
    pub network: PodNetwork,
}

impl WorkloadSummary {
    pub(super) fn new(selector: Option<Selector>, template: &PodTemplate, replicas: i64, ready: i64) -> Self {
        Self {
            selector,
            replicas: replicas.clamp(0, i32::MAX.into()),
            ready,
            template_hash: template.hash,
            names_node: !template.pod.spec.node_name.is_empty(),
            pod_labels: Labels::from(&template.pod.metadata.labels),
            network: PodNetwork::from(&template.pod.spec),
        }
    }
}
