//! The documents of existing parties, which a design edits. The store keeps only their models.

use std::collections::HashMap;
use std::sync::Arc;

use futures::future::try_join_all;
use parking_lot::Mutex;
use qd_kinds::fate::PartyDocument;
use qd_kinds::fate::federation::StoredParty;
use qd_model::{ConnectionId, Entry, Reference};

use super::federation::parties;
use crate::Result;
use crate::connection::Connections;

/// The documents that the designer last read. Each is used again until the store's entry for it changes, so that a
/// preview of each keystroke asks no server.
#[derive(Default)]
pub struct PartyDocuments(Mutex<HashMap<Reference, (Arc<Entry>, PartyDocument)>>);

impl PartyDocuments {
    /// The document of every party of these connections.
    pub(super) async fn read(
        &self,
        connections: &Connections,
        ids: &[ConnectionId],
    ) -> Result<Vec<(Reference, PartyDocument)>> {
        let read = |StoredParty { reference, .. }| self.read_one(connections, reference);
        let documents = try_join_all(parties(connections, ids).await?.into_iter().map(read)).await?;
        self.0.lock().retain(|kept, _| documents.iter().any(|(reference, _)| reference == kept));
        Ok(documents)
    }

    async fn read_one(&self, connections: &Connections, reference: Reference) -> Result<(Reference, PartyDocument)> {
        let session = connections.session(&reference.connection).await?;
        // The entry is taken before the fetch, so a change between the two leads to another fetch.
        let stored = session.store.peek(&reference.kind);
        let entry = stored.look_up_key(&reference.kind, &reference.key).ok().flatten().cloned();
        let kept = self.0.lock().get(&reference).cloned();
        if let Some((_, document)) = kept.filter(|(known, _)| entry.as_ref().is_some_and(|it| Arc::ptr_eq(known, it))) {
            return Ok((reference, document));
        }
        let document = PartyDocument::new(session.connection.get(&reference.kind, &reference.key).await?.value);
        self.0.lock().extend(entry.map(|entry| (reference.clone(), (entry, document.clone()))));
        Ok((reference, document))
    }
}
