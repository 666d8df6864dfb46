//! The form of a CronJob, and the text that a new one starts as.

use qd_manifest::Json;
use qd_model::kubernetes::CronJob;
use qd_spec::form::*;

use crate::kubernetes::cron_job::schedule;
use crate::kubernetes::forms::metadata;
use crate::kubernetes::forms::workloads::{blank_job_spec, runs, workload};

pub(super) fn form() -> Form {
    let overlap = [
        ("Allow", "Allow: run both"),
        ("Forbid", "Forbid: skip the new run"),
        ("Replace", "Replace: stop the old run"),
    ];
    let basics = [
        text("spec.schedule", "Schedule")
            .required()
            .options(
                schedule::COMMON.map(|cron| Choice::from(cron).detail(schedule::in_words(cron).unwrap_or_default())),
            )
            .note(|scope| schedule::in_words(scope.value.text("")))
            .help("Minute, hour, day of month, month, day of week."),
        text("spec.timeZone", "Time zone").placeholder("The control plane's").options(["Etc/UTC"]),
        choice("spec.concurrencyPolicy", "Concurrency policy", overlap).placeholder("Allow: run both"),
        toggle("spec.suspend", "Suspended").help("No new runs start until this is off."),
        number("spec.startingDeadlineSeconds", "Starting deadline (s)")
            .help("A run later than this is skipped.")
            .rare(),
        number("spec.successfulJobsHistoryLimit", "Successful jobs kept").placeholder("3").rare(),
        number("spec.failedJobsHistoryLimit", "Failed jobs kept").placeholder("1").rare(),
    ];
    workload::<CronJob>(basics, [section("Job template", [runs("spec.jobTemplate.spec")])])
}

pub(super) fn blank(namespace: &str) -> String {
    let rest = format!("spec:\n  schedule: \"0 * * * *\"\n  jobTemplate:\n{}", blank_job_spec(4));
    metadata::blank("batch/v1", "CronJob", namespace, &rest)
}
