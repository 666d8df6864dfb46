//! The logs and metrics of a training job's tasks, for connections that run such jobs.

use async_trait::async_trait;
use qd_model::Key;
use qd_model::fate::flow::{LogSource, LogTail, Metrics, TaskId};

use crate::Result;

/// Reads what a job's tasks have left behind.
#[async_trait]
pub trait JobOutputs: Send + Sync {
    /// The last `lines` of a log. One that has not begun is empty.
    async fn log(&self, job: &Key, source: &LogSource, lines: u32) -> Result<LogTail>;

    /// What a task has measured so far.
    async fn metrics(&self, job: &Key, task: &TaskId) -> Result<Metrics>;
}
