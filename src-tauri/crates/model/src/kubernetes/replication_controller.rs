//! ReplicationControllers, which ReplicaSets have replaced.

use serde::Deserialize;

use crate::kubernetes::{ObjectMeta, PodTemplate, REPLICATION_CONTROLLER, ReplicaStatus, WorkloadSummary};
use crate::{Dependency, Meta, Model, Pairs, ResourceType, Selector};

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
    selector: Pairs,
    pub template: PodTemplate,
}

impl ReplicationControllerSpec {
    /// With none stated, the template's labels select.
    pub fn selector(&self) -> &Pairs {
        if self.selector.iter().next().is_some() { &self.selector } else { &self.template.pod.metadata.labels }
    }
}

impl Model for ReplicationController {
    const TYPE: ResourceType =
        ResourceType::new(REPLICATION_CONTROLLER, "v1", "replicationcontrollers", "Replication controllers")
            .short_name("rc");
    const POD_TEMPLATE: Option<&str> = Some("spec.template");
    type Summary = WorkloadSummary;

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn dependencies(&self) -> Vec<Dependency> {
        self.spec.template.pod.dependencies()
    }

    fn summary(self) -> WorkloadSummary {
        let Self { metadata, spec, status } = self;
        let is_old_revision = metadata.controller().is_some() && spec.replicas == Some(0);
        let selector = Some(Selector::from(spec.selector()));
        WorkloadSummary::new(selector, &spec.template, spec.replicas.unwrap_or(1), status.ready_replicas)
            .without_template_if(is_old_revision)
    }
}
