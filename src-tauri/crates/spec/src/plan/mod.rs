//! Planning: from what the user asks for, and the live objects, to the steps of a change.

mod change;
mod drift;
mod dropped;
mod hook;
mod intent;
mod lineage;
mod merge;
mod owners;
mod planner;
mod question;
mod recorded;
mod request;
mod resolve;

mod text_merge;

pub use change::{Change, Planned, Untouched};
pub use drift::{new_document, with_live_values, without_records};
pub use dropped::note_on_dropped;
pub use hook::{Addition, Handle, Plan, Write};
pub use intent::{Base, Intent};
pub use lineage::Lineage;
pub use merge::{Clash, merge, overlay};
pub use owners::{OwnerState, Owners};
pub use planner::{Facts, MOST_REQUESTS, Planner};
pub use question::{CONFLICT, Choices, DRAIN_FIRST, FieldClash, ORPHAN, Offer, RESTART, ReviewChoice, answer};
pub use recorded::{Recorded, StepState};
pub use request::{Lookup, PlanError, Request, Site};
pub use resolve::rewritten;
