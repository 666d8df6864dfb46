//! A pod's containers, as they are asked for and as they run.

use crate::kubernetes::{Handler, Lifecycle, SecurityContext};
use crate::scalars::Stated;
use crate::{Pairs, Time};
use serde::Deserialize;

/// One container of a pod's spec.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Container {
    pub name: String,
    pub image: String,
    pub command: Vec<String>,
    pub args: Vec<String>,
    pub ports: Vec<ContainerPort>,
    pub env: Vec<EnvVar>,
    pub env_from: Vec<EnvFrom>,
    pub volume_mounts: Vec<VolumeMount>,
    pub resources: ResourceRequirements,
    pub resize_policy: Vec<ResizePolicy>,
    pub restart_policy: String,
    pub startup_probe: Option<Handler>,
    pub readiness_probe: Option<Handler>,
    pub liveness_probe: Option<Handler>,
    pub lifecycle: Lifecycle,
    pub security_context: SecurityContext,
}

impl Container {
    /// Whether an init container keeps running beside the others.
    pub fn is_sidecar(&self) -> bool {
        self.restart_policy == "Always"
    }
}

/// Whether a container restarts when one of its resources is resized.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ResizePolicy {
    pub resource_name: String,
    pub restart_policy: String,
}

/// An environment variable. Its own value is never read.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct EnvVar {
    pub value_from: Option<Box<EnvSource>>,
}

/// The object that a variable's value comes from.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct EnvSource {
    pub config_map_key_ref: Option<KeyReference>,
    pub secret_key_ref: Option<KeyReference>,
}

/// One key of a ConfigMap or a Secret.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct KeyReference {
    pub name: String,
    pub key: String,
    pub optional: bool,
}

/// An object whose keys all become variables.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct EnvFrom {
    pub config_map_ref: Option<DataReference>,
    pub secret_ref: Option<DataReference>,
}

/// A whole ConfigMap or Secret.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DataReference {
    pub name: String,
    pub optional: bool,
}

/// A container's use of one of the pod's volumes.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct VolumeMount {
    pub name: String,
    pub sub_path: String,
    pub sub_path_expr: String,
}

/// A port that a container listens on.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ContainerPort {
    pub name: String,
    pub protocol: String,
    pub container_port: Option<i64>,
    pub host_port: Option<i64>,
    #[serde(rename = "hostIP")]
    pub host_ip: String,
}

/// The requests and limits of a container, a pod or a claim.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ResourceRequirements {
    pub requests: Pairs,
    pub limits: Pairs,
}

/// What the kubelet reports of a container.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ContainerStatus {
    pub name: String,
    pub ready: bool,
    pub started: bool,
    pub restart_count: i64,
    pub state: ContainerState,
    pub last_state: ContainerState,
    /// What the container runs with, which differs from its spec during a resize.
    pub resources: Option<ResourceRequirements>,
    /// The requests that the kubelet has accepted.
    pub allocated_resources: Pairs,
}

/// At most one of these is set.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ContainerState {
    pub waiting: Waiting,
    pub running: Option<Running>,
    pub terminated: Option<Terminated>,
}

/// Why a container has not started.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Waiting {
    pub reason: String,
    pub message: String,
}

/// Since when a container runs.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Running {
    pub started_at: Time,
}

/// How a container ended.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Terminated {
    pub reason: String,
    pub message: String,
    pub exit_code: i64,
    pub signal: i64,
}

impl Terminated {
    /// The reason as kubectl prints it.
    pub fn printed_reason(&self) -> String {
        match (self.reason.stated(), self.signal) {
            (Some(reason), _) => reason.to_owned(),
            (None, 0) => format!("ExitCode:{}", self.exit_code),
            (None, signal) => format!("Signal:{signal}"),
        }
    }
}
