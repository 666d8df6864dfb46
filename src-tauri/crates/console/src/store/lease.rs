//! A reader's hold on some of the store's subscriptions.

use std::sync::Arc;
use std::time::Duration;

use futures::future::{pending, select_all};
use qd_connect::{Extent, Query};
use qd_model::{Availability, EntryChange, Snapshot};
use tokio::runtime::Handle;
use tokio::sync::watch;

use super::change_log::Position;
use super::collection::Freshness;
use super::subscription::Subscription;

/// How long a whole kind's subscription outlives its last user, so that moving between views does not list it again.
/// Narrow ones end at once: they are quick to list, and stepping through a table would pile them up.
const GRACE: Duration = Duration::from_secs(10);

/// Keeps some queries up to date for as long as it is held.
pub struct Lease {
    readers: Vec<Reader>,
    runtime: Handle,
}

/// Some changes are no longer known, as after a list. Take a snapshot, and go on from that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MissedChanges;

/// One query, and the subscription that covers it.
struct Reader {
    query: Query,
    subscription: Arc<Subscription>,
    changed: watch::Receiver<()>,
    /// How far it has read. `None` before the first snapshot.
    position: Option<Position>,
}

impl Reader {
    fn freshness(&self) -> Freshness {
        self.subscription.collection.lock().freshness_in(self.query.namespace.as_ref())
    }
}

impl Lease {
    pub(super) fn new(queries: impl Iterator<Item = (Query, Arc<Subscription>)>) -> Self {
        let readers = queries.map(|(query, subscription)| Reader {
            query,
            changed: subscription.changed.clone(),
            subscription,
            position: None,
        });
        Self { readers: readers.collect(), runtime: Handle::current() }
    }

    /// What is there now, complete or not. Of each kind it holds just what the lease's query selects.
    pub fn snapshot(&mut self) -> Snapshot {
        let mut snapshot = Snapshot::default();
        for Reader { query, subscription, changed, position } in &mut self.readers {
            changed.mark_unchanged();
            let mut collection = subscription.collection.lock();
            *position = Some(collection.log.end());
            let (kind, listing) = (query.kind.clone(), collection.listing(query));
            match query.extent {
                Extent::Metadata => snapshot.insert_metadata(kind, listing),
                Extent::Usual | Extent::WithSecrets => snapshot.insert_listing(kind, listing),
            }
        }
        snapshot
    }

    /// The changes since the last snapshot or the last call, kind by kind and oldest first. An object that enters or
    /// leaves a query counts as added or deleted. Kinds that are read as metadata only have no entries to report.
    pub fn take_changes(&mut self) -> Result<Vec<EntryChange>, MissedChanges> {
        let mut taken = Vec::new();
        self.readers.iter_mut().for_each(|reader| reader.changed.mark_unchanged());
        let with_entries = self.readers.iter_mut().filter(|reader| reader.query.extent > Extent::Metadata);
        for Reader { query, subscription, position, .. } in with_entries {
            let collection = subscription.collection.lock();
            let changes = position.and_then(|position| collection.log.since(position)).ok_or(MissedChanges)?;
            let selected = changes.map(|change| {
                let [old, new] = [&change.old, &change.new].map(|entry| entry.clone().filter(|it| query.matches(it)));
                EntryChange { old, new }
            });
            taken.extend(selected.filter(|change| change.old.is_some() || change.new.is_some()));
            *position = Some(collection.log.end());
        }
        Ok(taken)
    }

    /// How far the answer to its query of this kind can be trusted.
    pub fn freshness(&self, kind: &str) -> Freshness {
        self.readers.iter().find(|reader| reader.query.kind == kind).map(Reader::freshness).unwrap_or_default()
    }

    /// Waits until something may have changed since it was last read.
    pub async fn changed(&mut self) {
        let changes: Vec<_> = self.readers.iter_mut().map(|reader| Box::pin(reader.changed.changed())).collect();
        if changes.is_empty() || select_all(changes).await.0.is_err() {
            pending().await
        }
    }

    /// Waits until no kind is still loading.
    pub async fn loaded(&mut self) {
        let loading = |reader: &Reader| reader.subscription.collection.lock().availability() == Availability::Loading;
        while self.readers.iter().any(loading) {
            self.changed().await;
        }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let whole = self.readers.drain(..).filter(|reader| reader.subscription.query.selects_all());
        let subscriptions: Vec<_> = whole.map(|reader| reader.subscription).collect();
        self.runtime.spawn(async move {
            tokio::time::sleep(GRACE).await;
            drop(subscriptions);
        });
    }
}
