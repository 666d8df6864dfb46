//! Reading jobs: a page of them, or one with its tasks and the cause of its failure.

use qd_manifest::Json;
use qd_model::fate::flow::{Generation, JobState, JobStatus, LogSource, Task};
use serde_json::{Value, json};

use super::answer::gist;
use super::api::{Api, Route};
use super::records::{JobRecord, JobRole, TaskRecord, merged, records};
use crate::{Error, Result};

const LIST: Route = Route { v1: "job/list/job", v2: "job/list/query" };
const JOB: Route = Route::same("job/query");
const TASKS: Route = Route::same("job/task/query");
/// Enough for the end of a traceback.
const CAUSE_LINES: u32 = 40;

/// Which jobs are listed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Among {
    All,
    Unfinished,
}

/// Some records, newest first.
pub(super) struct Page {
    pub roles: Vec<JobRole>,
    /// Of all pages.
    pub total: usize,
}

impl Api {
    /// Pages are numbered from 1.
    pub async fn job_page(&self, among: Among, size: usize, number: usize) -> Result<Page> {
        let states = (among == Among::Unfinished).then_some(["waiting", "running"]);
        let mut page = self.read(LIST, json!({"limit": size, "page": number, "status": states})).await?;
        let list = page.get_mut(if self.generation == Generation::V1 { "jobs" } else { "data" }).map(Value::take);
        match (list, page.int("count").and_then(|count| usize::try_from(count).ok())) {
            (Some(list @ Value::Array(_)), Some(total)) => Ok(Page { roles: self.roles(&records(list)), total }),
            _ => Err(Error::failed("FATE-Flow's list of jobs is not in a known form.")),
        }
    }

    /// Empty where there is no such job.
    pub async fn job_roles(&self, id: &str) -> Result<Vec<JobRole>> {
        Ok(self.roles(&self.job_records(id).await?))
    }

    /// The job's document, with its `status`.
    pub async fn job(&self, id: &str) -> Result<Value> {
        let records = self.job_records(id).await?;
        let (Some(record), Some(mut status)) = (records.first(), merged(&self.roles(&records))) else {
            return Err(Error::not_found(format!("FATE-Flow has no job {id}.")));
        };
        status.tasks = self.tasks(id).await?;
        if status.state.has_failed() {
            status.cause = self.cause(&status, &status.tasks).await;
        }
        let mut document = record.document();
        document["status"] = json!(status);
        Ok(document)
    }

    /// By component, with the guest first.
    pub async fn tasks(&self, job: &str) -> Result<Vec<Task>> {
        let found: Vec<TaskRecord> = records(self.find(TASKS, json!({"job_id": job})).await?);
        let mut tasks: Vec<_> = found.into_iter().map(Task::from).collect();
        let rank = |role: &str| ["guest", "host"].iter().position(|known| *known == role).unwrap_or(2);
        tasks.sort_by_cached_key(|Task { id, .. }| (id.component.clone(), rank(&id.party.role), id.party.id.clone()));
        Ok(tasks)
    }

    /// Why a job failed, from the best source that tells.
    pub async fn cause(&self, job: &JobStatus, tasks: &[Task]) -> String {
        // When one party fails, the others' tasks are ended as failed too, later and with nothing to report.
        let failed = tasks.iter().filter(|task| task.state.has_failed());
        let first = failed.min_by_key(|task| (task.error.is_empty(), task.ended.unwrap_or(i64::MAX)));
        if let Some(task) = first.filter(|task| task.state == JobState::Failed) {
            let said = match &*task.error {
                "" if !task.is_remote => self.last_error(job, Some(task)).await,
                reported => gist(reported),
            };
            if !said.is_empty() {
                return format!("{} failed at {}: {said}", task.id.component, task.id.party);
            }
        }
        let component = first.or(tasks.iter().find(|task| task.component_state.has_failed()));
        let subject = component.map_or("The job", |task| &task.id.component);
        if job.state == JobState::TimedOut || first.is_some_and(|task| task.state == JobState::TimedOut) {
            return format!("{subject} ran past its time limit.");
        }
        match self.last_error(job, None).await {
            said if !said.is_empty() => format!("{subject} failed. The scheduler's last error: {said}"),
            _ if job.standalone => format!("{subject} failed without a report. Its process may have been killed."),
            _ => format!("{subject} failed without a report here. Another party's FATE-Flow may have the cause."),
        }
    }

    /// Empty where the log has none, or cannot be read.
    async fn last_error(&self, job: &JobStatus, task: Option<&Task>) -> String {
        let source = LogSource { task: task.map(|task| task.id.clone()), errors_only: true };
        let log = self.log(&job.id, &source, CAUSE_LINES).await.unwrap_or_default().text;
        // Each entry of a log starts with its level in brackets.
        gist(&log[log.rfind("\n[").unwrap_or_default()..])
    }

    async fn job_records(&self, id: &str) -> Result<Vec<JobRecord>> {
        Ok(records(self.find(JOB, json!({"job_id": id})).await?))
    }

    fn roles(&self, records: &[JobRecord]) -> Vec<JobRole> {
        records.iter().map(|record| record.role(self.site.standalone)).collect()
    }
}
