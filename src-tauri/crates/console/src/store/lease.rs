//! A reader's hold on some of the store's subscriptions.

use std::sync::Arc;
use std::time::Duration;

use futures::future::{pending, select_all};
use qd_connect::{ConnectionStatus, Extent, InSight, Query};
use qd_model::{Availability, Entries, EntryChange, Listing, Snapshot};
use tokio::runtime::Handle;
use tokio::sync::watch;

use super::change_log::Position;
use super::changes::ListChanges;
use super::collection::Freshness;
use super::subscription::Subscription;

/// How long a whole kind's subscription outlives its last user, so that moving between views does not list it again.
/// Narrow ones end at once: they are quick to list, and stepping through a table would pile them up.
const GRACE: Duration = Duration::from_secs(10);

/// Keeps some queries up to date for as long as it is held.
pub struct Lease {
    readers: Vec<Reader>,
    runtime: Handle,
    status: watch::Receiver<ConnectionStatus>,
}

/// One query, and the subscription that covers it.
struct Reader {
    query: Query,
    subscription: Arc<Subscription>,
    changed: watch::Receiver<()>,
    /// `None` before the first snapshot.
    last: Option<LastRead>,
    in_sight: Option<InSight>,
}

struct LastRead {
    position: Position,
    availability: Availability,
    namespaces: Arc<[String]>,
    /// What a narrow query selected. A whole list is not held here, since that would make the next snapshot copy it.
    selected: Option<Entries>,
}

impl Reader {
    /// The answer to its query, and what [`ListChanges::of`] is to give.
    fn read(&mut self) -> (Listing, Option<Vec<EntryChange>>) {
        self.changed.mark_unchanged();
        let (query, mut last) = (&self.query, self.last.take());
        let mut collection = self.subscription.collection.lock();
        let selected = |change: &EntryChange| {
            let [old, new] = [&change.old, &change.new].map(|entry| entry.clone().filter(|it| query.matches(it)));
            (old.is_some() || new.is_some()).then_some(EntryChange { old, new })
        };
        let logged = last.as_ref().and_then(|last| collection.log.since(last.position));
        let changes: Option<Vec<_>> = logged.map(|changes| changes.filter_map(selected).collect());
        let listing = match last.as_mut().and_then(|last| last.selected.take()).zip(changes.as_ref()) {
            Some((mut entries, changes)) => {
                entries.apply(changes);
                collection.listing_of(query, entries)
            }
            None => collection.listing(query),
        };
        self.last = Some(LastRead {
            position: collection.log.end(),
            availability: listing.availability,
            namespaces: listing.namespaces.clone(),
            selected: (!query.selects_all()).then(|| listing.entries.clone()),
        });
        let is_as_whole =
            last.is_some_and(|it| it.availability == listing.availability && it.namespaces == listing.namespaces);
        (listing, changes.filter(|changes| is_as_whole && (query.extent > Extent::Metadata || changes.is_empty())))
    }

    fn is_loading(&self) -> bool {
        self.subscription.is_loading()
    }

    fn freshness(&self) -> Freshness {
        self.subscription.collection.lock().freshness_in(self.query.namespace.as_ref())
    }
}

impl Lease {
    pub(super) fn new(
        status: watch::Receiver<ConnectionStatus>,
        queries: impl Iterator<Item = (Query, Arc<Subscription>, Option<InSight>)>,
    ) -> Self {
        let readers = queries.map(|(query, subscription, in_sight)| Reader {
            query,
            changed: subscription.changed.clone(),
            subscription,
            last: None,
            in_sight,
        });
        Self { readers: readers.collect(), runtime: Handle::current(), status }
    }

    /// For a view that follows many kinds for hours. Changes arrive as promptly, but watches are renewed less often.
    pub fn in_background(mut self) -> Self {
        self.readers.iter_mut().for_each(|reader| reader.in_sight = None);
        self
    }

    /// What is there now, complete or not. Of each kind it holds just what the lease's query selects.
    pub fn snapshot(&mut self) -> Snapshot {
        self.take_changes().0
    }

    /// A snapshot, and the changes that lead to it from the one before.
    pub fn take_changes(&mut self) -> (Snapshot, ListChanges) {
        let (mut snapshot, mut all) = (Snapshot::default(), Vec::new());
        snapshot.server_version = self.status.borrow().kubernetes_version();
        for reader in &mut self.readers {
            let ((listing, changes), kind) = (reader.read(), reader.query.kind.clone());
            if changes.as_ref().is_none_or(|changes| !changes.is_empty()) {
                all.push((kind.clone(), changes));
            }
            match reader.query.extent {
                Extent::Metadata => snapshot.insert_metadata(kind, listing),
                Extent::Usual | Extent::WithSecrets => snapshot.insert_listing(kind, listing),
            }
        }
        (snapshot, ListChanges(all))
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
        while self.readers.iter().any(Reader::is_loading) {
            self.changed().await;
        }
    }

    /// Waits until a kind that was loading at the last snapshot no longer is.
    pub(crate) async fn one_more_loaded(&mut self) {
        let was_loading =
            |reader: &Reader| reader.last.as_ref().is_some_and(|it| it.availability == Availability::Loading);
        while !self.readers.iter().any(|reader| was_loading(reader) && !reader.is_loading()) {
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
