//! CollectedStatus and ClusterCollectedStatus: what each member cluster reports of one workload.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{API_VERSION, CLUSTER_COLLECTED, COLLECTED};
use crate::kubernetes::ObjectMeta;
use crate::{Meta, Model, ResourceType};

/// A CollectedStatus.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CollectedStatus {
    pub metadata: ObjectMeta,
    pub clusters: Vec<MemberFields>,
}

impl Model for CollectedStatus {
    const TYPE: ResourceType =
        ResourceType::new(COLLECTED, API_VERSION, "collectedstatuses", "Collected statuses").short_name("cs");
    type Summary = MemberReports;

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) -> Self::Summary {
        let report = |MemberFields { cluster, collected_fields, error }| {
            (cluster, MemberReport { ready: collected_fields.ready(), error: (!error.is_empty()).then_some(error) })
        };
        self.clusters.into_iter().map(report).collect()
    }
}

/// A CollectedStatus that belongs to no namespace.
#[derive(Debug, Default, Deserialize)]
pub struct ClusterCollectedStatus(pub CollectedStatus);

impl Model for ClusterCollectedStatus {
    const TYPE: ResourceType =
        ResourceType::new(CLUSTER_COLLECTED, API_VERSION, "clustercollectedstatuses", "Cluster collected statuses")
            .cluster_wide()
            .short_name("ccs");
    type Summary = MemberReports;

    fn meta(&self) -> Meta {
        Meta::from(&self.0.metadata)
    }

    fn summary(self) -> Self::Summary {
        self.0.summary()
    }
}

/// The fields that were collected from one member, or why none could be.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(default, rename_all = "camelCase")]
pub struct MemberFields {
    pub cluster: String,
    #[schemars(with = "Value")]
    collected_fields: CollectedFields,
    pub error: String,
}

#[derive(Debug, Default, Deserialize)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(default, rename_all = "camelCase")]
struct CollectedFields {
    spec: CollectedSpec,
    status: CollectedCounts,
}

#[derive(Debug, Default, Deserialize)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(default, rename_all = "camelCase")]
struct CollectedSpec {
    replicas: Option<i64>,
}

#[derive(Debug, Default, Deserialize)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(default, rename_all = "camelCase")]
struct CollectedCounts {
    ready_replicas: Option<i64>,
    /// A DaemonSet's count of ready pods.
    number_ready: Option<i64>,
}

impl CollectedFields {
    fn ready(&self) -> Option<i64> {
        // Kubernetes leaves a count of 0 out.
        let none_ready = self.spec.replicas.map(|_| 0);
        self.status.ready_replicas.or(self.status.number_ready).or(none_ready)
    }
}

/// What each member last reported of a workload, by cluster name.
pub type MemberReports = BTreeMap<String, MemberReport>;

/// What one member last reported of a workload.
#[derive(Clone, Debug, PartialEq)]
pub struct MemberReport {
    pub ready: Option<i64>,
    pub error: Option<String>,
}
