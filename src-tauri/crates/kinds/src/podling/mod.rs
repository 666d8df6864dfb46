//! Podling, a small container orchestrator whose master validates almost nothing.

// What several kinds share.
mod cells;
mod enums;
mod forms;
mod plan;
mod rules;
#[cfg(test)]
mod tests;
mod work;

// The kinds.
mod endpoints;
mod node;
mod pod;
mod service;
mod task;

pub use rules::ALL as RULES;

use qd_spec::AnyKind;

/// In the order of the navigation.
pub(crate) const KINDS: &[&dyn AnyKind] =
    &[&node::NodeKind, &pod::PodKind, &task::TaskKind, &service::ServiceKind, &endpoints::EndpointsKind];
