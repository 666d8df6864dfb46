//! APIServices and ComponentStatuses, which say whether the parts of a control plane answer.

use serde::Deserialize;

use crate::kubernetes::{API_SERVICE, AnyStatus, COMPONENT_STATUS, ObjectMeta, ObjectReference};
use crate::{Meta, Model, ResourceType};

/// An APIService.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ApiService {
    pub metadata: ObjectMeta,
    pub spec: ApiServiceSpec,
    pub status: AnyStatus,
}

/// Who serves an API.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ApiServiceSpec {
    /// `None` for the API server itself.
    pub service: Option<ObjectReference>,
}

/// A ComponentStatus.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ComponentStatus {
    pub metadata: ObjectMeta,
    pub conditions: Vec<ComponentCondition>,
}

/// The answer to a component's health check.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ComponentCondition {
    #[serde(rename = "type")]
    pub name: String,
    pub status: String,
    pub message: String,
    pub error: String,
}

impl Model for ApiService {
    const TYPE: ResourceType =
        ResourceType::new(API_SERVICE, "apiregistration.k8s.io/v1", "apiservices", "API services").cluster_wide();
    type Summary = ();

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) {}
}

impl Model for ComponentStatus {
    const TYPE: ResourceType = ResourceType::new(COMPONENT_STATUS, "v1", "componentstatuses", "Component statuses")
        .cluster_wide()
        .short_name("cs")
        .verbs(&[]);
    type Summary = ();

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) {}
}
