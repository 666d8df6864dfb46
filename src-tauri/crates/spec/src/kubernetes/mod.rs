//! Kubernetes' built-in kinds.

pub mod dashboard;
pub mod forms;
mod kinds;
pub mod placement;

pub use kinds::*;
