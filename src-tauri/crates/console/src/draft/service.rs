//! The [`Drafts`] service.

use std::path::Path;
use std::sync::Arc;

use qd_kinds::registry;
use qd_model::{ConnectionId, Note, Object, Reference};
use qd_spec::plan::{Base, Intent};
use qd_spec::schema::{self, Completions};

use super::consequences;
use super::editing::{DraftChange, DraftReply};
use super::open::OpenDrafts;
use super::opening::{self, DraftSource};
use super::saving::{DraftStorage, DraftSummary, summary};
use super::state::{Body, Draft, DraftId, Keeping, placed};
use super::view::{DraftView, name_of};
use super::watching::{self, REDRAW_INTERVAL};
use crate::connection::Connections;
use crate::storage::{Database, Vault};
use crate::view::{ViewId, Views};
use crate::{Error, Result, blocking};

/// Opens, edits and stores drafts.
pub struct Drafts {
    connections: Arc<Connections>,
    views: Arc<Views>,
    pub(super) open: Arc<OpenDrafts>,
    storage: Arc<DraftStorage>,
}

impl Drafts {
    pub(crate) fn new(
        database: Arc<Database>,
        vault: Arc<Vault>,
        connections: Arc<Connections>,
        views: Arc<Views>,
    ) -> Self {
        let open = Arc::<OpenDrafts>::default();
        Self { connections, views, storage: Arc::new(DraftStorage::new(open.clone(), database, vault)), open }
    }

    /// Starts a draft. For an edit of an object that has an unfinished draft, it returns that one instead.
    pub async fn open(&self, source: DraftSource) -> Result<DraftId> {
        let source = opening::resolve(&self.connections, source).await?;
        if let DraftSource::Edit { reference } = &source
            && let Some(unfinished) = self.unfinished_edit_of(reference).await?
        {
            return Ok(unfinished);
        }
        let body = opening::initial_body(&self.connections, source).await?;
        self.open.forget_oldest_unchanged();
        let id = DraftId::new();
        self.open.insert(id.clone(), Draft::new(body, jiff::Timestamp::now().as_second(), Keeping::Untouched));
        self.storage.save_soon(&id);
        Ok(id)
    }

    /// Starts a draft with a file's text. The file itself is never written.
    pub async fn import(&self, connection: ConnectionId, file: &Path) -> Result<DraftId> {
        let file = file.to_owned();
        let text = blocking::run(move || opening::read_file(&file)).await?;
        self.open(DraftSource::Text { connection, text, kind: None }).await
    }

    /// A name to offer for the draft's file.
    pub fn file_name(&self, id: &DraftId) -> Result<String> {
        let first = self.open.get(id)?.lock().objects.first().map(name_of).unwrap_or_default();
        let stem = first.replace(|letter: char| !letter.is_alphanumeric() && !"-_.".contains(letter), "-");
        Ok(format!("{}.yaml", if stem.is_empty() { "draft" } else { &stem }))
    }

    /// Writes the draft's text to a file, which is replaced whole or not at all.
    pub async fn export(&self, id: &DraftId, file: &Path) -> Result<()> {
        let (file, text) = (file.to_owned(), self.open.get(id)?.lock().body.text.clone());
        blocking::run(move || opening::write_file(&file, &text)).await
    }

    /// Edits a draft, without waiting for the connection or the disk. `seen` is the revision that the user was looking
    /// at: if the change would mean something else by now, it is refused as a conflict.
    pub fn change(&self, id: &DraftId, seen: u32, change: DraftChange) -> Result<DraftReply> {
        let draft = self.open.get(id)?;
        let mut draft = draft.lock();
        let before = draft.revision;
        draft.change(seen, change)?;
        draft.changed.send_replace(());
        if draft.revision != before {
            self.storage.save_soon(id);
        }
        Ok(DraftReply { revision: draft.revision })
    }

    /// Completions at the cursor. The editor passes the text around it, because the draft may not have that yet.
    pub fn complete(&self, id: &DraftId, before: &str, after: &str) -> Result<Completions> {
        let draft = self.open.get(id)?;
        let draft = draft.lock();
        let schema_of =
            |document| registry::schema(&Object::read(document, draft.body.kind.as_ref()), &draft.lookups.schemas);
        Ok(schema::complete(&[before, after].concat(), before.len(), schema_of))
    }

    /// The draft's connection and its last readable documents, each with the namespace that it would be created in.
    /// A document of no known kind is included with an empty kind, so that positions match the editor's.
    pub async fn objects(&self, id: &DraftId) -> Result<(ConnectionId, Vec<Object>)> {
        let draft = self.open.get(id)?;
        let connection = draft.lock().body.connection.clone();
        let site = self.connections.session(&connection).await?.site();
        let objects = draft.lock().objects.clone();
        Ok((connection, placed(&objects, &site)))
    }

