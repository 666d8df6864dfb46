//! DaemonSets.

use serde::Deserialize;

use crate::kubernetes::{Conditions, DAEMON_SET, ObjectMeta, PodTemplate, UpdateStrategy, WorkloadSummary};
use crate::{Dependency, Meta, Model, ResourceType, Selector};

/// A DaemonSet.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DaemonSet {
    pub metadata: ObjectMeta,
    pub spec: DaemonSetSpec,
    pub status: DaemonSetStatus,
}

/// The pod that a DaemonSet runs on each node.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DaemonSetSpec {
    pub selector: Option<Selector>,
    pub template: PodTemplate,
    pub update_strategy: UpdateStrategy,
}

/// A DaemonSet's counts of nodes.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DaemonSetStatus {
    pub observed_generation: Option<i64>,
    pub desired_number_scheduled: i64,
    pub current_number_scheduled: i64,
    pub number_ready: i64,
    pub updated_number_scheduled: i64,
    pub conditions: Conditions,
}

impl Model for DaemonSet {
    const TYPE: ResourceType = ResourceType::new(DAEMON_SET, "apps/v1", "daemonsets", "Daemon sets").short_name("ds");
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
        WorkloadSummary::new(spec.selector, &spec.template, status.desired_number_scheduled, status.number_ready)
            .with_template(|template| template.needs_surge = spec.update_strategy.needs_surge(1, [0, 0]))
            .rolling_unless(spec.update_strategy.is_manual())
    }
}
