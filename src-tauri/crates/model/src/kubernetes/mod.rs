//! Kubernetes' built-in kinds, as lean structs that follow the API's own field names.

mod admission;
mod admission_policy;
mod affinity;
mod any_object;
pub mod applying;
mod autoscaler;
mod autoscaler_metric;
mod certificate;
mod claim;
mod config_map;
mod container;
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
mod gateway;
mod ids;
mod ingress;

pub mod generated;
mod job;
mod lease;
pub mod lifecycle;
mod limit_range;
pub mod managers;
mod metadata;
mod metrics;
mod namespace;
mod network_policy;
mod node;
mod pod;
mod pod_summary;
mod ports;
mod priority;
mod priority_class;
pub mod protobuf;
mod quota;
mod rbac;
mod replica_set;
mod replication_controller;
mod resource_list;
mod resources;
mod runtime_class;
mod secret;
mod security;
mod service;
mod service_address;
mod signing_request;
mod stateful_set;
mod storage_class;
mod taint;
mod template;
pub mod version;
mod volume;
mod webhook;
mod workload;

pub use admission::*;
pub use admission_policy::*;
pub use affinity::*;
pub use any_object::*;
pub use autoscaler::*;
pub use autoscaler_metric::*;
pub use certificate::*;
pub use claim::*;
pub use config_map::*;
pub use container::*;
pub use control_plane::*;
pub use crd::*;
pub use cron_job::*;
pub use csi::*;
pub use csi_node::*;
pub use daemon_set::*;
pub use deployment::*;
pub use device::*;
pub use disruption_budget::*;
pub use endpoints::*;
pub use event::*;
pub use flow_control::*;
pub use gateway::*;
pub use ids::*;
pub use ingress::*;
pub use job::*;
pub use lease::*;
pub use limit_range::*;
pub use metadata::*;
pub use metrics::*;
pub use namespace::*;
pub use network_policy::*;
pub use node::*;
pub use pod::*;
pub use pod_summary::*;
pub use ports::*;
pub use priority::Priority;
pub use priority_class::*;
pub use quota::*;
pub use rbac::*;
pub use replica_set::*;
pub use replication_controller::*;
pub use resource_list::*;
pub use resources::*;
pub use runtime_class::*;
pub use secret::*;
pub use security::*;
pub use service::*;
pub use service_address::*;
pub use signing_request::*;
pub use stateful_set::*;
pub use storage_class::*;
pub use taint::*;
pub use template::*;
pub use volume::*;
pub use webhook::*;
pub use workload::*;

use crate::KnownType;

pub(crate) const TYPES: &[KnownType] = &[
    KnownType::of::<AdmissionPolicy>(),
    KnownType::of::<AdmissionPolicyBinding>(),
    KnownType::of::<ApiService>(),
    KnownType::of::<Autoscaler>(),
    KnownType::of::<Claim>(),
    KnownType::of::<ClusterRole>(),
    KnownType::of::<ClusterRoleBinding>(),
    KnownType::of::<ConfigMap>(),
    KnownType::of::<ControllerRevision>(),
    KnownType::of::<Crd>(),
    KnownType::of::<CronJob>(),
    KnownType::of::<CsiCapacity>(),
    KnownType::of::<CsiDriver>(),
    KnownType::of::<CsiNode>(),
    KnownType::of::<DaemonSet>(),
    KnownType::of::<Deployment>(),
    KnownType::of::<DisruptionBudget>(),
    KnownType::of::<EndpointSlice>(),
    KnownType::of::<Endpoints>(),
    KnownType::of::<Event>(),
    KnownType::of::<FlowSchema>(),
    KnownType::of::<Ingress>(),
    KnownType::of::<IngressClass>(),
    KnownType::of::<IpAddress>(),
    KnownType::of::<Job>(),
    KnownType::of::<Lease>(),
    KnownType::of::<LimitRange>(),
    KnownType::of::<MutatingWebhooks>(),
    KnownType::of::<Namespace>(),
    KnownType::of::<NetworkPolicy>(),
    KnownType::of::<Node>(),
    KnownType::of::<Pod>(),
    KnownType::of::<PriorityClass>(),
    KnownType::of::<PriorityLevel>(),
    KnownType::of::<ReplicaSet>(),
    KnownType::of::<ReplicationController>(),
    KnownType::of::<ResourceClaim>(),
    KnownType::of::<ResourceQuota>(),
    KnownType::of::<ResourceSlice>(),
    KnownType::of::<Role>(),
    KnownType::of::<RoleBinding>(),
    KnownType::of::<RuntimeClass>(),
    KnownType::of::<Secret>(),
    KnownType::of::<Service>(),
    KnownType::of::<ServiceAccount>(),
    KnownType::of::<ServiceCidr>(),
    KnownType::of::<SigningRequest>(),
    KnownType::of::<StatefulSet>(),
    KnownType::of::<StorageClass>(),
    KnownType::of::<StoredPodTemplate>(),
    KnownType::of::<ValidatingWebhooks>(),
    KnownType::of::<Volume>(),
    KnownType::of::<VolumeAttachment>(),
    KnownType::of::<VolumeAttributesClass>(),
];

pub(crate) const GATEWAY_API: &[KnownType] = &[KnownType::of::<HttpRoute>()];

pub(crate) const METRICS: &[KnownType] = &[KnownType::of::<NodeMetrics>(), KnownType::of::<PodMetrics>()];

/// What only a server writes, so that a folder serves it only if it holds some.
pub(crate) const REPORTS: &[KnownType] = &[KnownType::of::<ComponentStatus>(), KnownType::of::<GroupedEvent>()];
