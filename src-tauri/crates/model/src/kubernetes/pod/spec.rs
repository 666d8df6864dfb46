//! A pod's spec and status.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Map, Value};

use crate::kubernetes::{
    Affinity, Claim, Conditions, Container, ContainerStatus, LocalReference, PodOs, PodSecurityContext,
    ResourceRequirements, SpreadConstraint, TolerationSpec,
};
use crate::{Pairs, Scalar, Time, from_value};

/// What a pod runs, and where it may.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodSpec {
    pub containers: Vec<Container>,
    pub init_containers: Vec<Container>,
    pub ephemeral_containers: Vec<Container>,
    pub volumes: Vec<PodVolume>,
    pub resources: Option<ResourceRequirements>,
    pub overhead: Option<Pairs>,
    pub resource_claims: Vec<IgnoredAny>,
    pub restart_policy: String,
    pub runtime_class_name: String,
    pub service_account_name: String,
    /// The old name of `serviceAccountName`, which the server still honours.
    pub service_account: String,
    pub image_pull_secrets: Vec<LocalReference>,
    pub host_network: bool,
    #[serde(rename = "hostPID")]
    pub host_pid: bool,
    #[serde(rename = "hostIPC")]
    pub host_ipc: bool,
    pub os: PodOs,
    pub security_context: PodSecurityContext,
    pub active_deadline_seconds: Option<i64>,
    pub node_name: String,
    pub node_selector: Pairs,
    pub affinity: Affinity,
    pub tolerations: Vec<TolerationSpec>,
    pub topology_spread_constraints: Vec<SpreadConstraint>,
    pub scheduling_gates: Vec<SchedulingGate>,
    pub scheduler_name: String,
    pub priority: Option<i64>,
    pub priority_class_name: String,
    pub preemption_policy: String,
}

/// Keeps a pod from being scheduled until it is removed.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SchedulingGate {
    pub name: String,
}

/// One of a pod's volumes.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "Map<String, Value>")]
pub struct PodVolume {
    pub name: String,
    /// By type, such as `configMap`. A valid volume has at most one.
    pub sources: BTreeMap<String, VolumeSource>,
}

/// With `#[serde(flatten)]`, one misshapen setting would cost the whole volume.
impl From<Map<String, Value>> for PodVolume {
    fn from(fields: Map<String, Value>) -> Self {
        let name = fields.get("name").map(from_value).unwrap_or_default();
        let sources = fields.into_iter().filter(|(_, settings)| settings.is_object());
        Self { name, sources: sources.map(|(source, settings)| (source, from_value(&settings))).collect() }
    }
}

/// The settings of a volume's source. Each type of source fills in only some of the fields.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct VolumeSource {
    pub name: Scalar,
    pub claim_name: Scalar,
    pub secret_name: Scalar,
    pub path: Scalar,
    pub read_only: bool,
    pub volume_claim_template: Option<Box<Claim>>,
    pub pd_name: Scalar,
    #[serde(rename = "volumeID")]
    pub volume_id: Scalar,
    pub iqn: Scalar,
    pub image: Scalar,
    pub pool: Scalar,
    pub optional: bool,
    pub items: Vec<KeyPath>,
    pub sources: Vec<Projection>,
    pub secret_ref: LocalReference,
    pub node_publish_secret_ref: LocalReference,
}

/// The file that one key of a ConfigMap or a Secret becomes.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct KeyPath {
    pub key: Scalar,
    pub path: Scalar,
}

/// One source of a projected volume.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Projection {
    pub config_map: Option<Box<VolumeSource>>,
    pub secret: Option<Box<VolumeSource>>,
}

/// What the scheduler and the kubelet report of a pod.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodStatus {
    pub phase: String,
    pub reason: String,
    pub message: String,
    #[serde(rename = "podIP")]
    pub pod_ip: String,
    #[serde(rename = "podIPs")]
    pub pod_ips: Vec<PodAddress>,
    pub qos_class: String,
    pub start_time: Time,
    pub nominated_node_name: String,
    /// Where servers before 1.33 report a resize.
    pub resize: String,
    pub conditions: Conditions,
    pub container_statuses: Vec<ContainerStatus>,
    pub init_container_statuses: Vec<ContainerStatus>,
    pub ephemeral_container_statuses: Vec<ContainerStatus>,
}

/// One of a pod's addresses.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct PodAddress {
    pub ip: String,
}

impl PodStatus {
    /// Whether the pod has succeeded or failed.
    pub fn is_finished(&self) -> bool {
        matches!(&*self.phase, "Succeeded" | "Failed")
    }
}
