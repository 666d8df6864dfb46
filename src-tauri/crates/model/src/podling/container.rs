//! A pod's containers, and the parts of them that a task has too.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::metadata::Strings;
use super::resources::Resources;

/// One container of a pod. The worker sets the fields from `status` on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Container {
    pub name: String,
    /// Pulled on every run, with no registry login.
    pub image: String,
    pub env: Strings,
    pub ports: Vec<ContainerPort>,
    pub liveness_probe: Option<Probe>,
    pub readiness_probe: Option<Probe>,
    /// Stored, and never passed to the container.
    pub command: Vec<String>,
    /// Stored, and never passed to the container.
    pub args: Vec<String>,
    /// Stored, and never passed to the container.
    pub working_dir: String,
    pub resources: Resources,
    pub status: String,
    pub health_status: String,
    pub container_id: String,
    pub started_at: String,
    pub finished_at: String,
    pub exit_code: Option<i64>,
    pub error: String,
    pub restart_count: i64,
}

/// What a container or a task runs.
#[derive(Clone, Copy, Debug)]
pub struct Process<'a> {
    pub image: &'a str,
    pub env: &'a Strings,
    pub ports: &'a [ContainerPort],
    pub liveness_probe: Option<&'a Probe>,
    pub readiness_probe: Option<&'a Probe>,
}

/// A port that a container listens on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ContainerPort {
    pub container_port: i64,
    /// Without one, the port is published on a random one that is never reported.
    pub host_port: i64,
    pub name: String,
    pub protocol: String,
}

/// A port on a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct HostPort {
    number: i64,
    is_udp: bool,
}

/// A health check.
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

impl Container {
    /// The fields that a task and a container have in common.
    pub fn process(&self) -> Process<'_> {
        let Self { image, env, ports, liveness_probe, readiness_probe, .. } = self;
        Process {
            image,
            env,
            ports,
            liveness_probe: liveness_probe.as_ref(),
            readiness_probe: readiness_probe.as_ref(),
        }
    }

    /// The container as it is sent on create, without what the worker sets.
    pub(super) fn for_create(self) -> Self {
        Self {
            name: self.name,
            image: self.image,
            env: self.env,
            ports: self.ports,
            liveness_probe: self.liveness_probe.map(Probe::with_thresholds),
            readiness_probe: self.readiness_probe.map(Probe::with_thresholds),
            command: self.command,
            args: self.args,
            working_dir: self.working_dir,
            resources: self.resources,
            ..Self::default()
        }
    }
}

impl ContainerPort {
    /// The port that it takes on the node; `None` where Docker picks one.
    pub fn on_host(&self) -> Option<HostPort> {
        let is_udp = self.protocol.eq_ignore_ascii_case("udp");
        (self.host_port != 0).then_some(HostPort { number: self.host_port, is_udp })
    }
}

impl Probe {
    /// Fills in the default thresholds. A worker silently refuses a task whose probe lacks either.
    pub(super) fn with_thresholds(mut self) -> Self {
        for (threshold, default) in [(&mut self.success_threshold, 1), (&mut self.failure_threshold, 3)] {
            if *threshold == 0 {
                *threshold = default;
            }
        }
        self
    }
}
