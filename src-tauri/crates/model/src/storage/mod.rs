//! Quartermaster's StorageCluster and StorageNode, and the Deployments that stand for them.

mod cluster;
mod deployment;
mod driver;
mod fields;
mod ids;
mod members;
mod node;

pub use cluster::*;
pub use deployment::*;
pub use driver::*;
pub use ids::*;
pub use members::*;
pub use node::*;

use crate::KnownType;

pub(crate) const TYPES: &[KnownType] = &[KnownType::of::<StorageCluster>(), KnownType::of::<StorageNode>()];
