//! KubeAdmiral: member clusters, propagation policies and the objects that it federates.

pub mod annotations;
mod cluster;
mod config;
mod federated;
mod ids;
mod legacy;
mod plugins;
mod policy;
mod terms;
mod workload;

pub use cluster::*;
pub use config::*;
pub use federated::*;
pub use ids::*;
pub(crate) use legacy::TYPES;
pub use plugins::*;
pub use policy::*;
pub use terms::*;
pub use workload::*;
