//! What KubeFATE's charts make of a spec: the workloads and claims of its Helm release.
//!
//! Only what bears on placement, admission and storage is modelled. `helm_tests` holds it against the real charts.

mod block;
mod claim;
mod contents;
#[cfg(test)]
mod helm_tests;
mod hosts;
mod manifest;
mod parts;
#[cfg(test)]
mod tests;
mod totals;
mod workload;

pub(crate) use claim::DEFAULT_CLASS;
pub use claim::{Claim, ClaimSource};
pub use contents::{Release, Unmodelled};
pub(crate) use hosts::{IngressRule, ingress_rules, own_host};
pub use totals::Totals;
pub use workload::{Workload, WorkloadKind};
