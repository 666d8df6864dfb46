//! What is let go of once the user has left a draft.

use std::sync::Arc;

use parking_lot::Mutex;
use qd_spec::Snapshot;

use super::state::Draft;
use crate::Console;

/// Back still leads to this many drafts that were opened and left without a change.
pub(super) const KEPT_UNCHANGED: usize = 16;

/// Held by each view of a draft.
pub(super) struct Viewing(Arc<Mutex<Draft>>);

impl Viewing {
    pub fn draft(&self) -> &Mutex<Draft> {
        &self.0
    }
}

impl Drop for Viewing {
    fn drop(&mut self) {
        let mut draft = self.0.lock();
        draft.viewers -= 1;
        // A snapshot holds whole lists, which go out of date. The schemas stay for edits that are still on their way.
        if draft.viewers == 0 {
            (draft.known.snapshot, draft.known.connected) = (Snapshot::default(), false);
        }
    }
}

impl Console {
    /// A schema takes megabytes, so the drafts that were left give theirs up once another is shown.
    pub(super) fn start_viewing(&self, draft: Arc<Mutex<Draft>>) -> Viewing {
        draft.lock().viewers += 1;
        for (_, other) in self.open_drafts() {
            let mut other = other.lock();
            if other.viewers == 0 {
                other.known.schemas.clear();
            }
        }
        Viewing(draft)
    }

    pub(super) fn forget_oldest_unchanged(&self) {
        let mut left = Vec::new();
        for (id, draft) in self.open_drafts() {
            let draft = draft.lock();
            if draft.viewers == 0 && draft.revision == 0 && !draft.holds_work() {
                left.push((draft.opened, id));
            }
        }
        left.sort_by_key(|(opened, _)| *opened);
        for (_, id) in left.iter().rev().skip(KEPT_UNCHANGED) {
            self.drafts.open.lock().remove(id);
        }
    }
}
