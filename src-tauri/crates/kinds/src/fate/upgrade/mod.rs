//! Changing an installed party: which versions it can go to, what becomes of its data, and what to back up first.

mod backup;
mod data;
mod effects;
mod guide;
mod support;
#[cfg(test)]
mod tests;

pub(super) use effects::explain_update;
pub use guide::{UpgradeChoice, UpgradeGuide, upgrade_edits};
