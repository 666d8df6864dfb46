//! fate-operator's FateJob: a training job, submitted to a FateCluster by a batch Job.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{API_VERSION, FATE_JOB};
use crate::kubernetes::ObjectMeta;
use crate::{Meta, Model, ResourceType, Time};

/// A FateJob.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct FateJob {
    pub metadata: ObjectMeta,
    pub spec: FateJobSpec,
    pub status: FateJobStatus,
}

/// What to train, and on which party.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct FateJobSpec {
    pub fate_cluster_ref: FateClusterRef,
    pub image: String,
    pub job_conf: JobConf,
}

/// A reference to a FateCluster. The operator reads only its name and namespace.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct FateClusterRef {
    pub api_version: String,
    pub field_path: String,
    pub kind: String,
    pub name: String,
    pub namespace: String,
    pub resource_version: String,
    pub uid: String,
}

/// FATE Flow's two job files, each as JSON text.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct JobConf {
    pub modules_conf: String,
    pub pipeline: String,
}

/// The operator's word for the job, and its copy of the batch Job's status.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FateJobStatus {
    pub status: String,
    pub job_status: BatchStatus,
}

/// The status of a FateJob's batch Job.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct BatchStatus {
    pub start_time: Time,
    pub completion_time: Time,
    pub active: Option<i64>,
    pub succeeded: Option<i64>,
    pub failed: Option<i64>,
    pub conditions: Vec<BatchCondition>,
}

/// A condition of a batch Job.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct BatchCondition {
    #[serde(rename = "type")]
    pub name: String,
    pub status: String,
    pub reason: String,
    pub message: String,
    pub last_transition_time: Time,
    pub last_probe_time: Time,
}

impl Model for FateJob {
    const TYPE: ResourceType = ResourceType::new(FATE_JOB, API_VERSION, "fatejobs", "FATE jobs");
    type Summary = ();

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) {}
}
