//! KubeAdmiral: member clusters, propagation policies and the objects that it federates.

pub mod annotations;
mod cluster;
mod config;
mod crds;
mod dashboard;
mod federated;
pub(crate) mod forms;
mod kinds;
mod plan;
mod plugins;
mod policy;
mod rules;
mod terms;
mod workload;

pub use cluster::*;
pub use config::*;
pub use crds::crds;
pub use dashboard::show_placement;
pub use federated::*;
pub use kinds::*;
pub use plugins::*;
pub use policy::*;
pub use rules::ALL as RULES;
pub(crate) use rules::federated as check_federated;
pub use terms::*;
pub use workload::*;

pub use crate::json::Readable;
use crate::json::read;
