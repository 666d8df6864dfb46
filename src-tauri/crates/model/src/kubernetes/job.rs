//! Jobs.

use qd_manifest::Json;
use serde::Deserialize;
use serde_json::Value;

use crate::kubernetes::{Conditions, JOB, ObjectMeta, PodTemplate, WorkloadSummary, remove_fields};
use crate::{Dependency, Meta, Model, ResourceType, Selector, Time};

/// The labels that the server gives a Job and its pods.
const GENERATED_LABELS: &[&str] =
    &["controller-uid", "job-name", "batch.kubernetes.io/controller-uid", "batch.kubernetes.io/job-name"];

/// A Job, or a CronJob's template for one.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Job {
    pub metadata: ObjectMeta,
    pub spec: JobSpec,
    pub status: JobStatus,
}

/// The pods that a Job runs.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct JobSpec {
    pub completions: Option<i64>,
    pub parallelism: Option<i64>,
    pub suspend: bool,
    pub selector: Option<Selector>,
    pub template: PodTemplate,
}

/// How far a Job has come.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct JobStatus {
    pub active: i64,
    pub ready: i64,
    pub succeeded: i64,
    pub failed: i64,
    pub completion_time: Time,
    pub conditions: Conditions,
}

impl Model for Job {
    const TYPE: ResourceType = ResourceType::new(JOB, "batch/v1", "jobs", "Jobs");
    const POD_TEMPLATE: Option<&str> = Some("spec.template");
    type Summary = WorkloadSummary;

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn dependencies(&self) -> Vec<Dependency> {
        self.spec.template.pod.dependencies()
    }

    fn summary(self) -> WorkloadSummary {
        let at_once = self.spec.parallelism.unwrap_or(1).min(self.spec.completions.unwrap_or(i64::MAX));
        let has_ended = ["Complete", "Failed"].iter().any(|end| self.status.conditions.holding(end).is_some());
        let is_scheduled = self.metadata.controller().is_some_and(|owner| owner.kind == "CronJob");
        let summary = WorkloadSummary::new(self.spec.selector, &self.spec.template, at_once, self.status.ready);
        WorkloadSummary { has_ended, ..summary }.without_template_if(has_ended || is_scheduled)
    }

    fn portable(mut job: Value) -> Value {
        if !job.flag("spec.manualSelector") {
            remove_fields(&mut job, "/spec", &["selector"]);
            remove_fields(&mut job, "/metadata/labels", GENERATED_LABELS);
            remove_fields(&mut job, "/spec/template/metadata/labels", GENERATED_LABELS);
        }
        job
    }
}
