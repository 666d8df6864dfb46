//! FATE-Flow's kinds: the jobs that a party runs, the tables that they read, and the service itself.

mod job;
mod report;
mod site;
mod table;
#[cfg(test)]
mod tests;

use qd_spec::AnyKind;
pub use report::JobReport;

/// In the order of the navigation.
pub(crate) const KINDS: &[&dyn AnyKind] = &[&job::FlowJobKind, &table::FlowTableKind, &site::FlowSiteKind];
