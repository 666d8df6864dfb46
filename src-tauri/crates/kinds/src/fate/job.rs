//! KubeFATE's own records: jobs and charts.

use qd_manifest::Json;
use qd_model::fate::CLUSTER;
use qd_model::{Action, Cell, Column, Entry, Health, Row, Snapshot, Time, from_value};
use qd_spec::detail::Detail;
use serde_json::Value;

use super::status;
use crate::legacy::KindDef;

pub(super) fn attach_job(kind: &mut KindDef) {
    kind.columns = vec![
        Column::text("Status"),
        Column::number("Progress"),
        Column::text("Party"),
        Column::wide("Last step"),
        Column::text("By").optional(),
    ];
    kind.row = job_row;
    kind.actions = |job| if is_stoppable(job) { &[Action::StopInstall] } else { &[] };
    kind.detail = job_detail;
}

/// KubeFATE can stop only an install that is running.
pub fn is_stoppable(job: &Value) -> bool {
    job.text("method") == "ClusterInstall" && job.text("status") == "Running" && !is_given_up(job)
}

/// A job whose spec cannot be parsed is left at Running for good.
fn is_given_up(job: &Value) -> bool {
    job.texts("states").last().is_some_and(|state| state.starts_with("create Cluster error"))
}

/// A failed update reports Helm's own words, so a cause is known only by not being a line of progress.
fn is_error(state: &str) -> bool {
    !(state.ends_with("Success") || state.ends_with("to Running") || state.starts_with("checkout Cluster status ["))
}

fn job_row(job: &Value) -> Row {
    let last = job.texts("states").last().unwrap_or_default();
    let state = match job.text("status") {
        "Running" if is_given_up(job) => status("Failed"),
        "Running" => Cell::status(Health::Working, "Running"),
        "Canceled" => Cell::status(Health::Failing, "Stopped"),
        word => status(word),
    };
    let cause = match job.text("status") {
        "Canceled" => "It was stopped, and what it had installed was removed.",
        _ => {
            job.texts("states").find(|state| is_error(state)).unwrap_or("KubeFATE gives no cause. Look in its own log.")
        }
    };
    let has_failed = matches!(state, Cell::Status(Health::Failing, _));
    let total = job.entries("sub_jobs").count() as i64;
    let done = job.entries("sub_jobs").filter(|(_, part)| part.text("Status") == "Success").count() as i64;
    let cells = [
        state,
        if total > 0 { Cell::amount(format!("{done} of {total}"), done) } else { Cell::Empty },
        Cell::named(CLUSTER, job.text("meta_data.namespace"), job.text("meta_data.name")),
        Cell::text(last),
        Cell::text(job.text("creator")),
    ];
    Row::new(cells).with_problem(has_failed.then_some(cause))
}

/// KubeFATE writes year 1 for a time that is not set.
fn set_time(value: &Value, key: &str) -> Cell {
    Cell::time(from_value::<Time>(value.at(key)).0.filter(|seconds| *seconds > 0))
}

fn job_detail(job: &Value, _: &Entry, _: &Snapshot, detail: &mut Detail) {
    match job.text("status") {
        "Running" if is_given_up(job) => {
            detail.notice(Health::Neutral, "KubeFATE still says Running, but it has given this job up.");
        }
        "Rollback" => {
            let text = "The release was rolled back, perhaps past the last good update. What runs may differ from the \
                        party's spec: apply a corrected one.";
            detail.notice(Health::Warning, text);
        }
        _ => {}
    }
    detail.summary([
        ("Chart", Cell::joined([job.text("meta_data.chart_name"), job.text("meta_data.chart_version")])),
        ("Started", set_time(job, "start_time")),
        ("Ended", set_time(job, "end_time")),
        ("Job id", Cell::text(job.text("uuid"))),
    ]);
    let parts = job.entries("sub_jobs").map(|(name, part)| {
        let health = match (part.text("Status"), part.text("ModulesStatus")) {
            ("Success", _) => Health::Healthy,
            (_, "ReplicaFailure") => Health::Failing,
            _ => Health::Working,
        };
        [
            Cell::text(name),
            Cell::status(health, part.shown("Status")),
            Cell::text(part.shown("ModulesStatus")),
            set_time(part, "EndTime"),
        ]
    });
    detail.table("Modules", ["Workload", "Sub-job", "State", "Ended"], parts);
    detail.code("Steps", job.texts("states").collect::<Vec<_>>().join("\n"));
}

/// The summary of a chart that KubeFATE holds.
#[derive(Clone, Debug)]
pub struct StoredChart {
    pub name: String,
    pub version: String,
}

pub(super) fn attach_chart(kind: &mut KindDef) {
    kind.columns = vec![Column::text("Chart"), Column::text("Version"), Column::text("App version")];
    kind.row = |chart| Row::new(["name", "version", "app_version"].map(|key| Cell::text(chart.text(key))));
    kind.summary = Some(|chart| Box::new(StoredChart { name: chart.shown("name"), version: chart.shown("version") }));
    kind.detail = |chart, _, _, detail| {
        detail.code("Example cluster.yaml", chart.text("values_template_example"));
    };
}
