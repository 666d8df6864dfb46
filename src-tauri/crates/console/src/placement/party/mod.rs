//! Where a FATE party's pods would run, and whether its cluster has the quota and the volumes for it.

mod preview;
mod subject;
#[cfg(test)]
mod tests;
mod volumes;

pub use preview::PartyPlacement;
pub(crate) use preview::{party_placements, queries};
pub(crate) use subject::{changed_party, cluster_of, party_of};
