//! KubeAdmiral: member clusters, propagation policies and the objects that it federates.

mod crds;
mod dashboard;
pub(crate) mod forms;
mod kinds;
mod plan;
mod rules;

pub use crds::crds;
pub use kinds::*;
pub use rules::ALL as RULES;
pub(crate) use rules::federated as check_federated;
