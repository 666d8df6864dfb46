//! Quartermaster's StorageCluster and StorageNode. Its operator no longer runs, so its one-time work is planned here.

mod deployment;
mod driver;
mod ids;
mod legacy;
mod members;
mod node;

pub use deployment::*;
pub use driver::*;
pub use ids::*;
pub(crate) use legacy::TYPES;
pub use members::*;
pub use node::*;
