//! The replies of the master and of workers that are not whole objects.

use serde::Deserialize;

use crate::Pairs;

/// The reply to `GET /health`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ServerHealth {
    /// `podling-master` or `podling-worker`.
    pub service: String,
}

/// A refusal.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Refusal {
    /// Empty where the router refused, and not a handler.
    pub error: String,
}

/// Where the master put a pod or a task.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Placement {
    /// Empty if no node qualified.
    pub node_id: String,
    /// Why no node qualified. Only the reply to a create has it.
    pub scheduling_error: String,
}

/// A worker's reply to a request for logs.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LogReply {
    pub logs: Option<Logs>,
}

/// Logs, still with Docker's stream headers.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(untagged)]
pub enum Logs {
    Task(String),
    /// By container name.
    Pod(Pairs),
}
