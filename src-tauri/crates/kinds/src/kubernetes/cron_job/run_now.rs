//! Running a CronJob outside its schedule.

use qd_manifest::Json;
use qd_model::Reference;
use qd_model::kubernetes::JOB;
use qd_spec::plan::{Intent, overlay};
use serde_json::{Value, json};

/// A Job's name becomes a label value.
const LONGEST_JOB_NAME: usize = 63;

/// Creates a Job from a CronJob's template, as `kubectl create job --from` does.
pub fn running_now(reference: &Reference, cron_job: &Value, now: jiff::Timestamp) -> Intent {
    let (name, suffix) = (cron_job.text("metadata.name"), format!("-manual-{:x}", now.as_second()));
    let stem: String = name.chars().take(LONGEST_JOB_NAME - suffix.len()).collect();
    let identity = json!({
        "apiVersion": "batch/v1",
        "kind": "Job",
        "metadata": {
            "name": format!("{}{suffix}", stem.trim_end_matches(['-', '.'])),
            "namespace": cron_job.text("metadata.namespace"),
            "annotations": {"cronjob.kubernetes.io/instantiate": "manual"},
            "ownerReferences": [{
                "apiVersion": "batch/v1",
                "kind": "CronJob",
                "name": name,
                "uid": cron_job.text("metadata.uid"),
                "controller": true,
            }],
        },
    });
    let value = overlay(cron_job.at("spec.jobTemplate"), &identity, None);
    Intent::Put { connection: reference.connection.clone(), kind: JOB.into(), value }
}
