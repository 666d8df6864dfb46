//! A Kubernetes object of any kind.

use serde::Deserialize;

use crate::kubernetes::{Condition, Conditions, ObjectMeta};
use crate::{Meta, Model, ResourceType};

/// The fields that kinds share by convention. It is also the model of every kind that has none of its own.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AnyObject {
    pub metadata: ObjectMeta,
    pub spec: AnySpec,
    pub status: AnyStatus,
}

/// The `spec` of a kind that can be scaled.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AnySpec {
    pub replicas: Option<i64>,
}

/// The `status` of a kind that reports conditions.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AnyStatus {
    pub conditions: Conditions,
}

impl Model for AnyObject {
    const TYPE: ResourceType = ResourceType::new("", "", "", "");
    /// Its `Ready` condition, if that is false.
    type Summary = Option<Box<Condition>>;

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) -> Self::Summary {
        self.status.conditions.failing("Ready").cloned().map(Box::new)
    }
}
