//! Which pods the API server of Kubernetes 1.34 would create, and with what defaults.
//!
//! [`Admitter`] runs the plugins, one to a file, in the server's order.

mod admitter;
mod limit_range;
mod pod_security;
mod priority;
mod quota;
mod requirements;
mod runtime_class;
mod wording;

pub use admitter::{Admitter, READS};
