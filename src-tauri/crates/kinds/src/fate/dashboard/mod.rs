//! The rows and details that FATE's kinds share. Upstream's statuses can be wrong, so a party's is shown beside the
//! health of its workloads.

mod modules;
pub(super) mod party;
mod status;

pub(super) use modules::WORKLOADS;
pub use modules::{InstalledParty, ModuleHealth, installed_parties};
pub(super) use status::status;
