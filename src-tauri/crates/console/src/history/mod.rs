//! The journal of every change, and History, which shows it to the user.

mod diff;
mod entry;
mod fleet_progress;
mod journal;
mod progress;
mod retention;
mod running;
mod service;
mod summary;

pub use diff::StepDiff;
pub(crate) use entry::{Bodies, Entry, Label};
pub use entry::{ChangeId, StepVerb};
pub(crate) use journal::{Journal, Origin, PastStep};
pub use progress::ChangeProgress;
pub use retention::Retention;
pub use service::History;
pub use summary::{ChangeState, ChangeSummary, ChangedConnection};
