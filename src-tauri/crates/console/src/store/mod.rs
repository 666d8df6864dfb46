//! The compact, shared copy of what a connection holds.

mod change_log;
mod changes;
#[cfg(test)]
pub(crate) mod churn;
mod collection;
mod decoding;
mod lease;
mod subscription;

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use qd_connect::{Connection, Query};
use qd_model::{KindId, PrinterColumn, Snapshot};

pub use self::changes::ListChanges;
pub use self::collection::Freshness;
pub use self::lease::Lease;
use self::subscription::Subscription;

/// One connection's open subscriptions, each shared by all the queries that it covers.
pub struct Store {
    connection: Arc<dyn Connection>,
    subscriptions: Mutex<HashMap<KindId, Vec<Weak<Subscription>>>>,
    /// Lends Kubernetes' own kinds to a service that installs into its cluster.
    pub(crate) partner: Mutex<Weak<Store>>,
}

impl Store {
    pub(crate) fn new(connection: Arc<dyn Connection>) -> Self {
        Self { connection, subscriptions: Mutex::default(), partner: Mutex::default() }
    }

    /// Follows these queries, or whole kinds by their ids, for as long as the lease is held. A snapshot has one list
    /// for each kind, so several queries of a kind become one that covers them.
    pub fn lease(&self, queries: &[impl Clone + Into<Query>]) -> Lease {
        let mut merged: Vec<Query> = Vec::new();
        for query in queries.iter().cloned().map(Into::into) {
            match merged.iter_mut().find(|earlier| earlier.kind == query.kind) {
                Some(earlier) => earlier.widen_to(&query),
                None => merged.push(query),
            }
        }
        Lease::new(
            self.connection.status(),
            merged.into_iter().map(|query| {
                let lender = self.lender(&query.kind);
                let store = lender.as_deref().unwrap_or(self);
                let (in_sight, subscription) =
                    (store.connection.keep_in_sight(&query.kind), store.subscription(&query));
                (query, subscription, in_sight)
            }),
        )
    }

    /// An open subscription that can answer the query, or else a new one.
    fn subscription(&self, query: &Query) -> Arc<Subscription> {
        let served = self.connection.served_query(query).with_paths(query.paths.clone());
        let mut subscriptions = self.subscriptions.lock();
        let of_kind = subscriptions.entry(served.kind.clone()).or_default();
        of_kind.retain(|subscription| subscription.strong_count() > 0);
        let usable = of_kind.iter().filter_map(Weak::upgrade).filter(|open| open.can_answer(&served));
        usable.max_by_key(|open| served.covers(&open.query)).unwrap_or_else(|| {
            let started = Arc::new(Subscription::start(self.connection.clone(), served));
            of_kind.push(Arc::downgrade(&started));
            started
        })
    }

    /// Waits until the lists that are loading now have ended. It keeps none of them open.
    pub(crate) async fn loaded(&self) {
        let all = self.subscriptions.lock().values().flatten().cloned().collect::<Vec<_>>();
        for subscription in all {
            let Some(mut changed) = subscription.upgrade().map(|open| open.changed.clone()) else { continue };
            while subscription.upgrade().is_some_and(|open| open.is_loading()) && changed.changed().await.is_ok() {}
        }
    }

    /// The paired connection's store, if that is where this kind lives.
    pub(crate) fn lender(&self, kind: &str) -> Option<Arc<Store>> {
        self.partner.lock().upgrade().filter(|_| qd_kinds::fate::LENT_KINDS.contains(&kind))
    }

    /// The subscription to every object of the kind, with more than their metadata, if one is open.
    fn whole(&self, kind: &str) -> Option<Arc<Subscription>> {
        self.covering(&kind.into())
    }

    fn covering(&self, query: &Query) -> Option<Arc<Subscription>> {
        self.subscriptions
            .lock()
            .get(&query.kind)?
            .iter()
            .filter_map(Weak::upgrade)
            .find(|open| open.query.covers(query))
    }

    /// How far the whole kind can be trusted. For a narrower query, ask its [`Lease`].
    pub fn freshness(&self, kind: &str) -> Freshness {
        self.freshness_of(&kind.into())
    }

    /// As [`Self::freshness`], for the subscription that covers a query.
    pub(crate) fn freshness_of(&self, query: &Query) -> Freshness {
        self.covering(query).map(|subscription| subscription.collection.lock().freshness()).unwrap_or_default()
    }

    /// The columns that the server gave the kind's rows, if it was asked for them.
    pub(crate) fn printed_columns(&self, kind: &str) -> Option<Arc<[PrinterColumn]>> {
        let columns = |open: Arc<Subscription>| open.collection.lock().printed_columns.clone();
        match self.whole(kind) {
            Some(whole) => columns(whole),
            None => self.subscriptions.lock().get(kind)?.iter().filter_map(Weak::upgrade).find_map(columns),
        }
    }

    /// A snapshot of the whole kind, if that is being followed anyway. Otherwise the kind is not read.
    pub(crate) fn peek(&self, kind: &str) -> Snapshot {
        let mut snapshot = Snapshot::default();
        if let Some(subscription) = self.whole(kind) {
            snapshot.insert_listing(kind.into(), subscription.collection.lock().listing(&kind.into()));
        }
        snapshot
    }
}
