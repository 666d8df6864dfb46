//! Kubernetes' built-in kinds, one to a file or folder, and the parts that they share.

// What several kinds share.
pub mod actions;
mod api;
pub mod backend;
pub mod causes;
mod cells;
pub mod certificates;
mod containers;
pub mod debugging;
pub mod dependents;
pub mod detail;
pub mod finalizers;
pub(crate) mod forms;
mod listing;
mod ownership;
pub(crate) mod propagation;
pub mod publishing;

pub mod rollout;
pub(crate) mod rules;
pub mod sizing;
pub mod usage;
mod workload;

// The kinds.
mod admission_policy;
mod autoscaler;
mod claim;
mod config_map;
mod control_plane;
mod crd;
mod cron_job;
mod csi;
mod csi_node;
mod daemon_set;
mod deployment;
mod device;
mod disruption_budget;
mod endpoints;
mod event;
mod flow_control;
mod http_route;
mod ingress;
mod job;
mod lease;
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
mod replication_controller;
mod runtime_class;
mod secret;
mod service;
mod service_address;
mod signing_request;
mod stateful_set;
mod storage_class;
mod template;
mod volume;
mod webhook;

pub(crate) use api::KubernetesApi;
pub use cron_job::running_now;
pub use forms::metadata::blank;
pub use forms::new_service;
pub use node::{NodeLoad, node_loads};
use qd_spec::AnyKind;
pub(crate) use secret::certificate_state;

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
    &endpoints::EndpointsKind,
    &endpoints::EndpointSliceKind,
    &ingress::IngressKind,
    &ingress::IngressClassKind,
    &http_route::HttpRouteKind,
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
    &replication_controller::ReplicationControllerKind,
    &template::StoredPodTemplateKind,
    &template::ControllerRevisionKind,
    &signing_request::SigningRequestKind,
    &csi::CsiDriverKind,
    &csi::CsiCapacityKind,
    &csi::VolumeAttachmentKind,
    &csi::VolumeAttributesClassKind,
    &lease::LeaseKind,
    &webhook::ValidatingWebhooksKind,
    &webhook::MutatingWebhooksKind,
    &admission_policy::AdmissionPolicyKind,
    &admission_policy::AdmissionPolicyBindingKind,
    &flow_control::FlowSchemaKind,
    &flow_control::PriorityLevelKind,
    &device::ResourceClaimKind,
    &device::ResourceSliceKind,
    &service_address::ServiceCidrKind,
    &service_address::IpAddressKind,
    &control_plane::ApiServiceKind,
    &control_plane::ComponentStatusKind,
    &event::GroupedEventKind,
    &metrics::PodMetricsKind,
    &metrics::NodeMetricsKind,
];

pub(crate) const OTHER_KIND: &dyn AnyKind = &other::AnyObjectKind;
