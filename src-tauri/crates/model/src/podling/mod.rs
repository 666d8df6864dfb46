//! Podling, a small container orchestrator whose master validates almost nothing.

mod ids;
mod legacy;
mod logs;
mod model;
mod nodes;
pub mod request;

pub use ids::*;
pub(crate) use legacy::TYPES;
pub use logs::*;
pub use model::*;
pub use nodes::*;
