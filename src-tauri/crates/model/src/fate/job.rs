//! KubeFATE's jobs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::JOB;
use crate::{Meta, Model, ResourceType, Time, Verb};

/// KubeFATE's record of an install, an update or an uninstall.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct DeployJob {
    pub uuid: String,
    /// `ClusterInstall`, `ClusterUpdate` or `ClusterDelete`.
    pub method: String,
    pub status: String,
    pub creator: String,
    /// Empty until an install has created its cluster.
    pub cluster_id: String,
    #[serde(rename = "CreatedAt")]
    pub created_at: Time,
    pub start_time: Time,
    pub end_time: Time,
    /// Lines of progress and errors, oldest first.
    pub states: Vec<String>,
    /// By workload.
    pub sub_jobs: BTreeMap<String, SubJob>,
    pub meta_data: JobArguments,
}

/// The wait for one workload to become available.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub struct SubJob {
    pub status: String,
    pub modules_status: String,
    pub end_time: Time,
}

/// The cluster and the chart that a job is about. The cluster.yaml, which holds passwords, is left out.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct JobArguments {
    pub name: String,
    pub namespace: String,
    pub chart_name: String,
    pub chart_version: String,
}

impl Model for DeployJob {
    const TYPE: ResourceType = ResourceType::new(JOB, "", "deployjobs", "Deploy jobs").verbs(&[Verb::Delete]);
    type Summary = ();

    fn meta(&self) -> Meta {
        let action = self.method.trim_start_matches("Cluster").to_lowercase();
        let short_id: String = self.uuid.chars().take(8).collect();
        Meta {
            name: format!("{action}-{short_id}").into(),
            namespace: self.meta_data.namespace.as_str().into(),
            uid: self.uuid.as_str().into(),
            created: self.created_at.0,
            ..Meta::default()
        }
    }

    fn summary(self) {}
}
