//! Deployments.

use serde::Deserialize;

use crate::kubernetes::{DEPLOYMENT, ObjectMeta, PodTemplate, ReplicaStatus, UpdateStrategy, WorkloadSummary};
use crate::{Dependency, Meta, Model, ResourceType, Selector};

/// A Deployment.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Deployment {
    pub metadata: ObjectMeta,
    pub spec: DeploymentSpec,
    pub status: ReplicaStatus,
}

/// The pods that a Deployment runs, and how it replaces them.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DeploymentSpec {
    pub replicas: Option<i64>,
    pub paused: bool,
    pub selector: Option<Selector>,
    pub strategy: UpdateStrategy,
    pub template: PodTemplate,
}

impl Model for Deployment {
    const TYPE: ResourceType =
        ResourceType::new(DEPLOYMENT, "apps/v1", "deployments", "Deployments").short_name("deploy");
    const POD_TEMPLATE: Option<&str> = Some("spec.template");
    type Summary = WorkloadSummary;

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn dependencies(&self) -> Vec<Dependency> {
        self.spec.template.pod.dependencies()
    }

    fn summary(self) -> WorkloadSummary {
        let Self { spec, status, .. } = self;
        let replicas = spec.replicas.unwrap_or(1);
        WorkloadSummary::new(spec.selector, &spec.template, replicas, status.ready_replicas)
            .rolling_unless(spec.paused)
            .with_template(|template| template.needs_surge = spec.strategy.needs_surge(replicas, [25, 25]))
    }
}
