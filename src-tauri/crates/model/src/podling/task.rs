//! Tasks.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::body::without_empty;
use super::container::{ContainerPort, Probe, Process};
use super::ids::TASK;
use super::metadata::{Strings, meta};
use super::resources::{Amounts, Resources};
use super::work::WorkSummary;
use crate::{Meta, Model, ResourceType, Verb, from_value_strict};

/// One container that runs outside any pod. The master and the worker set the fields from `taskId` on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Task {
    pub name: String,
    /// Pulled on every run, with no registry login.
    pub image: String,
    pub env: Strings,
    pub ports: Vec<ContainerPort>,
    pub liveness_probe: Option<Probe>,
    pub readiness_probe: Option<Probe>,
    /// Never, OnFailure or Always. Nothing restarts under any of them.
    pub restart_policy: String,
    pub task_id: String,
    pub health_status: String,
    pub container_id: String,
    pub error: String,
    /// Cannot be set.
    pub resources: Resources,
    pub status: String,
    pub node_id: String,
    /// The master tells this only in its reply to the create.
    pub scheduling_error: String,
    pub created_at: String,
    pub started_at: String,
    pub finished_at: String,
}

impl Task {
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

    /// The body of the request that creates it.
    pub(super) fn into_create(self) -> Value {
        without_empty(&Self {
            name: self.name,
            image: self.image,
            env: self.env,
            ports: self.ports,
            liveness_probe: self.liveness_probe.map(Probe::with_thresholds),
            readiness_probe: self.readiness_probe.map(Probe::with_thresholds),
            restart_policy: self.restart_policy,
            ..Self::default()
        })
    }
}

impl Model for Task {
    const TYPE: ResourceType = ResourceType::new(TASK, "", "tasks", "Tasks").cluster_wide().verbs(&[Verb::Create]);
    type Summary = WorkSummary;

    fn meta(&self) -> Meta {
        meta(&self.task_id, "", &self.name, &Strings::new(), &self.created_at)
    }

    fn summary(self) -> WorkSummary {
        let host_ports = self.ports.iter().filter_map(ContainerPort::on_host).collect();
        WorkSummary { status: self.status, node_id: self.node_id, requests: Amounts::default(), host_ports }
    }

    fn portable(document: Value) -> Value {
        from_value_strict(&document).map_or(document, Self::into_create)
    }
}
