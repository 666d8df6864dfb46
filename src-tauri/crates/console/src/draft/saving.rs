//! Drafts in the database: saved as the user types, and there again after a crash.

use std::sync::Arc;
use std::time::Duration;

use qd_model::{ConnectionId, timestamp};
use serde::Serialize;
use specta::Type;
use tokio::sync::{Mutex, watch};

use super::open::OpenDrafts;
use super::rows::{Row, Rows};
use super::state::{Body, Draft, DraftId, Keeping};
use super::view;
use crate::storage::{Database, Vault};
use crate::{Error, Result};

/// How soon a save that failed is tried again.
const RETRY_DELAY: Duration = Duration::from_secs(2);

/// A draft as the list of drafts shows it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Type)]
pub struct DraftSummary {
    pub id: DraftId,
    pub connection: ConnectionId,
    pub title: String,
    pub updated: String,
    pub keeping: Keeping,
    /// Why a stored draft cannot be opened just now.
    pub problem: Option<String>,
}

/// Keeps the database in step with the open drafts.
pub(super) struct DraftStorage {
    open: Arc<OpenDrafts>,
    vault: Arc<Vault>,
    /// Locked while the database is written, so that an older text never lands after a newer one.
    rows: Mutex<Rows>,
    /// Notified when a draft has been saved or discarded.
    pub changed: watch::Sender<()>,
}

impl DraftStorage {
    pub fn new(open: Arc<OpenDrafts>, database: Arc<Database>, vault: Arc<Vault>) -> Self {
        Self { open, vault, rows: Mutex::new(Rows::new(database)), changed: watch::Sender::new(()) }
    }

    /// Opens the stored drafts that are not open yet, and returns those that cannot be opened.
    pub async fn restore(&self) -> Result<Vec<DraftSummary>> {
        let mut rows = self.rows.lock().await;
        let mut unopened = Vec::new();
        for row in rows.unclaimed().await? {
            let damaged = |cause| Error::failed(format!("The stored draft is damaged: {cause}."));
            match self.vault.open(&row.body).await.and_then(|json| serde_json::from_str(&json).map_err(damaged)) {
                Ok(body) => {
                    // If another instance has edited a draft that is open here, both texts are listed.
                    let id = if self.open.get(&row.id).is_ok() { DraftId::new() } else { row.id.clone() };
                    self.open.insert(id.clone(), Draft::new(body, row.updated, Keeping::Saved));
                    rows.claim(id, row);
                }
                Err(cause) => unopened.push(DraftSummary {
                    id: row.id,
                    connection: row.connection,
                    title: "Encrypted draft".to_owned(),
                    updated: timestamp(row.updated),
                    keeping: Keeping::Saved,
                    problem: Some(cause.message),
                }),
            }
        }
        Ok(unopened)
    }

    /// Whether the database has a row with this id. If it cannot be read, the row is assumed to be there.
    pub async fn contains(&self, id: &DraftId) -> bool {
        self.rows.lock().await.exists(id).await.unwrap_or(true)
    }

    /// Closes a draft and deletes its row.
    pub async fn discard(&self, id: &DraftId) -> Result<()> {
        let mut rows = self.rows.lock().await;
        if self.open.get(id).is_err()
            && let Some(unopened) = rows.unclaimed().await?.into_iter().find(|row| row.id == *id)
        {
            rows.claim(id.clone(), unopened);
        }
        rows.remove(id).await?;
        self.open.remove(id);
        self.changed.send_replace(());
        Ok(())
    }

    /// Saves a draft in the background, and retries if that fails.
    pub fn save_soon(self: &Arc<Self>, id: &DraftId) {
        let (storage, id) = (self.clone(), id.clone());
        tokio::spawn(async move {
            let Some(failed) = storage.save(&id).await else { return };
            // A later edit starts a save of its own, which replaces this one.
            while storage.open.get(&id).is_ok_and(|draft| draft.lock().revision == failed) {
                if storage.save(&id).await.is_none() {
                    return;
                }
                tokio::time::sleep(RETRY_DELAY).await;
            }
        });
    }

    /// Returns the revision that could not be stored, if any.
    async fn save(&self, id: &DraftId) -> Option<u32> {
        let mut rows = self.rows.lock().await;
        let draft = self.open.get(id).ok()?;
        let (body, revision, updated) = {
            let draft = draft.lock();
            // A save that was queued before this one has stored this text already.
            if draft.keeping == Keeping::Saved {
                return None;
            }
            (draft.holds_work().then(|| draft.body.clone()), draft.revision, draft.updated)
        };
        let keeping = match body {
            Some(body) => self.write(&mut rows, id, &body, updated).await,
            None => rows.remove(id).await.map(|()| Keeping::Untouched),
        };
        let failed = keeping.is_err().then_some(revision);
        let mut draft = draft.lock();
        if draft.revision == revision {
            draft.keeping = keeping.unwrap_or_else(|cause| Keeping::Failed { message: cause.message });
            draft.changed.send_replace(());
            self.changed.send_replace(());
        }
        failed
    }

    async fn write(&self, rows: &mut Rows, id: &DraftId, body: &Body, updated: i64) -> Result<Keeping> {
        let json = serde_json::to_string(body).map_err(|cause| Error::failed(cause.to_string()).with_source(cause))?;
        let secret = [&body.text, &body.untouched].into_iter().any(|text| qd_model::may_hold_secret(text));
        // If the text cannot be sealed, the version stored before it held a secret is left in place.
        let Some(sealed) = self.vault.seal(&json, secret).await else { return Ok(Keeping::ThisRunOnly) };
        rows.put(Row { id: id.clone(), connection: body.connection.clone(), updated, body: sealed }).await?;
        Ok(Keeping::Saved)
    }
}

/// `None` for a draft that holds no work.
pub(super) fn summary(id: DraftId, draft: &Draft) -> Option<DraftSummary> {
    draft.holds_work().then(|| DraftSummary {
        id,
        connection: draft.body.connection.clone(),
        title: view::title(draft),
        updated: timestamp(draft.updated),
        keeping: draft.keeping.clone(),
        problem: None,
    })
}
