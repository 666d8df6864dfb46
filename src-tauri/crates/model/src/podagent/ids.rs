//! The id of the pod agent's one kind.

/// An [`Agent`], keyed by its endpoint.
pub const POD: &str = "podagent/Pod";
