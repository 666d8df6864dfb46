//! Kubernetes' built-in kinds.

pub mod actions;
pub mod applying;
pub mod consequences;
pub mod dashboard;
pub mod dependents;
pub mod forms;
mod kinds;
pub mod managers;
mod ownership;
pub mod placement;
pub mod publishing;
pub mod retention;
pub mod rules;
pub mod usage;

pub use kinds::*;
