//! KubeFATE's jobs: its records of installs, updates and uninstalls.

use qd_model::fate::{CLUSTER, DeployJob, STOP};
use qd_model::{Action, Cell, Column, Entry, Health, NoteLevel, Row, Snapshot, Time};
use qd_spec::detail::Detail;
use qd_spec::plan::{Plan, Write};
use qd_spec::{Area, Kind};

use super::dashboard::status;

pub(super) struct DeployJobKind;

impl Kind for DeployJobKind {
    type Model = DeployJob;
    type Api = ();

    const AREA: Area = Area::Fate;
    const ON_OVERVIEW: bool = true;

    fn columns() -> Vec<Column> {
        vec![
            Column::text("Status"),
            Column::number("Progress"),
            Column::text("Party"),
            Column::wide("Last step"),
            Column::text("By").optional(),
        ]
    }

    fn row(job: &DeployJob) -> Row {
        let state = match &*job.status {
            "Running" if is_abandoned(job) => status("Failed"),
            "Running" => Cell::status(Health::Working, "Running"),
            "Canceled" => Cell::status(Health::Failing, "Stopped"),
            word => status(word),
        };
        let cause = match job.states.iter().find(|state| is_error(state)) {
            _ if job.status == "Canceled" => "It was stopped, and what it had installed was removed.",
            Some(error) => error,
            None => "KubeFATE gives no cause. Look in its own log.",
        };
        let has_failed = matches!(state, Cell::Status(Health::Failing, _));
        let total = job.sub_jobs.len();
        let done = job.sub_jobs.values().filter(|sub_job| sub_job.status == "Success").count() as i64;
        let cells = [
            state,
            if total > 0 { Cell::amount(format!("{done} of {total}"), done) } else { Cell::Empty },
            Cell::named(CLUSTER, &job.meta_data.namespace, &job.meta_data.name),
            Cell::text(job.states.last().map_or("", String::as_str)),
            Cell::text(&*job.creator),
        ];
        Row::new(cells).with_problem(has_failed.then_some(cause))
    }

    fn actions(job: &DeployJob) -> &'static [Action] {
        if is_stoppable(job) { &[Action::StopInstall] } else { &[] }
    }

    fn detail(job: &DeployJob, _: &Entry, _: &Snapshot, detail: &mut Detail) {
        match &*job.status {
            "Running" if is_abandoned(job) => {
                detail.notice(Health::Neutral, "KubeFATE still says Running, but it has given this job up.");
            }
            "Rollback" => {
                let text = "The release was rolled back, perhaps past the last good update. What runs may differ from \
                            the party's spec: apply a corrected one.";
                detail.notice(Health::Warning, text);
            }
            _ => {}
        }
        detail.summary([
            ("Chart", Cell::joined([&job.meta_data.chart_name, &job.meta_data.chart_version])),
            ("Started", time_cell(job.start_time)),
            ("Ended", time_cell(job.end_time)),
            ("Job id", Cell::text(&*job.uuid)),
        ]);
        let sub_jobs = job.sub_jobs.iter().map(|(name, sub_job)| {
            let health = match (&*sub_job.status, &*sub_job.modules_status) {
                ("Success", _) => Health::Healthy,
                (_, "ReplicaFailure") => Health::Failing,
                _ => Health::Working,
            };
            [
                Cell::text(&**name),
                Cell::status(health, &*sub_job.status),
                Cell::text(&*sub_job.modules_status),
                time_cell(sub_job.end_time),
            ]
        });
        detail.table("Modules", ["Workload", "Sub-job", "State", "Ended"], sub_jobs);
        detail.code("Steps", job.states.join("\n"));
    }

    fn plan(write: &Write<DeployJob>, plan: &mut Plan) {
        let Some(job) = write.before else { return };
        let (level, text) = match (write.action, is_stoppable(job)) {
            (Some((STOP, _)), true) => (NoteLevel::Danger, "Stopping the job uninstalls what it has installed so far."),
            (Some((STOP, _)), false) => (NoteLevel::Refusal, "KubeFATE can stop only an install that is running."),
            (None, true) => (NoteLevel::Danger, "Deleting the job of a running install abandons it. Stop it instead."),
            _ => return,
        };
        plan.note(level, text);
    }
}

/// KubeFATE can stop only an install that is running.
fn is_stoppable(job: &DeployJob) -> bool {
    job.method == "ClusterInstall" && job.status == "Running" && !is_abandoned(job)
}

/// KubeFATE leaves a job whose spec it cannot parse at Running forever.
fn is_abandoned(job: &DeployJob) -> bool {
    job.states.last().is_some_and(|state| state.starts_with("create Cluster error"))
}

/// A failed update reports Helm's own message, so any line that is not a known line of progress counts as an error.
fn is_error(state: &str) -> bool {
    !(state.ends_with("Success") || state.ends_with("to Running") || state.starts_with("checkout Cluster status ["))
}

/// KubeFATE writes year 1 for a time that is not set.
fn time_cell(time: Time) -> Cell {
    Cell::time(time.0.filter(|seconds| *seconds > 0))
}
