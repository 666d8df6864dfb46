//! CollectedStatus and ClusterCollectedStatus: what each member cluster reports of one workload.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{API_VERSION, CLUSTER_COLLECTED, COLLECTED, Checked};
use crate::kubernetes::{Conditions, ObjectMeta, ReplicaStatus};
use crate::{Meta, Model, ResourceType, Time};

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
        self.clusters.iter().map(|member| (member.cluster.clone(), MemberReport::from(member))).collect()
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
    /// Whichever fields of the copy the kind's type config lists.
    pub collected_fields: Value,
    pub error: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct CollectedFields {
    metadata: ObjectMeta,
    spec: CollectedSpec,
    status: Option<CollectedCounts>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct CollectedSpec {
    replicas: Option<i64>,
}

/// The status fields of every kind that runs pods. Kubernetes leaves most counts of 0 out.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CollectedCounts {
    observed_generation: Option<i64>,
    conditions: Conditions,
    replicas: i64,
    ready_replicas: Option<i64>,
    updated_replicas: i64,
    desired_number_scheduled: Option<i64>,
    current_number_scheduled: i64,
    number_ready: Option<i64>,
    updated_number_scheduled: i64,
    succeeded: i64,
    failed: i64,
    /// A number in a Job, and a list in a CronJob.
    active: Value,
    last_schedule_time: Time,
}

/// What each member last reported of a workload, by cluster name.
pub type MemberReports = BTreeMap<String, MemberReport>;

/// What one member last reported of a workload.
#[derive(Clone, Debug, PartialEq)]
pub struct MemberReport {
    pub generation: Option<i64>,
    /// The pods that the copy asks for. Like `ready`, it is `None` for a kind that keeps none running.
    pub wanted: Option<i64>,
    pub ready: Option<i64>,
    /// `None` where no status was collected. A DaemonSet's counts are given as replicas.
    pub status: Option<ReplicaStatus>,
    /// A Job's pods.
    pub succeeded: i64,
    pub failed: i64,
    /// A CronJob's runs.
    pub active: i64,
    pub last_run: Option<i64>,
    /// Why a field could not be collected, or read.
    pub error: Option<String>,
}

impl From<&MemberFields> for MemberReport {
    fn from(member: &MemberFields) -> Self {
        let Checked { value: fields, error: unreadable } = match &member.collected_fields {
            Value::Null => Checked::default(),
            fields => Checked::<CollectedFields>::from(fields.clone()),
        };
        let has_status = fields.status.is_some();
        let counts = fields.status.unwrap_or_default();
        let wanted = fields.spec.replicas.or(counts.desired_number_scheduled);
        let ready = counts.ready_replicas.or(counts.number_ready).or(wanted.filter(|_| has_status).map(|_| 0));
        // Another kind may give these names to fields of another shape.
        let unreadable = unreadable.filter(|_| wanted.is_some());
        let status = ReplicaStatus {
            observed_generation: counts.observed_generation,
            replicas: counts.replicas.max(counts.current_number_scheduled),
            ready_replicas: ready.unwrap_or(0),
            updated_replicas: counts.updated_replicas.max(counts.updated_number_scheduled),
            conditions: counts.conditions,
        };
        Self {
            generation: fields.metadata.generation,
            wanted,
            ready,
            status: (has_status && unreadable.is_none()).then_some(status),
            succeeded: counts.succeeded,
            failed: counts.failed,
            active: counts.active.as_array().map_or(0, |jobs| jobs.len() as i64),
            last_run: counts.last_schedule_time.0,
            error: Some(member.error.clone()).filter(|error| !error.is_empty()).or(unreadable),
        }
    }
}
