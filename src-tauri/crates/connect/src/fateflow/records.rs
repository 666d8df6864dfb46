//! The records of jobs and tasks, as either API sends them. FATE-Flow keeps one for each role that it plays in a job.

use std::collections::BTreeSet;

use qd_model::fate::flow::{JobParty, JobState, JobStatus, Task, TaskId};
use qd_model::fate::job_spec::JobSpec;
use qd_model::{Scalar, from_value};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// Times are in milliseconds.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct JobRecord {
    job_id: Scalar,
    role: Scalar,
    party_id: Scalar,
    status: Scalar,
    progress: Option<f64>,
    description: Scalar,
    create_time: Option<i64>,
    start_time: Option<i64>,
    end_time: Option<i64>,
    /// 2.x: the whole submitted document.
    dag: Value,
    dsl: Value,
    runtime_conf: Value,
    runtime_conf_on_party: PartyConf,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PartyConf {
    job_parameters: JobParameters,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct JobParameters {
    federated_mode: Scalar,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct TaskRecord {
    #[serde(alias = "component_name")]
    task_name: Scalar,
    #[serde(alias = "component_module")]
    component: Scalar,
    role: Scalar,
    party_id: Scalar,
    task_version: u32,
    status: Scalar,
    party_status: Scalar,
    run_on_this_party: Option<bool>,
    start_time: Option<i64>,
    end_time: Option<i64>,
    error_report: Scalar,
}

/// A job in one of our roles, without its document.
#[derive(Clone)]
pub(super) struct JobRole {
    pub party: JobParty,
    pub status: JobStatus,
    /// The namespace and name of each table that the job reads or writes, at any party.
    pub tables: BTreeSet<(String, String)>,
}

/// Reads a list of records. Some calls of 1.x give every field the prefix `f_`.
pub(super) fn records<T: DeserializeOwned + Default>(list: Value) -> Vec<T> {
    let Value::Array(items) = list else { return Vec::new() };
    let read = |item: Value| {
        let Value::Object(fields) = item else { return None };
        let plain = fields.into_iter().map(|(key, value)| (key.strip_prefix("f_").unwrap_or(&key).to_owned(), value));
        Some(from_value(&plain.collect()))
    };
    items.into_iter().filter_map(read).collect()
}

impl JobRecord {
    /// The job as it was submitted, with the defaults that the server added.
    pub fn document(&self) -> Value {
        match self.dag.is_object() {
            true => without_unset(&self.dag),
            false => json!({"dsl": self.dsl, "runtime_conf": self.runtime_conf}),
        }
    }

    pub fn role(&self, is_standalone_site: bool) -> JobRole {
        let spec = JobSpec::read(&self.document()).unwrap_or_default();
        let mut modules: Vec<_> = spec.in_order().into_iter().map(|component| component.module.clone()).collect();
        modules.dedup();
        let status = JobStatus {
            id: self.job_id.to_string(),
            state: state(&self.status),
            progress: self.progress.unwrap_or_default().clamp(0.0, 100.0) as u8,
            description: self.description.to_string(),
            parties: spec.parties.iter().map(|it| JobParty { role: it.role.clone(), id: it.id.clone() }).collect(),
            modules,
            standalone: is_standalone_site || &*self.runtime_conf_on_party.job_parameters.federated_mode == "SINGLE",
            created: seconds(self.create_time),
            started: seconds(self.start_time),
            ended: seconds(self.end_time),
            ..JobStatus::default()
        };
        // Uploads, transformers and writers name their table in their parameters.
        let written = spec.settings.iter().filter_map(|settings| {
            let text = |key: &str| settings.values.get(key)?.as_str().map(str::to_owned);
            text("namespace").zip(text("name"))
        });
        let read = spec.tables.iter().map(|table| (table.namespace.clone(), table.name.clone()));
        let tables =
            written.chain(read).filter(|(namespace, name)| !namespace.is_empty() && !name.is_empty()).collect();
        JobRole { party: JobParty { role: self.role.to_string(), id: self.party_id.to_string() }, status, tables }
    }
}

/// One status for a job from those of our roles in it. It has succeeded only once it has in every role.
pub(super) fn merged<'a>(roles: impl IntoIterator<Item = &'a JobRole>) -> Option<JobStatus> {
    let mut statuses = roles.into_iter().map(|role| &role.status);
    let mut job = statuses.next()?.clone();
    for other in statuses {
        job.state = job.state.min(other.state);
        job.progress = job.progress.min(other.progress);
        job.started = job.started.into_iter().chain(other.started).min();
        job.ended = job.ended.max(other.ended);
        if job.description.is_empty() {
            job.description.clone_from(&other.description);
        }
    }
    // A job that is rerun keeps the end of its earlier run.
    job.ended = job.ended.filter(|_| job.state.has_ended());
    Some(job)
}

impl From<TaskRecord> for Task {
    fn from(record: TaskRecord) -> Self {
        let party = JobParty { role: record.role.to_string(), id: record.party_id.to_string() };
        Self {
            id: TaskId { component: record.task_name.to_string(), party },
            module: record.component.to_string(),
            attempt: record.task_version.saturating_add(1),
            state: state(&record.party_status),
            component_state: state(&record.status),
            is_remote: record.run_on_this_party == Some(false),
            started: seconds(record.start_time),
            ended: seconds(record.end_time),
            error: record.error_report.trim().to_owned(),
        }
    }
}

fn state(word: &str) -> JobState {
    match word {
        "ready" | "waiting" => JobState::Waiting,
        "running" => JobState::Running,
        "success" => JobState::Succeeded,
        "pass" => JobState::Skipped,
        "failed" => JobState::Failed,
        "timeout" => JobState::TimedOut,
        "canceled" => JobState::Stopped,
        _ => JobState::Unknown,
    }
}

fn seconds(milliseconds: Option<i64>) -> Option<i64> {
    milliseconds.filter(|time| *time > 0).map(|time| time / 1000)
}

/// 2.x stores a null for every field that a job left out. Among a component's parameters, a null is the user's own.
fn without_unset(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(without_unset).collect(),
        Value::Object(fields) => fields
            .iter()
            .filter(|(_, field)| !field.is_null())
            .map(|(key, field)| (key.clone(), if key == "parameters" { field.clone() } else { without_unset(field) }))
            .collect(),
        other => other.clone(),
    }
}
