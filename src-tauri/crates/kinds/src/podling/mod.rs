//! Podling, a small container orchestrator whose master validates almost nothing.

mod cells;
mod forms;
mod kinds;
mod plan;
mod rules;
#[cfg(test)]
mod tests;

pub(crate) use kinds::kinds;
pub use rules::ALL as RULES;
