//! Kubernetes' built-in kinds, one to a file or folder, and the parts that they share.

// What several kinds share.
pub mod actions;
mod api;
mod containers;
pub mod dependents;
pub mod detail;
pub(crate) mod forms;
mod listing;
mod ownership;
pub(crate) mod propagation;
pub mod publishing;

pub mod rollout;
pub(crate) mod rules;
pub mod usage;
mod workload;

// The kinds.
mod autoscaler;
mod claim;
mod config_map;
mod crd;
mod cron_job;
mod csi_node;
mod daemon_set;
mod deployment;
mod disruption_budget;
mod event;
mod ingress;
mod job;
mod metrics;
mod namespace;
mod network_policy;
mod node;
mod other;
mod pod;
mod priority_class;
mod quota;
mod rbac;
mod replica_set;
mod runtime_class;
mod secret;
mod service;
mod stateful_set;
mod storage_class;
mod volume;

pub(crate) use api::KubernetesApi;
pub use cron_job::running_now;
pub use forms::metadata::blank;
pub use node::{NodeLoad, node_loads};
use qd_spec::AnyKind;

/// In the order of the navigation.
pub(crate) const KINDS: &[&dyn AnyKind] = &[
    &node::NodeKind,
    &namespace::NamespaceKind,
    &event::EventKind,
    &pod::PodKind,
    &deployment::DeploymentKind,
    &stateful_set::StatefulSetKind,
    &daemon_set::DaemonSetKind,
    &replica_set::ReplicaSetKind,
    &job::JobKind,
    &cron_job::CronJobKind,
    &service::ServiceKind,
    &ingress::IngressKind,
    &ingress::IngressClassKind,
    &network_policy::NetworkPolicyKind,
    &config_map::ConfigMapKind,
    &secret::SecretKind,
    &autoscaler::AutoscalerKind,
    &disruption_budget::DisruptionBudgetKind,
    &quota::ResourceQuotaKind,
    &quota::LimitRangeKind,
    &priority_class::PriorityClassKind,
    &runtime_class::RuntimeClassKind,
    &claim::ClaimKind,
    &volume::VolumeKind,
    &storage_class::StorageClassKind,
    &csi_node::CsiNodeKind,
    &rbac::ServiceAccountKind,
    &rbac::RoleKind,
    &rbac::RoleBindingKind,
    &rbac::ClusterRoleKind,
    &rbac::ClusterRoleBindingKind,
    &crd::CrdKind,
    &metrics::PodMetricsKind,
    &metrics::NodeMetricsKind,
];

pub(crate) const OTHER_KIND: &dyn AnyKind = &other::AnyObjectKind;
