//! FATE, the federated learning platform: its cluster specs, the operator's resources and KubeFATE's records.

mod ids;
mod legacy;
mod secrets;

pub use ids::*;
pub(crate) use legacy::TYPES;
pub use secrets::*;
