//! fate-operator's FateJob.

mod form;
mod job;
mod rules;

use qd_model::fate::{BatchCondition, FATE_CLUSTER, FateJob};
use qd_model::kubernetes::JOB;
use qd_model::{Cell, Column, Entry, Health, Report, Row, Snapshot, Stated};
use qd_spec::detail::Detail;
use qd_spec::form::Form;
use qd_spec::plan::{Plan, Write};
use qd_spec::{Area, CheckedBy, Kind, RuleContext};
use serde_json::Value;

use super::crds::OperatorResource;
use super::dashboard::status;
use super::submission;
use crate::kubernetes::KubernetesApi;

pub(super) struct FateJobKind;

impl Kind for FateJobKind {
    type Model = FateJob;
    type Api = KubernetesApi;

    const AREA: Area = Area::Fate;
    const ON_OVERVIEW: bool = true;
    const CHECKED_BY: CheckedBy = CheckedBy::Rules;
    const READS: &[&str] = &[FATE_CLUSTER];
    const PLAN_READS: &[&str] = Self::READS;

    fn columns() -> Vec<Column> {
        vec![Column::text("Status"), Column::text("Cluster"), Column::wide("Image").optional()]
    }

    fn row(job: &FateJob) -> Row {
        let state = match (failure(job), &*job.status.status) {
            (Some(_), _) => status("Failed"),
            (None, "") => Cell::status(Health::Neutral, "No status"),
            (None, "Running") => Cell::status(Health::Working, "Running"),
            (None, word) => status(word),
        };
        let cluster = &job.spec.fate_cluster_ref;
        let cause =
            failure(job).map(|it| it.message.stated().or(it.reason.stated()).unwrap_or("Its batch Job failed."));
        Row::new([state, Cell::named(FATE_CLUSTER, &cluster.namespace, &cluster.name), Cell::text(&*job.spec.image)])
            .with_problem(cause)
    }

    fn detail(job: &FateJob, entry: &Entry, _: &Snapshot, detail: &mut Detail) {
        let (batch, conf) = (&job.status.job_status, &job.spec.job_conf);
        if failure(job).is_some() && job.status.status == "Running" {
            detail.notice(Health::Neutral, "The operator still says Running: it never marks a job as failed.");
        } else if job.status.status == "Pending" {
            detail.notice(Health::Working, "It waits for its FateCluster to be Running.");
        }
        let batch_job = batch.start_time.0.map(|_| Cell::link(&*entry.meta.name, JOB, entry.named_key()));
        detail.summary([
            ("Batch job", batch_job.unwrap_or_default()),
            ("Started", Cell::time(batch.start_time)),
            ("Completed", Cell::time(batch.completion_time)),
            ("Active pods", Cell::number(batch.active)),
            ("Succeeded pods", Cell::number(batch.succeeded)),
            ("Failed pods", Cell::number(batch.failed)),
        ]);
        let conditions = batch.conditions.iter().map(|it| {
            [
                Cell::text(format!("{}: {}", it.name, it.status)),
                Cell::joined([&it.reason, &it.message]),
                Cell::time(it.last_transition_time),
                Cell::time(it.last_probe_time),
            ]
        });
        detail.table("Conditions of the batch job", ["Condition", "Reason", "Since", "Checked"], conditions);
        detail.code("Pipeline", &*conf.pipeline).code("Module settings", &*conf.modules_conf);
    }

    fn rules(document: &Value, context: &RuleContext, report: &mut Report) {
        rules::check(document, context.snapshot, report);
    }

    fn form(document: &Value) -> Option<Form> {
        Some(form::form(document))
    }

    fn blank(namespace: &str) -> Option<String> {
        Some(form::blank(namespace))
    }

    fn plan(write: &Write<FateJob>, plan: &mut Plan) {
        let created = write.document().filter(|_| write.live && write.before.is_none());
        if let Some((document, job)) = created.zip(created.and_then(job::job)) {
            submission::explain(&job, &job::server(document, write.snapshot), plan);
        }
    }

    fn crd() -> Option<Value> {
        Some(FateJob::crd())
    }
}

/// The operator leaves a failed job at `Running`, so only the batch Job's conditions show a failure.
fn failure(job: &FateJob) -> Option<&BatchCondition> {
    job.status.job_status.conditions.iter().find(|it| it.name == "Failed" && it.status == "True")
}
