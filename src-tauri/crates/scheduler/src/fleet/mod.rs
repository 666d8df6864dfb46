//! What KubeAdmiral's scheduler would decide for a workload, oddities included.

mod candidate;
mod change;
mod decision;
mod delivery;
mod error;
mod filter;
mod int;
mod inventory;
mod preview;
mod replicas;
mod report;
mod run;
mod score;
mod select;
#[cfg(test)]
mod tests;
mod text;
mod unit;
mod variation;
mod views;
mod warnings;

pub use change::before_and_after;
pub use decision::Decision;
pub use error::{ErrorCode, SchedulingError};
pub use inventory::{Fleet, KINDS, Settings, WORKLOAD_KINDS};
pub use preview::gets_fleet_preview;
pub use report::Report;
pub use views::*;
pub use warnings::FleetNote;
