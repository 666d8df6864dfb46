//! The jobs that FATE-Flow runs.

use qd_model::fate::STOP;
use qd_model::fate::flow::{FLOW_SITE, FlowJob, JobState, JobStatus, RERUN};
use qd_model::fate::job_spec::JobSpec;
use qd_model::wording::listed;
use qd_model::{Action, Cell, Column, Entry, NoteLevel, Report, Row, Snapshot, Stated};
use qd_spec::detail::Detail;
use qd_spec::form::Form;
use qd_spec::plan::{Plan, Write};
use qd_spec::{Area, CheckedBy, Kind, RuleContext};
use serde_json::Value;

use crate::fate::submission::{self, Server};

pub(super) struct FlowJobKind;

impl Kind for FlowJobKind {
    type Model = FlowJob;
    type Api = ();

    const AREA: Area = Area::Fate;
    const ON_OVERVIEW: bool = true;
    const SORTED_BY: Option<&str> = Some("age");
    const CHECKED_BY: CheckedBy = CheckedBy::Rules;
    const READS: &[&str] = submission::READS;
    const PLAN_READS: &[&str] = &[FLOW_SITE];

    fn columns() -> Vec<Column> {
        vec![
            Column::text("Status"),
            Column::number("Progress"),
            Column::number("Duration"),
            Column::wide("Parties"),
            Column::wide("Components"),
            Column::text("Note").rare(),
        ]
    }

    fn row(FlowJob { status: job }: &FlowJob) -> Row {
        // A job in a file or a draft has not been submitted.
        if job.id.is_empty() {
            return Row::new(vec![Cell::Empty; Self::columns().len()]);
        }
        let (health, word) = job.state.shown();
        let cells = [
            Cell::status(health, word),
            progress(job),
            duration(job.state, job.started, job.ended),
            parties(job),
            Cell::joined(&job.modules),
            Cell::text(&*job.description),
        ];
        let cause = job.cause.stated().unwrap_or("Its page shows the cause.");
        Row::new(cells).with_problem(job.state.has_failed().then_some(cause))
    }

    fn actions(FlowJob { status: job }: &FlowJob) -> &'static [Action] {
        match job.state {
            state if !state.has_ended() => &[Action::StopJob],
            state if state.can_rerun() => &[Action::RerunJob],
            _ => &[],
        }
    }

    fn detail(FlowJob { status: job }: &FlowJob, _: &Entry, _: &Snapshot, detail: &mut Detail) {
        detail.summary([("Ended", Cell::time(job.ended))]);
    }

    fn rules(document: &Value, context: &RuleContext, report: &mut Report) {
        submission::check(document, context.snapshot, report);
    }

    fn form(document: &Value) -> Option<Form> {
        Some(submission::form(document))
    }

    fn blank(_: &str) -> Option<String> {
        Some(submission::BLANK.to_owned())
    }

    fn plan(write: &Write<FlowJob>, plan: &mut Plan) {
        match (write.action, write.before) {
            (Some((STOP, _)), Some(job)) => explain_stop(&job.status, plan),
            (Some((RERUN, _)), Some(job)) => explain_rerun(&job.status, plan),
            (None, None) if write.live => {
                if let Some(job) = write.document().and_then(JobSpec::read) {
                    submission::explain(&job, &Server::of(write.snapshot), plan);
                }
            }
            _ => {}
        }
    }
}

fn explain_stop(job: &JobStatus, plan: &mut Plan) {
    if job.state.has_ended() {
        plan.note(NoteLevel::Refusal, "This job has ended already.");
        return;
    }
    let parties = listed(&job.parties);
    plan.note(NoteLevel::Warning, format!("The job stops for {parties}. A component that is running loses its work."));
    plan.note(NoteLevel::Info, "Rerun continues with the components that have not succeeded.");
}

fn explain_rerun(job: &JobStatus, plan: &mut Plan) {
    if !job.state.can_rerun() {
        plan.note(
            NoteLevel::Refusal,
            "FATE-Flow reruns only a job that failed or was stopped. Clone this one instead.",
        );
        return;
    }
    let mut kept: Vec<_> = job
        .tasks
        .iter()
        .filter(|task| task.component_state == JobState::Succeeded)
        .map(|it| &it.id.component)
        .collect();
    kept.dedup();
    let text = match kept.is_empty() {
        true => "Every component runs, with the same parameters.".to_owned(),
        false => format!("The results of {} are kept. The rest runs, with the same parameters.", listed(kept)),
    };
    plan.note(NoteLevel::Info, text);
}

/// FATE-Flow counts a failed component as done, so a job that broke off shows none.
pub(super) fn progress(job: &JobStatus) -> Cell {
    if job.state.can_rerun() {
        return Cell::Empty;
    }
    Cell::amount(format!("{}%", job.progress), job.progress.into())
}

pub(super) fn parties(job: &JobStatus) -> Cell {
    Cell::joined(job.parties.iter().map(ToString::to_string))
}

/// While it runs, this is the age of its start, which the window keeps counting.
pub(super) fn duration(state: JobState, started: Option<i64>, ended: Option<i64>) -> Cell {
    match (state, started, ended) {
        (JobState::Running, ..) => Cell::time(started),
        (_, Some(started), Some(ended)) if state.has_ended() && ended >= started => {
            let seconds = ended.saturating_sub(started);
            let text = match seconds {
                ..60 => format!("{seconds}s"),
                60..3600 => format!("{}m {}s", seconds / 60, seconds % 60),
                _ => format!("{}h {}m", seconds / 3600, seconds % 3600 / 60),
            };
            Cell::amount(text, seconds)
        }
        _ => Cell::Empty,
    }
}
