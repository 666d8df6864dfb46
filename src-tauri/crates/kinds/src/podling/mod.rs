//! Podling, a small container orchestrator whose master validates almost nothing.

mod dashboard;
mod forms;
mod kinds;
mod logs;
mod model;
mod nodes;
mod plan;
pub mod request;
mod rules;
#[cfg(test)]
mod tests;

pub use kinds::*;
pub use logs::without_stream_headers;
pub use model::*;
pub use nodes::{Load, loads};
pub use rules::ALL as RULES;
