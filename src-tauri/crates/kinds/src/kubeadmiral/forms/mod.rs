//! Designed forms: policies, member clusters, and the fleet's part of a workload's form.

mod cluster;
mod parts;
mod policy;
#[cfg(test)]
mod tests;
mod workload;

pub(super) use cluster::{blank as blank_cluster, form as cluster};
pub(super) use policy::{blank_cluster_policy, blank_policy, form as policy};
pub(crate) use workload::{JSON_ANNOTATIONS, section as fleet_section};
