//! Helm releases: what the window shows of them besides their kind, and the changes that it proposes.

mod actions;
mod objects;
mod revisions;

pub use actions::{
    ChartChoice, FolderChart, ReleaseAction, ReleaseValues, UpgradeStart, propose, upgrade_start, values,
};
pub use objects::{ReleaseObjects, ReleaseState, watch_objects, watch_state};
pub use revisions::{ReleaseRevision, difference, revisions};
