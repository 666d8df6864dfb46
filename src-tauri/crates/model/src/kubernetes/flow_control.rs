//! FlowSchemas and PriorityLevelConfigurations, by which the API server shares itself out.

use serde::Deserialize;

use crate::kubernetes::{AnyStatus, FLOW_SCHEMA, LocalReference, ObjectMeta, PRIORITY_LEVEL};
use crate::{Meta, Model, ResourceType};

const API_VERSION: &str = "flowcontrol.apiserver.k8s.io/v1";

/// A FlowSchema.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FlowSchema {
    pub metadata: ObjectMeta,
    pub spec: FlowSchemaSpec,
    pub status: AnyStatus,
}

/// The priority level that matching requests get.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FlowSchemaSpec {
    pub priority_level_configuration: LocalReference,
    /// Zero stands for the default.
    pub matching_precedence: i64,
    pub distinguisher_method: FlowDistinguisher,
}

/// How requests are divided into flows.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FlowDistinguisher {
    #[serde(rename = "type")]
    pub name: String,
}

/// A PriorityLevelConfiguration.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PriorityLevel {
    pub metadata: ObjectMeta,
    pub spec: PriorityLevelSpec,
}

/// Whether a level is limited, and how.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PriorityLevelSpec {
    #[serde(rename = "type")]
    pub level_type: String,
    pub limited: Option<LevelLimits>,
}

/// A level's share of the server.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LevelLimits {
    pub nominal_concurrency_shares: Option<i64>,
    pub limit_response: LimitResponse,
}

/// What becomes of requests beyond a level's share.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LimitResponse {
    pub queuing: Option<Queuing>,
}

/// A level's queues. Zero stands for the default.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Queuing {
    pub queues: i64,
    pub hand_size: i64,
    pub queue_length_limit: i64,
}

impl Model for FlowSchema {
    const TYPE: ResourceType =
        ResourceType::new(FLOW_SCHEMA, API_VERSION, "flowschemas", "Flow schemas").cluster_wide();
    type Summary = ();

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) {}
}

impl Model for PriorityLevel {
    const TYPE: ResourceType =
        ResourceType::new(PRIORITY_LEVEL, API_VERSION, "prioritylevelconfigurations", "Priority levels").cluster_wide();
    type Summary = ();

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) {}
}