    /// Follows what the draft would break or open up, as Review's checks find it.
    pub async fn watch_consequences(
        &self,
        id: &DraftId,
        sink: impl Fn(Vec<Note>) + Send + Sync + 'static,
    ) -> Result<ViewId> {
        let draft = self.open.get(id)?;
        let connection = draft.lock().body.connection.clone();
        let session = self.connections.session(&connection).await?;
        Ok(self.views.start(Some(&connection), consequences::follow(session, draft, sink)))
    }

    /// The intent to propose in order to review the draft.
    pub fn intent(&self, id: &DraftId) -> Result<Intent> {
        let Body { connection, text, bases, kind, cluster, .. } = self.open.get(id)?.lock().body.clone();
        Ok(Intent::Save { connection, text, bases, kind, cluster })
    }

    /// Sends the editor's view of a draft at once, and again whenever it changes.
    pub async fn watch(&self, id: &DraftId, sink: impl FnMut(DraftView) + Send + 'static) -> Result<ViewId> {
        if self.open.get(id).is_err() {
            let unopened = self.storage.restore().await?.into_iter().find(|stored| stored.id == *id);
            if let Some(problem) = unopened.and_then(|stored| stored.problem) {
                return Err(Error::failed(problem));
            }
        }
        Ok(self.views.start(None, watching::follow(self.connections.clone(), self.open.view(id)?, sink)))
    }

    /// Follows the connection's drafts that hold work, the latest first.
    pub async fn watch_list(
        self: &Arc<Self>,
        connection: ConnectionId,
        sink: impl Fn(Vec<DraftSummary>) + Send + 'static,
    ) -> Result<ViewId> {
        let (drafts, mut changed) = (self.clone(), self.storage.changed.subscribe());
        let mut sealed = self.storage.restore().await?;
        Ok(self.views.start(None, async move {
            loop {
                drafts.adopt_orphans(&connection);
                for draft in std::mem::take(&mut sealed) {
                    if drafts.storage.contains(&draft.id).await && drafts.open.get(&draft.id).is_err() {
                        sealed.push(draft);
                    }
                }
                let open = drafts.open.all().into_iter().filter_map(|(id, draft)| summary(id, &draft.lock()));
                let mut listed: Vec<_> = open.chain(sealed.clone()).filter(|it| it.connection == connection).collect();
                listed.sort_by(|a, b| (&b.updated, &a.title).cmp(&(&a.updated, &b.title)));
                sink(listed);
                let (next, ()) = tokio::join!(changed.changed(), tokio::time::sleep(REDRAW_INTERVAL));
                if next.is_err() {
                    return;
                }
            }
        }))
    }

    /// Deletes a draft, in memory and in the database.
    pub async fn discard(&self, id: &DraftId) -> Result<()> {
        self.storage.discard(id).await
    }

    /// Discards a draft that was applied at `revision`, unless the user has edited it since. True if it is gone.
    pub async fn discard_if_unchanged(&self, id: &DraftId, revision: u32) -> Result<bool> {
        if self.open.get(id).is_ok_and(|draft| draft.lock().revision != revision) {
            return Ok(false);
        }
        self.discard(id).await.map(|()| true)
    }

    async fn unfinished_edit_of(&self, Reference { connection, kind, key }: &Reference) -> Result<Option<DraftId>> {
        let session = self.connections.session(connection).await?;
        self.storage.restore().await?;
        self.adopt_orphans(connection);
        let is_it = |base: &Base| {
            base.kind == *kind
                && (base.key == *key || session.connection.locate(kind, &base.key, None).is_ok_and(|own| own == *key))
        };
        let edits_it = |draft: &Draft| {
            draft.holds_work()
                && draft.body.connection == *connection
                && draft.body.cluster.iter().zip(&session.cluster()).all(|(then, now)| then.is_same(now))
                && draft.body.bases.iter().any(is_it)
        };
        Ok(self.open.all().into_iter().find(|(_, draft)| edits_it(&draft.lock())).map(|(id, _)| id))
    }

    /// Moves to this connection the drafts for its cluster whose own context is gone, as after a rename.
    fn adopt_orphans(&self, connection: &ConnectionId) {
        let Ok(profile) = self.connections.profile(connection) else { return };
        for (_, draft) in self.open.all() {
            let body = &mut draft.lock().body;
            if body.cluster.as_ref().is_some_and(|cluster| profile.leads_to(cluster))
                && self.connections.profile(&body.connection).is_err()
            {
                body.connection = connection.clone();
            }
        }
    }
}
