//! ReplicationControllers, which ReplicaSets have replaced.

use serde::Deserialize;

use crate::kubernetes::{ObjectMeta, PodTemplate, REPLICATION_CONTROLLER, ReplicaStatus};
use crate::{Meta, Model, Pairs, ResourceType};

/// A ReplicationController.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ReplicationController {
    pub metadata: ObjectMeta,
    pub spec: ReplicationControllerSpec,
    pub status: ReplicaStatus,
}

/// The pods that a ReplicationController runs.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ReplicationControllerSpec {
    pub replicas: Option<i64>,
    /// With none, the template's labels select.
    pub selector: Pairs,
    pub template: PodTemplate,
}

impl Model for ReplicationController {
    const TYPE: ResourceType =
        ResourceType::new(REPLICATION_CONTROLLER, "v1", "replicationcontrollers", "Replication controllers")
            .short_name("rc");
    type Summary = ();

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) {}
}
