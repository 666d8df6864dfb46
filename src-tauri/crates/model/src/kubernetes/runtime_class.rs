//! RuntimeClasses.

use serde::Deserialize;

use crate::kubernetes::{ObjectMeta, RUNTIME_CLASS, TolerationSpec};
use crate::{Meta, Model, Pairs, ResourceType};

/// A RuntimeClass.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RuntimeClass {
    pub metadata: ObjectMeta,
    pub handler: String,
    pub overhead: Option<RuntimeOverhead>,
    pub scheduling: RuntimeScheduling,
}

/// What the runtime itself takes for each pod.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RuntimeOverhead {
    pub pod_fixed: Pairs,
}

/// What is added to each pod so that it lands on a node with this runtime.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RuntimeScheduling {
    pub node_selector: Pairs,
    pub tolerations: Vec<TolerationSpec>,
}

impl Model for RuntimeClass {
    const TYPE: ResourceType =
        ResourceType::new(RUNTIME_CLASS, "node.k8s.io/v1", "runtimeclasses", "Runtime classes").cluster_wide();
    type Summary = Self;

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) -> Self {
        Self { metadata: ObjectMeta::default(), ..self }
    }
}
