//! Pods.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::body::{or_default, without_empty};
use super::container::{Container, ContainerPort};
use super::ids::POD;
use super::metadata::{Strings, meta};
use super::resources::Amounts;
use super::work::WorkSummary;
use crate::kubernetes::remove_fields;
use crate::{Meta, Model, ResourceType, Verb, from_value_strict};

/// The annotation in which a worker reports a pod's IP address.
pub const POD_IP: &str = "podling.io/pod-ip";

/// A pod. The master and the worker set the fields from `podId` on.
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
    pub pod_id: String,
    pub message: String,
    pub reason: String,
    pub scheduled_at: String,
    pub status: String,
    pub node_id: String,
    /// The master tells this only in its reply to the create.
    pub scheduling_error: String,
    pub created_at: String,
    pub started_at: String,
    pub finished_at: String,
}

impl Pod {
    /// The sum over its containers.
    pub fn requests(&self) -> Amounts {
        self.containers.iter().fold(Amounts::default(), |sum, container| sum + container.resources.requests)
    }

    /// The body of the request that creates it. It always has annotations and a restart policy: on PostgreSQL, a pod
    /// without the former loses its IP, and one without the latter freezes the endpoints of its services.
    pub(super) fn into_create(self) -> Value {
        let Self { name, namespace, labels, annotations, containers, mut restart_policy, .. } = self;
        let containers = containers.into_iter().map(Container::for_create).collect();
        or_default(&mut restart_policy, "Never");
        let pod = Self { name, namespace, labels, annotations, containers, restart_policy, ..Self::default() };
        let mut body = without_empty(&pod);
        body["annotations"] = json!(pod.annotations);
        body
    }
}

impl Model for Pod {
    const TYPE: ResourceType = ResourceType::new(POD, "", "pods", "Pods").verbs(&[Verb::Create, Verb::Delete]);
    type Summary = WorkSummary;

    fn meta(&self) -> Meta {
        meta(&self.pod_id, &self.namespace, &self.name, &self.labels, &self.created_at)
    }

    fn summary(self) -> WorkSummary {
        let ports = self.containers.iter().flat_map(|container| &container.ports);
        let host_ports = ports.filter_map(ContainerPort::on_host).collect();
        WorkSummary { requests: self.requests(), host_ports, status: self.status, node_id: self.node_id }
    }

    fn portable(document: Value) -> Value {
        let mut document = from_value_strict(&document).map_or(document, Self::into_create);
        remove_fields(&mut document, "/annotations", &[POD_IP]);
        document
    }
}
