//! CronJobs.

mod cron;
mod form;
mod rules;
mod run_now;
mod schedule;

use std::sync::Arc;

pub use run_now::running_now;

use qd_model::kubeadmiral::HEALTH_READS;
use qd_model::kubernetes::CronJob;
use qd_model::{Action, Cell, Column, Entry, Health, Report, Row, Snapshot, TERMINATING};
use qd_spec::detail::Detail;
use qd_spec::form::Form;
use qd_spec::{Area, CheckedBy, Deletion, Kind, RuleContext};
use serde_json::Value;

use super::rules::{Field, advice};
use super::workload;
use crate::kubernetes::detail::saved_or;
use crate::kubernetes::{KubernetesApi, propagation};

pub(super) struct CronJobKind;

impl Kind for CronJobKind {
    type Model = CronJob;
    type Api = KubernetesApi;

    const AREA: Area = Area::Workloads;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;
    const READS: &[&str] = workload::READS;
    const ROW_READS: &[&str] = HEALTH_READS;
    const DELETION: Deletion = Deletion::losing("Its jobs and their logs do not come back.");

    fn columns() -> Vec<Column> {
        vec![Column::text("Schedule"), Column::text("Status"), Column::number("Active"), Column::number("Last run")]
    }

    fn row(CronJob { metadata, spec, status }: &CronJob) -> Row {
        let (health, word) = match () {
            () if metadata.is_deleting() => (Health::Working, TERMINATING),
            () if spec.suspend => (Health::Neutral, "Suspended"),
            () => (Health::Healthy, "Scheduled"),
        };
        Row::new([
            Cell::joined([&spec.schedule, &spec.time_zone]),
            saved_or(metadata.is_saved_only(status), health, word),
            Cell::Number(status.active.len() as i64),
            Cell::time(status.last_schedule_time),
        ])
    }

    fn joined_rows(entries: &[Arc<Entry>], snapshot: &Snapshot) -> Option<Vec<Row>> {
        propagation::rows::joined(entries, snapshot)
    }

    fn actions(cron_job: &CronJob) -> &'static [Action] {
        if cron_job.spec.suspend {
            &[Action::RunNow, Action::ResumeSchedule]
        } else {
            &[Action::RunNow, Action::SuspendSchedule]
        }
    }

    fn detail(CronJob { spec, .. }: &CronJob, entry: &Entry, snapshot: &Snapshot, detail: &mut Detail) {
        let job = &spec.job_template.spec;
        workload::sections(job.selector.as_ref(), &job.template, entry, snapshot, detail);
        detail.summary([("Concurrency", Cell::text(&*spec.concurrency_policy))]);
    }

    fn rules(document: &Value, context: &RuleContext, report: &mut Report) {
        Field::check(document, report, |root| {
            rules::check(root);
            advice::pod_spec::<Self::Model>(root, context);
        });
    }

    fn form(_: &Value) -> Option<Form> {
        Some(form::form())
    }

    fn blank(namespace: &str) -> Option<String> {
        Some(form::blank(namespace))
    }
}
