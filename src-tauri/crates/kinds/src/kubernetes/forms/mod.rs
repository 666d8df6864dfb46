//! The parts of forms that several kinds share, and the form that a schema gives.

pub(crate) mod container;
pub(crate) mod derived;
pub(crate) mod metadata;
pub(crate) mod placement;
pub(crate) mod pod;
#[cfg(test)]
mod tests;
pub(crate) mod volumes;
pub(crate) mod workloads;

pub(crate) use metadata::{blank, identity, labels_and_annotations};
pub(crate) use placement::{taints, tolerations};
