//! Validation of a checkout as it is: each file is checked as what it is, and no further than it can be known.

mod false_alarms;
mod files;
mod fragment;
mod ids;
mod packaging;
#[cfg(test)]
mod tests;

pub use false_alarms::{Origin, without_false_alarms};
pub use files::{File, Outcome, Surroundings, validate};
pub use ids::ALL as RULES;
