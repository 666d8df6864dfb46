//! What each release of Kubernetes deprecates and removes, as far as a manifest shows it.

mod apis;
mod fields;
mod retirement;
#[cfg(test)]
mod tests;

pub use apis::{introduced, of_api, of_kind};
pub use fields::{Part, fields_in, part_with_fields};
pub use retirement::{NEWEST, OLDEST, Retirement};
