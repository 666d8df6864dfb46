//! Kubernetes' built-in kinds.

pub mod actions;
pub mod consequences;
pub mod dashboard;
pub mod forms;
mod kinds;
pub mod placement;
pub mod publishing;
pub mod rules;
pub mod usage;

pub use kinds::*;
