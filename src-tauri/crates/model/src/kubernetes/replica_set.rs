//! ReplicaSets.

use serde::Deserialize;

use crate::kubernetes::{ObjectMeta, PodTemplate, REPLICA_SET, ReplicaStatus, WorkloadSummary};
use crate::{Dependency, Meta, Model, ResourceType, Selector};

/// The annotation in which a Deployment and its ReplicaSets keep the number of their revision.
pub const REVISION_ANNOTATION: &str = "deployment.kubernetes.io/revision";

/// A ReplicaSet.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ReplicaSet {
    pub metadata: ObjectMeta,
    pub spec: ReplicaSetSpec,
    pub status: ReplicaStatus,
}

/// The pods that a ReplicaSet runs.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ReplicaSetSpec {
    pub replicas: Option<i64>,
    pub selector: Option<Selector>,
    pub template: PodTemplate,
}

impl Model for ReplicaSet {
    const TYPE: ResourceType =
        ResourceType::new(REPLICA_SET, "apps/v1", "replicasets", "Replica sets").short_name("rs");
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
        let is_revision =
            metadata.controller().is_some_and(|owner| owner.kind == "Deployment" || spec.replicas == Some(0));
        let revision = metadata.annotations.get(REVISION_ANNOTATION).and_then(|number| number.parse().ok());
        let summary =
            WorkloadSummary::new(spec.selector, &spec.template, spec.replicas.unwrap_or(1), status.ready_replicas);
        WorkloadSummary { revision, ..summary }.without_template_if(is_revision)
    }
}
