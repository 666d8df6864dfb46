//! Planning: from what the user asks for, and the live objects, to the steps of a change.

mod assigned;
mod hook;
mod intent;
mod merge;
mod note;
mod planner;
mod recorded;
mod request;
mod resolve;
mod secrets;
#[cfg(test)]
mod tests;
mod text_merge;

pub use assigned::{editable, portable};
pub use hook::{Addition, Handle, Plan, Write};
pub use intent::{Base, Intent};
pub use merge::{Clash, merge, overlay};
pub use note::{Note, NoteLevel};
pub use planner::{Change, Facts, Planned, Planner, reads};
pub use recorded::{Recorded, StepState};
pub use request::{Lookup, PlanError, Request, Site};
pub use resolve::{Choices, FieldClash, ReviewChoice, rewritten};
pub use secrets::{masked, may_hold_secret, redacted, secret_fields};
