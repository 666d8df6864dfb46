//! What a Kubernetes object of any kind can say about its propagation to a KubeAdmiral fleet.

pub(crate) mod fields;
pub(super) mod form;
pub(super) mod rows;
pub(crate) mod rules;
