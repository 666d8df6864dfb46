//! The parts of forms that several kinds share, the forms of the kinds that have no folder, and the form that a schema
//! gives.

pub(crate) mod autoscaler;
pub(crate) mod container;
pub(crate) mod derived;
pub(crate) mod disruption_budget;
pub(crate) mod http_route;
pub(crate) mod metadata;
pub mod new_service;
pub(crate) mod placement;
pub(crate) mod pod;
pub(crate) mod quota;
pub(crate) mod rbac;
pub(crate) mod selected_pods;
pub(crate) mod storage;
#[cfg(test)]
mod tests;
pub(crate) mod volumes;
pub(crate) mod workloads;

pub(crate) use metadata::{blank, identity, labels_and_annotations};
pub(crate) use placement::{taints, tolerations};
