//! Follows one job. The store has only its status, so its tasks and their metrics are polled here.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use qd_connect::JobOutputs;
use qd_kinds::fate::flow::JobReport;
use qd_model::fate::flow::{FLOW_JOB, FlowJob, JobState, LogSource, LogTail, Metrics, Task, TaskId};
use qd_model::{Reference, from_value};
use serde::Serialize;
use specta::Type;

use crate::connection::{Connections, Session};
use crate::view::{ViewId, deduplicated};
use crate::{Error, ErrorCode, Result};

const WHILE_ACTIVE: Duration = Duration::from_secs(3);
/// A job that has ended is read again sooner if the list of jobs changes, as it does on a rerun.
const ONCE_ENDED: Duration = Duration::from_secs(60);
const LOG_LINES: u32 = 1000;

/// A job's page.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct FlowJobView {
    /// As it was last read.
    pub job: Option<JobReport>,
    /// Why the latest read failed.
    pub failure: Option<Error>,
    /// Of the tasks that have any, in the order of the components. None until they have been read.
    pub metrics: Option<Vec<TaskMetrics>>,
    /// Why some task's metrics are missing.
    pub metrics_failure: Option<Error>,
}

/// What one task measured.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct TaskMetrics {
    pub task: TaskId,
    pub metrics: Metrics,
}

struct Follower {
    session: Arc<Session>,
    job: Reference,
    view: FlowJobView,
    tasks: Vec<Task>,
    /// Each task's metrics, with the attempt and the state in which they were read.
    read: HashMap<TaskId, ((u32, JobState), Metrics)>,
}

/// Follows a job and its tasks, and with `with_metrics` what they measure.
pub async fn watch_job(
    connections: &Connections,
    job: Reference,
    with_metrics: bool,
    sink: impl Fn(FlowJobView) + Send + 'static,
) -> Result<ViewId> {
    let session = connections.session(&job.connection).await?;
    let (id, mut jobs) = (job.connection.clone(), session.store.lease(&[FLOW_JOB]));
    let mut follower = Follower { session, job, view: FlowJobView::default(), tasks: Vec::new(), read: HashMap::new() };
    Ok(connections.start_view(&id, async move {
        let mut send = deduplicated(sink);
        loop {
            // Changes to the list count from here.
            jobs.snapshot();
            follower.read_job().await;
            send(follower.view.clone());
            if with_metrics && follower.view.failure.is_none() {
                follower.read_metrics().await;
                send(follower.view.clone());
            }
            let FlowJobView { job, failure, metrics_failure, .. } = &follower.view;
            let is_settled = job.as_ref().is_some_and(|job| !job.is_active) && failure.is_none();
            let pause = if is_settled && metrics_failure.is_none() { ONCE_ENDED } else { WHILE_ACTIVE };
            tokio::time::timeout(pause, jobs.changed()).await.ok();
        }
    }))
}

impl Follower {
    async fn read_job(&mut self) {
        match self.session.connection.get(&self.job.kind, &self.job.key).await {
            Ok(body) => {
                self.tasks = from_value::<FlowJob>(&body.value).status.tasks;
                (self.view.job, self.view.failure) = (Some(JobReport::new(&body.value)), None);
            }
            Err(error) if error.code == ErrorCode::NotFound => {
                self.view = FlowJobView { failure: Some(error), ..FlowJobView::default() };
            }
            Err(error) => self.view.failure = Some(error),
        }
    }

    async fn read_metrics(&mut self) {
        let (Ok(outputs), Some(job)) = (outputs(&self.session), &self.view.job) else { return };
        let mut failure = None;
        self.read.retain(|id, ((attempt, _), _)| self.tasks.iter().any(|it| it.id == *id && it.attempt == *attempt));
        for task in self.tasks.iter().filter(|task| task.has_output()) {
            let stage = (task.attempt, task.state);
            let is_final = task.state.has_ended() || !job.is_active;
            if is_final && self.read.get(&task.id).is_some_and(|(then, _)| *then == stage) {
                continue;
            }
            match outputs.metrics(&self.job.key, &task.id).await {
                Ok(metrics) => drop(self.read.insert(task.id.clone(), (stage, metrics))),
                Err(error) => failure = Some(error),
            }
        }
        let in_order = job.components.iter().flat_map(|component| &component.tasks);
        let measured = in_order.filter_map(|task| {
            let (_, metrics) = self.read.get(&task.id).filter(|(_, metrics)| !metrics.is_empty())?;
            Some(TaskMetrics { task: task.id.clone(), metrics: metrics.clone() })
        });
        let measured = measured.collect();
        (self.view.metrics, self.view.metrics_failure) = (Some(measured), failure);
    }
}

/// The end of one of a job's logs.
pub async fn job_log(connections: &Connections, job: &Reference, source: &LogSource) -> Result<LogTail> {
    let session = connections.session(&job.connection).await?;
    let log = outputs(&session)?.log(&job.key, source, LOG_LINES).await?;
    Ok(LogTail { text: qd_model::invisible::without_escapes(&log.text).into_owned(), ..log })
}

fn outputs(session: &Session) -> Result<&dyn JobOutputs> {
    session.connection.job_outputs().ok_or_else(|| Error::unsupported("the logs of jobs"))
}
