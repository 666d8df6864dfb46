//! Drafts in the database: saved as the user types, and there again after a crash.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use qd_spec::ConnectionId;
use qd_spec::row::timestamp;
use serde::Serialize;
use specta::Type;

use super::rows::{Row, Rows};
use super::state::{Body, Draft};
use super::watching::CALM;
use super::{DraftId, view};
use crate::{Console, Error, Result, ViewId};

/// How soon a save that failed is tried again.
const RETRY: Duration = Duration::from_secs(2);

/// Whether a draft would survive the app.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Type)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Keeping {
    /// It holds no work yet.
    Untouched,
    Saving,
    Saved,
    /// It may hold a secret, and there is no keychain to seal it with.
    ThisRunOnly,
    Failed {
        message: String,
    },
}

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

impl Console {
    /// The connection's drafts that hold work, the latest first.
    pub async fn watch_drafts(
        self: &Arc<Self>,
        connection: ConnectionId,
        sink: impl Fn(Vec<DraftSummary>) + Send + 'static,
    ) -> Result<ViewId> {
        let (console, mut changed) = (self.clone(), self.drafts.listed.subscribe());
        let mut sealed = self.restore_drafts().await?;
        Ok(self.start_view(None, async move {
            loop {
                console.adopt_drafts(&connection);
                sealed.retain(|draft| console.draft(&draft.id).is_err() && console.is_stored(&draft.id));
                let open = console.open_drafts().into_iter().filter_map(|(id, draft)| summary(id, &draft.lock()));
                let mut listed: Vec<_> = open.chain(sealed.clone()).filter(|it| it.connection == connection).collect();
                listed.sort_by(|a, b| (&b.updated, &a.title).cmp(&(&a.updated, &b.title)));
                sink(listed);
                let (next, ()) = tokio::join!(changed.changed(), tokio::time::sleep(CALM));
                if next.is_err() {
                    return;
                }
            }
        }))
    }

    pub async fn discard_draft(&self, id: &DraftId) -> Result<()> {
        let mut rows = self.drafts.rows.lock().await;
        if self.draft(id).is_err()
            && let Some(unopened) = rows.unclaimed(&self.database)?.into_iter().find(|row| row.id == *id)
        {
            rows.claim(id.clone(), unopened);
        }
        rows.remove(&self.database, id)?;
        self.drafts.open.lock().remove(id);
        self.drafts.listed.send_replace(());
        Ok(())
    }

    /// Discards a draft that was applied as of `revision`, unless the user has written on since. True if it is gone.
    pub async fn retire_draft(&self, id: &DraftId, revision: u32) -> Result<bool> {
        if self.draft(id).is_ok_and(|draft| draft.lock().revision != revision) {
            return Ok(false);
        }
        self.discard_draft(id).await.map(|()| true)
    }

    pub(super) fn open_drafts(&self) -> Vec<(DraftId, Arc<Mutex<Draft>>)> {
        self.drafts.open.lock().iter().map(|(id, draft)| (id.clone(), draft.clone())).collect()
    }

    /// Opens the stored drafts that are not open yet, and returns those that cannot be.
    pub(super) async fn restore_drafts(&self) -> Result<Vec<DraftSummary>> {
        let mut rows = self.drafts.rows.lock().await;
        let mut unopened = Vec::new();
        for row in rows.unclaimed(&self.database)? {
            let damaged = |cause| Error::failed(format!("The stored draft is damaged: {cause}."));
            match self.vault.open(&row.body).await.and_then(|json| serde_json::from_str(&json).map_err(damaged)) {
                Ok(body) => {
                    // Where another instance has written on a draft that is open here, both texts are listed.
                    let id = if self.draft(&row.id).is_ok() { DraftId::fresh() } else { row.id.clone() };
                    let draft = Arc::new(Mutex::new(Draft::new(body, row.updated, Keeping::Saved)));
                    self.drafts.open.lock().insert(id.clone(), draft);
                    rows.claim(id, row);
                }
                Err(cause) => unopened.push(DraftSummary {
                    id: row.id,
                    connection: row.connection,
                    title: "Sealed draft".to_owned(),
                    updated: timestamp(row.updated),
                    keeping: Keeping::Saved,
                    problem: Some(cause.message),
                }),
            }
        }
        Ok(unopened)
    }

    pub(super) fn save_draft_soon(self: &Arc<Self>, id: &DraftId) {
        let (console, id) = (self.clone(), id.clone());
        tokio::spawn(async move {
            let Some(failed) = console.save_draft(&id).await else { return };
            // A later edit takes the trying over.
            while console.draft(&id).is_ok_and(|draft| draft.lock().revision == failed) {
                if console.save_draft(&id).await.is_none() {
                    return;
                }
                tokio::time::sleep(RETRY).await;
            }
        });
    }

    /// Returns the revision that could not be stored, if any.
    async fn save_draft(&self, id: &DraftId) -> Option<u32> {
        let mut rows = self.drafts.rows.lock().await;
        let draft = self.draft(id).ok()?;
        let (body, revision, updated) = {
            let draft = draft.lock();
            // An earlier save that waited its turn has stored this text already.
            if draft.keeping == Keeping::Saved {
                return None;
            }
            (draft.holds_work().then(|| draft.body.clone()), draft.revision, draft.updated)
        };
        let keeping = match body {
            Some(body) => self.store_draft(&mut rows, id, &body, updated).await,
            None => rows.remove(&self.database, id).map(|()| Keeping::Untouched),
        };
        let failed = keeping.is_err().then_some(revision);
        let mut draft = draft.lock();
        if draft.revision == revision {
            draft.keeping = keeping.unwrap_or_else(|cause| Keeping::Failed { message: cause.message });
            draft.changed.send_replace(());
            self.drafts.listed.send_replace(());
        }
        failed
    }

    async fn store_draft(&self, rows: &mut Rows, id: &DraftId, body: &Body, updated: i64) -> Result<Keeping> {
        let json = serde_json::to_string(body).map_err(|cause| Error::failed(cause.to_string()))?;
        let secret = [&body.text, &body.untouched].into_iter().any(|text| qd_spec::plan::may_hold_secret(text));
        // What was stored before the draft came to hold a secret stays: it is better to come back to than nothing.
        let Some(sealed) = self.vault.seal(&json, secret).await else { return Ok(Keeping::ThisRunOnly) };
        rows.put(&self.database, Row { id: id.clone(), connection: body.connection.clone(), updated, body: sealed })?;
        Ok(Keeping::Saved)
    }

    fn is_stored(&self, id: &DraftId) -> bool {
        self.database.with(|db| db.prepare("SELECT 1 FROM drafts WHERE id = ?")?.exists([&id.0])).unwrap_or(true)
    }
}

fn summary(id: DraftId, draft: &Draft) -> Option<DraftSummary> {
    draft.holds_work().then(|| DraftSummary {
        id,
        connection: draft.body.connection.clone(),
        title: view::title(&draft.objects),
        updated: timestamp(draft.updated),
        keeping: draft.keeping.clone(),
        problem: None,
    })
}
