//! The status that an operator recorded, which nothing keeps current.

use qd_model::storage::{ClusterStatus, Condition, NodeStatus};
use qd_model::{Cell, Stated};

use super::cells::yes_no;

pub(super) const TITLE: &str = "Recorded status (not kept current)";

/// The fields that the status of a cluster and that of a node have in common.
pub(super) struct RecordedStatus<'a> {
    ready: Option<bool>,
    reason: &'a str,
    message: &'a str,
    conditions: &'a [Condition],
}

impl<'a> From<&'a ClusterStatus> for RecordedStatus<'a> {
    fn from(ClusterStatus { ready, reason, message, conditions, .. }: &'a ClusterStatus) -> Self {
        Self { ready: *ready, reason, message, conditions }
    }
}

impl<'a> From<&'a NodeStatus> for RecordedStatus<'a> {
    fn from(NodeStatus { ready, reason, message, conditions, .. }: &'a NodeStatus) -> Self {
        Self { ready: *ready, reason, message, conditions }
    }
}

impl RecordedStatus<'_> {
    pub fn facts(&self) -> [(&'static str, Cell); 4] {
        [
            ("Ready", yes_no(self.ready)),
            ("Reason", Cell::text(self.reason)),
            ("Message", Cell::text(self.message)),
            ("Conditions", Cell::text(joined(self.conditions(), "; "))),
        ]
    }

    fn conditions(&self) -> impl Iterator<Item = String> {
        self.conditions.iter().map(|it| explained(&it.state, &it.reason, &it.message))
    }
}

/// A status in one line, such as `ready; Offline: disk failed`.
pub(super) fn in_brief<'a>(status: impl Into<RecordedStatus<'a>>) -> String {
    let status = status.into();
    let ready = status.ready.map_or("", |ready| if ready { "ready" } else { "not ready" });
    joined([explained(ready, status.reason, status.message)].into_iter().chain(status.conditions()), "; ")
}

fn explained(state: &str, reason: &str, message: &str) -> String {
    joined([state, message.stated().unwrap_or(reason)].map(str::to_owned), ": ")
}

fn joined(parts: impl IntoIterator<Item = String>, separator: &str) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(separator)
}
