//! Drafts: the text that the user is writing, with the form as a view on it.
//!
//! Only the user changes a draft. What the connection reports changes its findings and pickers, never its text.

mod editing;
#[path = "open.rs"]
mod leaving;
mod opening;
mod retype;
mod rows;
mod saving;
mod state;
#[cfg(test)]
mod tests;
mod view;
mod watching;

use std::collections::HashMap;
use std::sync::Arc;

pub use editing::{DraftChange, DraftReply};
pub use opening::DraftSource;
use parking_lot::Mutex;
use qd_spec::plan::Intent;
use qd_spec::schema::{self, Completions};
use qd_spec::{ConnectionId, Object};
use rows::Rows;
pub use saving::{DraftSummary, Keeping};
use serde::{Deserialize, Serialize};
use specta::Type;
use state::Draft;
pub use view::{DocumentTab, DraftView};

use crate::{Console, Error, Result};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Type)]
pub struct DraftId(String);

impl DraftId {
    fn fresh() -> Self {
        Self(uuid::Uuid::new_v4().to_string())
    }
}

#[derive(Default)]
pub(crate) struct Drafts {
    open: Mutex<HashMap<DraftId, Arc<Mutex<Draft>>>>,
    /// Held while the database is written, so that an older text never lands after a newer one.
    rows: tokio::sync::Mutex<Rows>,
    /// Ticks when a draft has been saved or discarded.
    listed: tokio::sync::watch::Sender<()>,
}

impl Console {
    fn draft(&self, id: &DraftId) -> Result<Arc<Mutex<Draft>>> {
        let draft = self.drafts.open.lock().get(id).cloned();
        draft.ok_or_else(|| Error::not_found("This draft was applied, discarded, or left without a change."))
    }

    /// The draft's connection and documents, as of the last time that its text could be read, each in the namespace
    /// that it would land in. A document of no known kind has an empty one, so that positions match the editor's.
    pub async fn draft_objects(&self, id: &DraftId) -> Result<(ConnectionId, Vec<Object>)> {
        let draft = self.draft(id)?;
        let connection = draft.lock().body.connection.clone();
        let site = self.session(&connection).await?.site();
        let objects = draft.lock().objects.clone();
        Ok((connection, state::placed(&objects, &site)))
    }

    /// Moves to this connection the drafts for its cluster whose own context is gone, as after a rename.
    fn adopt_drafts(&self, connection: &ConnectionId) {
        let Ok(profile) = self.profile(connection) else { return };
        for (_, draft) in self.open_drafts() {
            let body = &mut draft.lock().body;
            if body.cluster.as_ref().is_some_and(|cluster| profile.leads_to(cluster))
                && self.profile(&body.connection).is_err()
            {
                body.connection = connection.clone();
            }
        }
    }

    /// What can be typed between `before` and `after`, which the editor has before the draft does.
    pub fn complete_draft(&self, id: &DraftId, before: &str, after: &str) -> Result<Completions> {
        let draft = self.draft(id)?;
        let draft = draft.lock();
        Ok(schema::complete(&[before, after].concat(), before.len(), draft.body.kind.as_ref(), &draft.known.schemas))
    }

    /// What reviewing the draft proposes.
    pub fn draft_intent(&self, id: &DraftId) -> Result<Intent> {
        let state::Body { connection, text, bases, kind, cluster, .. } = self.draft(id)?.lock().body.clone();
        Ok(Intent::Save { connection, text, bases, kind, cluster })
    }
}
