//! The one pipeline that every write takes: propose, review, apply, progress, history.

mod actions;
mod apply;
mod check;
#[path = "../history/diff.rs"]
mod diff;
mod facts;
mod files;
mod guard;
#[path = "../history/service.rs"]
mod history;
mod identity;
#[path = "../history/journal.rs"]
mod journal;
mod losses;
#[path = "../history/progress.rs"]
mod progress;
mod propose;
#[path = "../history/retention.rs"]
mod retention;
mod review;
#[path = "../history/running.rs"]
mod running;
mod schemas;
mod send;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

pub use diff::StepDiff;
pub use files::Files;
pub use history::{ChangeState, ChangeStep, ChangeSummary};
pub use identity::route_question;
use journal::{Bodies, Entry};
pub use journal::{ChangeId, StepVerb};
use parking_lot::Mutex;
pub use progress::{ChangeProgress, StallCause, StepProgress};
use propose::Proposal;
pub use qd_spec::plan::{Base, Intent};
pub use retention::Retention;
pub use review::{
    ChangedConnection, IGNORE_FINDINGS, Review, ReviewId, ReviewOffer, ReviewStep, ReviewedWrite, ServerCheck,
};
use running::Running;
use tokio::sync::watch;

#[derive(Default)]
pub(crate) struct Changes {
    /// The latest reviews, oldest first.
    proposals: Mutex<VecDeque<Arc<Proposal>>>,
    /// The changes that this instance is applying.
    running: Mutex<HashMap<ChangeId, Running>>,
    /// Steps as they really stand, where the database would not take that.
    unrecorded: Mutex<HashMap<(ChangeId, u32), (Entry, Bodies)>>,
    /// Step bodies that may hold a secret, where there is no keychain to seal them.
    unsealed: Mutex<HashMap<(ChangeId, u32), String>>,
    /// Ticks whenever the journal changes.
    pub written: watch::Sender<()>,
}
