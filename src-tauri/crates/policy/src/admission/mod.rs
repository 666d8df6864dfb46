//! Which pods the API server of Kubernetes 1.34 would create, and with what defaults.
//!
//! [`Admitter`] runs the plugins, one to a file, in the server's order. The `checks` ask what a change to a
//! namespace's rules does to the workloads in it, and [`TrialPod`] is for asking the server itself.

mod admitter;
mod checks;
mod full_quota;
mod limit_range;
mod object_usage;
mod pod_security;
mod priority;
mod quota;
mod requirements;
mod runtime_class;
#[cfg(test)]
mod tests;
mod trial;
mod wording;
mod workloads;

pub use admitter::{Admitter, READS, Waiver};
pub use checks::OBJECTS_CHECK;
pub(crate) use checks::{LIMITS_CHECK, SECURITY_CHECK};
pub use full_quota::full_quota;
pub use trial::TrialPod;
