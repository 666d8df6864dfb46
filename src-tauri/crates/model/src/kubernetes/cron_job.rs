//! CronJobs.

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::kubernetes::{CRON_JOB, Job, ObjectMeta, WorkloadSummary};
use crate::{Dependency, Meta, Model, ResourceType, Time};

/// A CronJob.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CronJob {
    pub metadata: ObjectMeta,
    pub spec: CronJobSpec,
    pub status: CronJobStatus,
}

/// When a CronJob runs, and what.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CronJobSpec {
    pub schedule: String,
    pub time_zone: String,
    pub suspend: bool,
    pub concurrency_policy: String,
    pub job_template: Job,
}

/// A CronJob's runs.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CronJobStatus {
    pub active: Vec<IgnoredAny>,
    pub last_schedule_time: Time,
}

impl Model for CronJob {
    const TYPE: ResourceType = ResourceType::new(CRON_JOB, "batch/v1", "cronjobs", "Cron jobs").short_name("cj");
    const POD_TEMPLATE: Option<&str> = Some("spec.jobTemplate.spec.template");
    type Summary = WorkloadSummary;

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn dependencies(&self) -> Vec<Dependency> {
        self.spec.job_template.dependencies()
    }

    fn summary(self) -> WorkloadSummary {
        WorkloadSummary { selector: None, ..self.spec.job_template.summary() }
    }
}
