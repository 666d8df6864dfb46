//! Kubernetes' built-in kinds, as lean structs that follow the API's own field names.

mod admission;
mod affinity;
mod any_object;
pub mod applying;
mod autoscaler;
mod claim;
mod config_map;
mod container;
mod crd;
mod cron_job;
mod csi_node;
mod daemon_set;
mod deployment;
mod disruption_budget;
mod event;
mod gateway;
mod ids;
mod ingress;

mod job;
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
mod quota;
mod rbac;
mod replica_set;
mod resource_list;
mod resources;
mod runtime_class;
mod secret;
mod security;
mod service;
mod stateful_set;
mod storage_class;
mod taint;
mod volume;
mod workload;

pub use admission::*;
pub use affinity::*;
pub use any_object::*;
pub use autoscaler::*;
pub use claim::*;
pub use config_map::*;
pub use container::*;
pub use crd::*;
pub use cron_job::*;
pub use csi_node::*;
pub use daemon_set::*;
pub use deployment::*;
pub use disruption_budget::*;
pub use event::*;
pub use gateway::*;
pub use ids::*;
pub use ingress::*;
pub use job::*;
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
pub use resource_list::*;
pub use resources::*;
pub use runtime_class::*;
pub use secret::*;
pub use security::*;
pub use service::*;
pub use stateful_set::*;
pub use storage_class::*;
pub use taint::*;
pub use volume::*;
pub use workload::*;

use crate::KnownType;

pub(crate) const TYPES: &[KnownType] = &[
    KnownType::of::<Autoscaler>(),
    KnownType::of::<Claim>(),
    KnownType::of::<ClusterRole>(),
    KnownType::of::<ClusterRoleBinding>(),
    KnownType::of::<ConfigMap>(),
    KnownType::of::<Crd>(),
    KnownType::of::<CronJob>(),
    KnownType::of::<CsiNode>(),
    KnownType::of::<DaemonSet>(),
    KnownType::of::<Deployment>(),
    KnownType::of::<DisruptionBudget>(),
    KnownType::of::<Event>(),
    KnownType::of::<Ingress>(),
    KnownType::of::<IngressClass>(),
    KnownType::of::<Job>(),
    KnownType::of::<LimitRange>(),
    KnownType::of::<Namespace>(),
    KnownType::of::<NetworkPolicy>(),
    KnownType::of::<Node>(),
    KnownType::of::<Pod>(),
    KnownType::of::<PriorityClass>(),
    KnownType::of::<ReplicaSet>(),
    KnownType::of::<ResourceQuota>(),
    KnownType::of::<Role>(),
    KnownType::of::<RoleBinding>(),
    KnownType::of::<RuntimeClass>(),
    KnownType::of::<Secret>(),
    KnownType::of::<Service>(),
    KnownType::of::<ServiceAccount>(),
    KnownType::of::<StatefulSet>(),
    KnownType::of::<StorageClass>(),
    KnownType::of::<Volume>(),
];

pub(crate) const METRICS: &[KnownType] = &[KnownType::of::<NodeMetrics>(), KnownType::of::<PodMetrics>()];
