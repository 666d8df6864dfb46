//! HorizontalPodAutoscalers.

use serde::Deserialize;

use crate::kubernetes::{AUTOSCALER, ObjectMeta, ObjectReference};
use crate::{Dependency, Meta, Model, Purpose, ResourceType};

/// A HorizontalPodAutoscaler.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Autoscaler {
    pub metadata: ObjectMeta,
    pub spec: AutoscalerSpec,
    pub status: AutoscalerStatus,
}

/// The workload that an autoscaler scales, and its bounds.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AutoscalerSpec {
    pub scale_target_ref: ObjectReference,
    pub min_replicas: Option<i64>,
    pub max_replicas: Option<i64>,
}

/// What an autoscaler last saw.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AutoscalerStatus {
    pub current_replicas: Option<i64>,
}

impl Model for Autoscaler {
    const TYPE: ResourceType =
        ResourceType::new(AUTOSCALER, "autoscaling/v2", "horizontalpodautoscalers", "Autoscalers").short_name("hpa");
    type Summary = AutoscalerSpec;

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn dependencies(&self) -> Vec<Dependency> {
        let target = self.spec.scale_target_ref.owner();
        target.and_then(|it| Dependency::on(&it.kind, &it.name, Purpose::ScaleTarget)).into_iter().collect()
    }

    fn summary(self) -> AutoscalerSpec {
        self.spec
    }
}
