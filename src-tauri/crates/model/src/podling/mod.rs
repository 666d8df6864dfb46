//! Podling, a small container orchestrator whose master validates almost nothing.

mod ids;
mod legacy;
mod load;
mod logs;
mod pod;
pub mod request;

pub use ids::*;
pub(crate) use legacy::TYPES;
pub use load::*;
pub use logs::*;
pub use pod::*;
