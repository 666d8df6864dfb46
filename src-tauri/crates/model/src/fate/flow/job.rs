//! A job that FATE-Flow holds, and its tasks.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use specta::Type;

use super::FLOW_JOB;
use crate::kubernetes::remove_fields;
use crate::{Health, Meta, Model, ResourceType, Verb};

/// A job's document is what was submitted, which [`JobSpec`](crate::fate::job_spec::JobSpec) reads, and a `status`.
/// Lists carry only the status.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct FlowJob {
    pub status: JobStatus,
}

/// How a job is doing. Times are in seconds since 1970.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct JobStatus {
    pub id: String,
    pub state: JobState,
    /// In percent.
    pub progress: u8,
    /// The note that a user has added, as in FATEBoard.
    pub description: String,
    pub parties: Vec<JobParty>,
    /// What its components do, in order: `reader`, `psi`.
    pub modules: Vec<String>,
    /// Whether one service plays all of its parties, so that nothing crosses a network.
    pub standalone: bool,
    pub created: Option<i64>,
    pub started: Option<i64>,
    pub ended: Option<i64>,
    /// Why it failed. Lists have this for the latest failures only.
    pub cause: String,
    /// Empty in lists.
    pub tasks: Vec<Task>,
}

/// The state of a job or a task. Where parties differ, the first in this order counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum JobState {
    Failed,
    TimedOut,
    Stopped,
    /// A word that we do not know.
    #[default]
    Unknown,
    Running,
    Waiting,
    Succeeded,
    /// A task that had nothing to do.
    Skipped,
}

impl JobState {
    /// Whether it stays in this state until it is rerun.
    pub fn has_ended(self) -> bool {
        !matches!(self, Self::Running | Self::Waiting)
    }

    /// Whether it ended through a fault, and not by a user's choice.
    pub fn has_failed(self) -> bool {
        matches!(self, Self::Failed | Self::TimedOut)
    }

    /// FATE-Flow reruns only what has not succeeded.
    pub fn can_rerun(self) -> bool {
        self.has_failed() || self == Self::Stopped
    }

    /// Its colour and its word.
    pub fn shown(self) -> (Health, &'static str) {
        match self {
            Self::Failed => (Health::Failing, "Failed"),
            Self::TimedOut => (Health::Failing, "Timed out"),
            Self::Stopped => (Health::Neutral, "Stopped"),
            Self::Unknown => (Health::Warning, "Unknown"),
            Self::Running => (Health::Working, "Running"),
            Self::Waiting => (Health::Working, "Waiting"),
            Self::Succeeded => (Health::Healthy, "Succeeded"),
            Self::Skipped => (Health::Neutral, "Skipped"),
        }
    }
}

/// A party in one role.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Type)]
pub struct JobParty {
    pub role: String,
    pub id: String,
}

impl fmt::Display for JobParty {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.role, self.id)
    }
}

/// A task is one component at one party.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Type)]
pub struct TaskId {
    pub component: String,
    pub party: JobParty,
}

/// The latest attempt at a task.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Task {
    pub id: TaskId,
    pub module: String,
    /// Counted from 1.
    pub attempt: u32,
    /// At this task's party.
    pub state: JobState,
    /// Of the component, across all parties.
    pub component_state: JobState,
    /// Whether it runs at another party, which has its log and metrics. A 1.x initiator lists those too.
    pub is_remote: bool,
    pub started: Option<i64>,
    pub ended: Option<i64>,
    /// What it reported on failing, most often a Python traceback.
    pub error: String,
}

impl Task {
    /// Whether this service may have a log and metrics of it.
    pub fn has_output(&self) -> bool {
        !self.is_remote && self.state != JobState::Waiting
    }
}

impl Model for FlowJob {
    const TYPE: ResourceType = ResourceType::new(FLOW_JOB, "", "jobs", "Jobs").cluster_wide().verbs(&[Verb::Create]);
    type Summary = JobStatus;

    fn meta(&self) -> Meta {
        let id = self.status.id.as_str();
        Meta { name: id.into(), uid: id.into(), created: self.status.created, ..Meta::default() }
    }

    fn summary(self) -> JobStatus {
        self.status
    }

    fn portable(mut document: Value) -> Value {
        remove_fields(&mut document, "", &["status"]);
        // A copy that kept these would store its model under the original's id.
        remove_fields(&mut document, "/dag/conf", &["model_id", "model_version", "initiator_party_id"]);
        document
    }
}
