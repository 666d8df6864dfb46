//! The values that Podling knows for each of its enums. The master stores any other text too.

pub(super) const POD_STATUSES: [&str; 6] = ["pending", "scheduled", "running", "succeeded", "failed", "unknown"];
pub(super) const TASK_STATUSES: [&str; 5] = ["pending", "scheduled", "running", "completed", "failed"];
pub(super) const HEALTH_STATUSES: [&str; 3] = ["unknown", "healthy", "unhealthy"];
pub(super) const RESTART_POLICIES: [&str; 3] = ["Never", "OnFailure", "Always"];
pub(super) const SERVICE_TYPES: [&str; 3] = ["ClusterIP", "NodePort", "LoadBalancer"];
pub(super) const AFFINITIES: [&str; 2] = ["None", "ClientIP"];
pub(super) const PROTOCOLS: [&str; 2] = ["TCP", "UDP"];
pub(super) const PROBE_TYPES: [&str; 3] = ["http", "tcp", "exec"];
