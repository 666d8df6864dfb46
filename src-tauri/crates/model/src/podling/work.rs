//! What the store keeps of a pod or a task.

use super::container::HostPort;
use super::resources::Amounts;

/// Where a pod or a task runs, and what it takes of that node.
#[derive(Clone, Debug, PartialEq)]
pub struct WorkSummary {
    pub status: String,
    /// Empty if it was never placed.
    pub node_id: String,
    /// Zero for a task.
    pub requests: Amounts,
    pub host_ports: Vec<HostPort>,
}

impl WorkSummary {
    pub(super) fn is_finished(&self) -> bool {
        matches!(&*self.status, "succeeded" | "completed" | "failed")
    }
}
