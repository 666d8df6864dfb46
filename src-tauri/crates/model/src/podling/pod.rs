//! What the master sends and takes. It stores any string in an enum, so those stay text here.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub type Strings = BTreeMap<String, String>;

pub const POD_STATUSES: [&str; 6] = ["pending", "scheduled", "running", "succeeded", "failed", "unknown"];
pub const TASK_STATUSES: [&str; 5] = ["pending", "scheduled", "running", "completed", "failed"];
pub const HEALTH_STATUSES: [&str; 3] = ["unknown", "healthy", "unhealthy"];
pub const RESTART_POLICIES: [&str; 3] = ["Never", "OnFailure", "Always"];
pub const SERVICE_TYPES: [&str; 3] = ["ClusterIP", "NodePort", "LoadBalancer"];
pub const AFFINITIES: [&str; 2] = ["None", "ClientIP"];
pub const PROTOCOLS: [&str; 2] = ["TCP", "UDP"];
pub const PROBE_TYPES: [&str; 3] = ["http", "tcp", "exec"];
pub const POD_IP: &str = "podling.io/pod-ip";

/// Fields marked `skip_serializing` are the master's and the workers' to set, and are never sent on create.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Pod {
    pub name: String,
    pub namespace: String,
    pub labels: Strings,
    pub annotations: Strings,
    pub containers: Vec<Container>,
    /// Never, OnFailure or Always. Nothing restarts under any of them.
    pub restart_policy: String,
    #[serde(flatten, skip_serializing)]
    pub state: PodState,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct PodState {
    pub pod_id: String,
    pub message: String,
    pub reason: String,
    pub scheduled_at: String,
    #[serde(flatten)]
    pub run: Run,
}

/// Where a pod or task stands.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Run {
    pub status: String,
    pub node_id: String,
    /// The master tells this only in its reply to the create.
    pub scheduling_error: String,
    pub created_at: String,
    pub started_at: String,
    pub finished_at: String,
}

impl Run {
    pub fn is_finished(&self) -> bool {
        matches!(&*self.status, "succeeded" | "completed" | "failed")
    }

    /// Placement is tried once, inside the create call.
    pub fn is_unplaced(&self) -> bool {
        self.status == "pending" && self.node_id.is_empty()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Container {
    pub name: String,
    #[serde(flatten)]
    pub process: Process,
    /// Stored, and never passed to the container.
    pub command: Vec<String>,
    /// Stored, and never passed to the container.
    pub args: Vec<String>,
    /// Stored, and never passed to the container.
    pub working_dir: String,
    pub resources: Resources,
    #[serde(flatten, skip_serializing)]
    pub state: ContainerState,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ContainerState {
    pub status: String,
    pub health_status: String,
    pub container_id: String,
    pub started_at: String,
    pub finished_at: String,
    pub exit_code: Option<i64>,
    pub error: String,
    pub restart_count: i64,
}

/// What a task and a pod's container have in common.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Process {
    /// Pulled on every run, with no registry login.
    pub image: String,
    pub env: Strings,
    pub ports: Vec<ContainerPort>,
    pub liveness_probe: Option<Probe>,
    pub readiness_probe: Option<Probe>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Task {
    pub name: String,
    #[serde(flatten)]
    pub process: Process,
    /// Never, OnFailure or Always. Nothing restarts under any of them.
    pub restart_policy: String,
    #[serde(flatten, skip_serializing)]
    pub state: TaskState,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct TaskState {
    pub task_id: String,
    pub health_status: String,
    pub container_id: String,
    pub error: String,
    /// Cannot be set.
    pub resources: Resources,
    #[serde(flatten)]
    pub run: Run,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Resources {
    pub requests: Amounts,
    /// 0 means none.
    pub limits: Amounts,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Amounts {
    /// Whole millicores.
    pub cpu: i64,
    /// Whole bytes.
    pub memory: i64,
}

impl std::ops::Add for Amounts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { cpu: self.cpu.saturating_add(other.cpu), memory: self.memory.saturating_add(other.memory) }
    }
}

impl Pod {
    pub fn requests(&self) -> Amounts {
        self.containers.iter().fold(Amounts::default(), |sum, container| sum + container.resources.requests)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ContainerPort {
    pub container_port: i64,
    /// Without one, the port is published on a random one that is never reported.
    pub host_port: i64,
    pub name: String,
    pub protocol: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Probe {
    /// http, tcp or exec.
    pub r#type: String,
    pub http_path: String,
    pub port: i64,
    pub command: Vec<String>,
    pub initial_delay_seconds: i64,
    pub period_seconds: i64,
    pub timeout_seconds: i64,
    pub success_threshold: i64,
    pub failure_threshold: i64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Service {
    pub name: String,
    pub namespace: String,
    /// ClusterIP, NodePort or LoadBalancer.
    pub r#type: String,
    pub selector: Strings,
    pub ports: Vec<ServicePort>,
    pub labels: Strings,
    pub annotations: Strings,
    pub session_affinity: String,
    #[serde(flatten, skip_serializing)]
    pub state: ServiceState,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ServiceState {
    pub service_id: String,
    pub cluster_ip: String,
    pub created_at: String,
    pub updated_at: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ServicePort {
    pub port: i64,
    pub target_port: i64,
    pub protocol: String,
    pub name: String,
    pub node_port: i64,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Endpoints {
    pub service_id: String,
    pub subsets: Vec<Subset>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Subset {
    pub addresses: Vec<Address>,
    pub not_ready_addresses: Vec<Address>,
    pub ports: Vec<ServicePort>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Address {
    pub ip: String,
    pub pod_id: String,
    pub node_id: String,
}

impl Endpoints {
    /// Each with whether it is ready.
    pub fn addresses(&self) -> impl Iterator<Item = (&Address, bool)> {
        self.subsets.iter().flat_map(|subset| {
            let ready = subset.addresses.iter().map(|address| (address, true));
            ready.chain(subset.not_ready_addresses.iter().map(|address| (address, false)))
        })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Node {
    pub node_id: String,
    pub hostname: String,
    pub port: i64,
    pub status: String,
    pub running_tasks: i64,
    pub last_heartbeat: String,
    pub resources: NodeResources,
    /// Task slots, on the early masters that know no resources.
    pub capacity: Option<i64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct NodeResources {
    pub capacity: Amounts,
    pub allocatable: Amounts,
    /// The master never updates this.
    pub used: Amounts,
}

/// A node as it is registered.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Registration {
    /// Where the master, and this app for logs, reach the worker.
    pub hostname: String,
    pub port: i64,
    /// A quantity in quotes, such as "2" or "500m".
    pub cpu: String,
    /// A quantity in quotes, such as "4Gi".
    pub memory: String,
}
