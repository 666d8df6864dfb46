//! Running a CronJob outside its schedule.

use qd_manifest::Json;
use qd_model::kubernetes::{CronJob, JOB};
use qd_model::{Reference, from_value};
use qd_spec::plan::{Intent, overlay};
use serde_json::{Value, json};

/// A Job's name becomes a label value.
const LONGEST_JOB_NAME: usize = 63;

/// Creates a Job from a CronJob's template, as `kubectl create job --from` does.
pub fn running_now(reference: &Reference, cron_job: &Value, now: jiff::Timestamp) -> Intent {
    let CronJob { metadata, .. } = from_value(cron_job);
    let (name, suffix) = (&metadata.name, format!("-manual-{:x}", now.as_second()));
    let stem: String = name.chars().take(LONGEST_JOB_NAME - suffix.len()).collect();
    let identity = json!({
        "apiVersion": "batch/v1",
        "kind": "Job",
        "metadata": {
            "name": format!("{}{suffix}", stem.trim_end_matches(['-', '.'])),
            "namespace": metadata.namespace,
            "annotations": {"cronjob.kubernetes.io/instantiate": "manual"},
            "ownerReferences": [{
                "apiVersion": "batch/v1",
                "kind": "CronJob",
                "name": name,
                "uid": metadata.uid,
                "controller": true,
            }],
        },
    });
    let value = overlay(cron_job.at("spec.jobTemplate"), &identity, None);
    Intent::Put { connection: reference.connection.clone(), kind: JOB.into(), value }
}
