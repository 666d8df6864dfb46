//! What a job's page shows: its components as a graph, and the tasks of each.

use qd_model::fate::flow::{FlowJob, JobState, JobStatus, Task, TaskId};
use qd_model::fate::job_spec::{Carries, JobSpec};
use qd_model::{Action, Cell, CellView, Health, Stated, from_value};
use qd_spec::Kind;
use qd_spec::detail::Fact;
use serde::Serialize;
use serde_json::Value;
use specta::Type;

use super::job::{FlowJobKind, duration, parties, progress};

/// One job, with its components in the order in which they run.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct JobReport {
    pub health: Health,
    pub status: String,
    pub is_active: bool,
    pub facts: Vec<Fact>,
    pub cause: Option<String>,
    pub actions: Vec<Action>,
    pub components: Vec<ComponentReport>,
    pub links: Vec<ComponentLink>,
}

/// A node of the graph.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct ComponentReport {
    pub name: String,
    pub module: String,
    pub health: Health,
    pub status: String,
    pub tasks: Vec<TaskReport>,
}

/// A component at one party.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct TaskReport {
    pub id: TaskId,
    pub health: Health,
    pub status: String,
    pub attempt: u32,
    pub duration: CellView,
    pub has_log: bool,
    pub error: Option<String>,
}

/// An edge of the graph.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct ComponentLink {
    pub from: String,
    pub to: String,
    pub carries: Carries,
}

impl JobReport {
    /// Reads a job as the connection gives it, with its tasks.
    pub fn new(document: &Value) -> Self {
        let (model, spec) = (from_value::<FlowJob>(document), JobSpec::read(document).unwrap_or_default());
        let job = &model.status;
        let mut names: Vec<(&str, &str)> = spec.in_order().into_iter().map(|it| (&*it.name, &*it.module)).collect();
        for task in &job.tasks {
            if names.iter().all(|(name, _)| *name != task.id.component) {
                names.push((&task.id.component, &task.module));
            }
        }
        let facts = [
            ("Parties", parties(job)),
            ("Progress", progress(job)),
            ("Duration", duration(job.state, job.started, job.ended)),
            ("Age", Cell::time(job.created)),
            ("Note", Cell::text(&*job.description)),
        ];
        let facts = facts.into_iter().filter(|(_, cell)| *cell != Cell::Empty);
        let link =
            |(from, to, carries): (&str, &str, Carries)| ComponentLink { from: from.into(), to: to.into(), carries };
        let (health, status) = job.state.shown();
        Self {
            health,
            status: status.to_owned(),
            is_active: !job.state.has_ended(),
            facts: facts.map(|(label, cell)| Fact { label: label.to_owned(), value: cell.view() }).collect(),
            cause: job.cause.stated().map(str::to_owned),
            actions: FlowJobKind::actions(&model).to_vec(),
            components: names.into_iter().map(|(name, module)| component(name, module, job)).collect(),
            links: spec.links().into_iter().map(link).collect(),
        }
    }
}

fn component(name: &str, module: &str, job: &JobStatus) -> ComponentReport {
    let tasks = job.tasks.iter().filter(|task| task.id.component == name);
    // A party's own failure shows here before the scheduler has noticed it.
    let states = tasks.clone().map(|task| if task.state.has_failed() { task.state } else { task.component_state });
    let (health, status) = states.min().map_or((Health::Neutral, "Not at this party"), |state| shown(state, job));
    ComponentReport {
        name: name.to_owned(),
        module: module.to_owned(),
        health,
        status: status.to_owned(),
        tasks: tasks.map(|task| task_report(task, job)).collect(),
    }
}

fn task_report(task: &Task, job: &JobStatus) -> TaskReport {
    let (health, status) = shown(task.state, job);
    let is_left_open = job.state.has_ended() && !task.state.has_ended();
    TaskReport {
        id: task.id.clone(),
        health,
        status: status.to_owned(),
        attempt: task.attempt,
        duration: if is_left_open { Cell::Empty } else { duration(task.state, task.started, task.ended) }.view(),
        has_log: task.has_output(),
        error: task.error.stated().map(str::to_owned),
    }
}

/// FATE-Flow leaves the tasks of a job that has ended as they were, so they would seem to go on.
fn shown(state: JobState, job: &JobStatus) -> (Health, &'static str) {
    match (state, job.state.has_ended()) {
        (JobState::Waiting, true) => (Health::Neutral, "Not run"),
        (JobState::Waiting, false) => (Health::Neutral, "Waiting"),
        (JobState::Running, true) => (Health::Neutral, "Not finished"),
        _ => state.shown(),
    }
}
