//! Planning: from what the user asks for, and the live objects, to the steps of a change.

mod assigned;
mod hook;
mod intent;
mod lineage;
mod merge;
mod note;
mod owners;
mod planner;
mod question;
mod recorded;
mod request;
mod resolve;
mod secrets;
#[cfg(test)]
mod tests;
mod text_merge;

pub use assigned::{changed_fields, editable, edited_fields, portable};
pub use hook::{Addition, Handle, Plan, Write};
pub use intent::{Base, Intent};
pub use lineage::Lineage;
pub use merge::{Clash, merge, overlay};
pub use note::{Note, NoteLevel};
pub use owners::{OwnerState, Owners};
pub use planner::{Change, Facts, Planned, Planner, Untouched, reads};
pub use question::{CONFLICT, Choices, FieldClash, ORPHAN, Offer, ReviewChoice, answer};
pub use recorded::{Recorded, StepState};
pub use request::{Lookup, PlanError, Request, Site};
pub use resolve::rewritten;
pub use secrets::{masked, may_hold_secret, redacted, secret_fields};
