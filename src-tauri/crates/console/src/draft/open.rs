//! The drafts in memory, and freeing what those that the user has left no longer need.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use qd_model::Snapshot;

use super::state::{Draft, DraftId};
use crate::{Error, Result};

/// How many drafts that were opened and left unchanged are kept, so that Back still leads to them.
pub(super) const KEPT_UNCHANGED: usize = 16;

#[derive(Default)]
pub(super) struct OpenDrafts(Mutex<HashMap<DraftId, Arc<Mutex<Draft>>>>);

impl OpenDrafts {
    pub fn get(&self, id: &DraftId) -> Result<Arc<Mutex<Draft>>> {
        let draft = self.0.lock().get(id).cloned();
        draft.ok_or_else(|| Error::not_found("This draft was applied, discarded, or left without a change."))
    }

    pub fn all(&self) -> Vec<(DraftId, Arc<Mutex<Draft>>)> {
        self.0.lock().iter().map(|(id, draft)| (id.clone(), draft.clone())).collect()
    }

    pub fn insert(&self, id: DraftId, draft: Draft) {
        self.0.lock().insert(id, Arc::new(Mutex::new(draft)));
    }

    pub fn remove(&self, id: &DraftId) {
        self.0.lock().remove(id);
    }

    /// Counts one more view of a draft. Drafts with no view drop their schemas, which take megabytes each.
    pub fn view(&self, id: &DraftId) -> Result<Viewer> {
        let draft = self.get(id)?;
        draft.lock().viewers += 1;
        for (_, other) in self.all() {
            let mut other = other.lock();
            if other.viewers == 0 {
                other.lookups.schemas.clear();
            }
        }
        Ok(Viewer(draft))
    }

    pub fn forget_oldest_unchanged(&self) {
        let mut left = Vec::new();
        for (id, draft) in self.all() {
            let draft = draft.lock();
            if draft.viewers == 0 && draft.revision == 0 && !draft.holds_work() {
                left.push((draft.opened, id));
            }
        }
        left.sort_by_key(|(opened, _)| *opened);
        left.iter().rev().skip(KEPT_UNCHANGED).for_each(|(_, id)| self.remove(id));
    }
}

/// Held by each view of a draft.
pub(super) struct Viewer(Arc<Mutex<Draft>>);

impl Viewer {
    pub fn draft(&self) -> &Mutex<Draft> {
        &self.0
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        let mut draft = self.0.lock();
        draft.viewers -= 1;
        // The snapshot holds whole lists, which go out of date. The schemas stay for edits that are still in flight.
        if draft.viewers == 0 {
            (draft.lookups.snapshot, draft.lookups.connected) = (Snapshot::default(), false);
        }
    }
}
