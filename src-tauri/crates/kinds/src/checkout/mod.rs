//! Validation of a checkout as it is: each file is checked as what it is, and no further than it can be known.

mod files;
mod fragment;
mod ids;
mod packaging;
mod standing;
#[cfg(test)]
mod tests;

pub use files::{File, Outcome, Surroundings, validate};
pub use ids::ALL as RULES;
pub use standing::{Origin, standing};
