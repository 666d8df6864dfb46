//! Quartermaster's StorageCluster and StorageNode. Its operator no longer runs, so its one-time work is planned here.

// What both kinds share.
mod cells;
mod class;
mod crds;
mod dashboard;
mod forms;
mod from_host;
mod health;
mod hosts;
mod plan;
mod provision;
mod recorded;
mod rules;
mod shares;
#[cfg(test)]
mod tests;

// The kinds.
mod cluster;
mod node;

pub use crds::crds;
pub use dashboard::{StorageOverview, overview};
pub use health::READS;
pub(crate) use provision::{MOST_VOLUMES, PROVISION_READS, WantedClaim, provision};
pub use rules::ALL as RULES;
pub use shares::claim_for;

use qd_spec::AnyKind;

/// In the order of the navigation.
pub(crate) const KINDS: &[&dyn AnyKind] = &[&cluster::StorageClusterKind, &node::StorageNodeKind];
