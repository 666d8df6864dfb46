//! Kubernetes' built-in kinds.

pub mod forms;
mod kinds;

pub use kinds::*;
