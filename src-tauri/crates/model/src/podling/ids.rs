//! The ids of Podling's kinds and actions.

pub const POD: &str = "podling/Pod";
pub const TASK: &str = "podling/Task";
pub const SERVICE: &str = "podling/Service";
pub const ENDPOINTS: &str = "podling/Endpoints";
pub const NODE: &str = "podling/Node";
pub const DEREGISTER: &str = "deregister";
/// With the argument `all`, it removes everything.
pub const PRUNE: &str = "prune";

/// The field that holds an object's id, which is also its key.
pub fn id_field(kind: &str) -> &'static str {
    match kind {
        POD => "podId",
        TASK => "taskId",
        NODE => "nodeId",
        _ => "serviceId",
    }
}
