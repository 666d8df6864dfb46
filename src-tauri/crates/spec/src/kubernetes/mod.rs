//! Kubernetes' built-in kinds.

mod kinds;

pub use kinds::*;
