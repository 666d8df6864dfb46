//! The ids of Podling's kinds and actions.

pub const POD: &str = "podling/Pod";
pub const TASK: &str = "podling/Task";
pub const SERVICE: &str = "podling/Service";
pub const ENDPOINTS: &str = "podling/Endpoints";
pub const NODE: &str = "podling/Node";
/// The action that marks a node as offline.
pub const DEREGISTER: &str = "deregister";
/// The action that removes finished work and offline nodes. Its arguments are a `request::Prune`.
pub const PRUNE: &str = "prune";
