//! KubeAdmiral: member clusters, propagation policies and the objects that it federates.

// What several kinds share.
mod cells;
mod crd;
pub mod rules;
#[cfg(test)]
mod tests;

// The kinds.
mod cluster;
mod collected_status;
mod federated_object;
mod override_policy;
mod policy;
mod profile;
mod type_config;
mod webhook;

pub use cluster::draining_member;
use qd_spec::AnyKind;

/// In the order of the navigation.
pub(crate) const KINDS: &[&dyn AnyKind] = &[
    &cluster::FederatedClusterKind,
    &policy::PropagationPolicyKind,
    &policy::ClusterPropagationPolicyKind,
    &override_policy::OverridePolicyKind,
    &override_policy::ClusterOverridePolicyKind,
    &profile::SchedulingProfileKind,
    &federated_object::FederatedObjectKind,
    &federated_object::ClusterFederatedObjectKind,
    &collected_status::CollectedStatusKind,
    &collected_status::ClusterCollectedStatusKind,
    &type_config::FederatedTypeConfigKind,
    &webhook::SchedulerWebhookKind,
];
