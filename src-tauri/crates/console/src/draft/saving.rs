//! Drafts in the database: saved as the user types, and there again after a crash.

use std::sync::Arc;

use parking_lot::Mutex;
use qd_spec::ConnectionId;
use qd_spec::row::timestamp;
use rusqlite::params;
use serde::Serialize;
use specta::Type;

use super::state::{Body, Draft};
use super::watching::CALM;
use super::{DraftId, view};
use crate::{Console, Error, Result, ViewId};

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
        let _storing = self.drafts.storing.lock().await;
        self.unstore_draft(id)?;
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
        let _storing = self.drafts.storing.lock().await;
        let query = "SELECT id, connection, updated, body FROM drafts";
        let rows: Vec<(String, String, i64, Vec<u8>)> =
            self.database.with(|db| db.prepare(query)?.query_map([], |row| row.try_into())?.collect())?;
        let mut unopened = Vec::new();
        for (id, connection, updated, sealed) in rows {
            let id = DraftId(id);
            if self.draft(&id).is_ok() {
                continue;
            }
            let damaged = |cause| Error::failed(format!("The stored draft is damaged: {cause}."));
            match self.vault.open(&sealed).await.and_then(|json| serde_json::from_str::<Body>(&json).map_err(damaged)) {
                Ok(body) => {
                    let draft = Arc::new(Mutex::new(Draft::new(body, updated, Keeping::Saved)));
                    self.drafts.open.lock().insert(id, draft);
                }
                Err(cause) => unopened.push(DraftSummary {
                    id,
                    connection: connection.into(),
                    title: "Sealed draft".to_owned(),
                    updated: timestamp(updated),
                    keeping: Keeping::Saved,
                    problem: Some(cause.message),
                }),
            }
        }
        Ok(unopened)
    }

    pub(super) fn save_draft_soon(self: &Arc<Self>, id: &DraftId) {
        let (console, id) = (self.clone(), id.clone());
        tokio::spawn(async move { console.save_draft(&id).await });
    }

    async fn save_draft(&self, id: &DraftId) {
        let _storing = self.drafts.storing.lock().await;
        let Ok(draft) = self.draft(id) else { return };
        let (body, revision, updated) = {
            let draft = draft.lock();
            // An earlier save that waited its turn has stored this text already.
            if draft.keeping == Keeping::Saved {
                return;
            }
            (draft.holds_work().then(|| draft.body.clone()), draft.revision, draft.updated)
        };
        let keeping = match body {
            Some(body) => self.store_draft(id, &body, updated).await,
            None => self.unstore_draft(id).map(|()| Keeping::Untouched),
        };
        let mut draft = draft.lock();
        if draft.revision == revision {
            draft.keeping = keeping.unwrap_or_else(|cause| Keeping::Failed { message: cause.message });
            draft.changed.send_replace(());
            self.drafts.listed.send_replace(());
        }
    }

    async fn store_draft(&self, id: &DraftId, body: &Body, updated: i64) -> Result<Keeping> {
        let json = serde_json::to_string(body).map_err(|cause| Error::failed(cause.to_string()))?;
        let secret = [&body.text, &body.untouched].into_iter().any(|text| qd_spec::plan::may_hold_secret(text));
        // What was stored before the draft came to hold a secret stays: it is better to come back to than nothing.
        let Some(sealed) = self.vault.seal(&json, secret).await else { return Ok(Keeping::ThisRunOnly) };
        let row = params![id.0, &*body.connection, updated, sealed];
        self.database.with(|db| db.execute("INSERT OR REPLACE INTO drafts VALUES (?, ?, ?, ?)", row))?;
        Ok(Keeping::Saved)
    }

    fn is_stored(&self, id: &DraftId) -> bool {
        self.database.with(|db| db.prepare("SELECT 1 FROM drafts WHERE id = ?")?.exists([&id.0])).unwrap_or(true)
    }

    fn unstore_draft(&self, id: &DraftId) -> Result<()> {
        self.database.with(|db| db.execute("DELETE FROM drafts WHERE id = ?", [&id.0]).map(drop))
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
