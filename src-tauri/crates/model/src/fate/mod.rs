//! FATE, the federated learning platform: the cluster.yaml, KubeFATE's records and fate-operator's resources.

mod chart;
mod cluster;
mod fate_cluster;
mod fate_job;
pub mod flow;
mod ids;
mod job;
pub mod job_spec;
mod kubefate;
mod lenient;
mod module;
pub mod operator;
mod peering;
mod pod_settings;
mod secrets;
#[cfg(test)]
mod tests;
mod unreadable;

pub use chart::*;
pub use cluster::*;
pub use fate_cluster::*;
pub use fate_job::*;
pub use ids::*;
pub use job::*;
pub use kubefate::*;
pub use module::*;
pub use peering::*;
pub use pod_settings::*;
pub use secrets::*;
pub use unreadable::*;

use crate::KnownType;

pub(crate) const TYPES: &[KnownType] = &[
    KnownType::of::<Cluster>(),
    KnownType::of::<DeployJob>(),
    KnownType::of::<StoredChart>(),
    KnownType::of::<FateCluster>(),
    KnownType::of::<FateJob>(),
    KnownType::of::<Kubefate>(),
];
