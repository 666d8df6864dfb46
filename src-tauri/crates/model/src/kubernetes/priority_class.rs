//! PriorityClasses.

use serde::Deserialize;

use crate::kubernetes::{ObjectMeta, PRIORITY_CLASS};
use crate::{Meta, Model, ResourceType};

/// A PriorityClass.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PriorityClass {
    pub metadata: ObjectMeta,
    pub value: Option<i64>,
    pub global_default: bool,
    /// `Never`, or else its pods may preempt others.
    pub preemption_policy: String,
    pub description: String,
}

impl Model for PriorityClass {
    const TYPE: ResourceType =
        ResourceType::new(PRIORITY_CLASS, "scheduling.k8s.io/v1", "priorityclasses", "Priority classes")
            .cluster_wide()
            .short_name("pc");
    type Summary = Self;

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) -> Self {
        Self { metadata: ObjectMeta::default(), description: String::new(), ..self }
    }
}
