//! Quartermaster's StorageCluster and StorageNode. Its operator no longer runs, so its one-time work is planned here.

mod driver;
mod ids;
mod legacy;
mod members;
mod model;
mod objects;

pub use driver::*;
pub use ids::*;
pub(crate) use legacy::TYPES;
pub use members::*;
pub use model::*;
pub use objects::*;
