//! What the API server refuses in a CronJob.

use qd_manifest::Json;

use crate::kubernetes::cron_job::cron;
use crate::kubernetes::rules::job::check_spec;
use crate::kubernetes::rules::{FORMAT, Field, RANGE, metadata};

pub(super) fn check(cron_job: &Field) {
    if metadata::full_name(&cron_job.get("metadata")).len() > 52 {
        cron_job.get("metadata.name").report(RANGE, "A CronJob's name can have at most 52 characters.");
    }
    let spec = cron_job.get("spec");
    if let Some(schedule) = spec.required("schedule")
        && let Err(error) = cron::check(schedule.str())
    {
        schedule.report(FORMAT, error);
    }
    if let Some(zone) = spec.given("timeZone") {
        cron::time_zone(&zone);
    }
    spec.not_negative(&["startingDeadlineSeconds", "successfulJobsHistoryLimit", "failedJobsHistoryLimit"]);
    let job = spec.get("jobTemplate.spec");
    check_spec(&job, false);
    job.forbid("selector", "in a CronJob");
    job.given("manualSelector").filter(|flag| flag.flag("")).inspect(|flag| flag.refuse("in a CronJob"));
}
