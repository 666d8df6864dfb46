//! The compact, shared copy of what a connection holds.

mod collection;
mod subscription;

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

pub use collection::Freshness;
use futures::future::{pending, select_all};
use parking_lot::Mutex;
use qd_connect::Connection;
use qd_model::{Availability, Entries, KindId, Snapshot};
use tokio::runtime::Handle;
use tokio::sync::watch;

use subscription::Subscription;

/// How long a subscription outlives its last user, so that moving between views does not list everything again.
const GRACE: Duration = Duration::from_secs(10);

pub struct Store {
    connection: Arc<dyn Connection>,
    subscriptions: Mutex<HashMap<KindId, Weak<Subscription>>>,
    /// Whether Secrets are listed whole. Only then are the names of all their keys certain.
    reads_secrets: bool,
    /// Lends Kubernetes' own kinds to a service that installs into its cluster.
    pub(crate) partner: Mutex<Weak<Store>>,
}

impl Store {
    pub(crate) fn new(connection: Arc<dyn Connection>, reads_secrets: bool) -> Self {
        Self { connection, subscriptions: Mutex::default(), reads_secrets, partner: Mutex::default() }
    }

    /// Follows these kinds for as long as the lease is held.
    pub fn lease(&self, kinds: &[impl AsRef<str>]) -> Lease {
        let follow = |kind: &str| match self.lender(kind) {
            Some(partner) => partner.subscription(kind.into()),
            None => self.subscription(kind.into()),
        };
        let subscriptions: Vec<_> = kinds.iter().map(|kind| follow(kind.as_ref())).collect();
        let changes = subscriptions.iter().map(|subscription| subscription.changed.clone()).collect();
        Lease { subscriptions, changes, runtime: Handle::current() }
    }

    fn subscription(&self, kind: KindId) -> Arc<Subscription> {
        let mut known = self.subscriptions.lock();
        known.get(&kind).and_then(Weak::upgrade).unwrap_or_else(|| {
            let started = Arc::new(Subscription::start(self.connection.clone(), kind.clone(), self.reads_secrets));
            known.insert(kind, Arc::downgrade(&started));
            started
        })
    }

    /// The paired connection's store, if that is where this kind lives.
    pub(crate) fn lender(&self, kind: &str) -> Option<Arc<Store>> {
        self.partner.lock().upgrade().filter(|_| qd_kinds::fate::LENT_KINDS.contains(&kind))
    }

    pub fn freshness(&self, kind: &str) -> Freshness {
        let subscription = self.subscriptions.lock().get(kind).and_then(Weak::upgrade);
        subscription.map(|subscription| subscription.collection.lock().freshness()).unwrap_or_default()
    }

    /// The kind's entries, if it is being followed anyway and they are current.
    pub(crate) fn peek(&self, kind: &str) -> Option<Entries> {
        let subscription = self.subscriptions.lock().get(kind).and_then(Weak::upgrade)?;
        let mut collection = subscription.collection.lock();
        matches!(collection.availability(), Availability::Complete | Availability::Partial)
            .then(|| collection.entries())
    }
}

pub struct Lease {
    subscriptions: Vec<Arc<Subscription>>,
    changes: Vec<watch::Receiver<()>>,
    runtime: Handle,
}

impl Lease {
    /// What is there now, complete or not.
    pub fn snapshot(&mut self) -> Snapshot {
        self.changes.iter_mut().for_each(watch::Receiver::mark_unchanged);
        let mut snapshot = Snapshot::default();
        for subscription in &self.subscriptions {
            let mut collection = subscription.collection.lock();
            snapshot.insert(subscription.kind.clone(), collection.availability(), collection.entries());
        }
        snapshot
    }

    /// Waits until something has changed since the last snapshot.
    pub async fn changed(&mut self) {
        let changes: Vec<_> = self.changes.iter_mut().map(|change| Box::pin(change.changed())).collect();
        if changes.is_empty() || select_all(changes).await.0.is_err() {
            pending().await
        }
    }

    /// Waits until no kind is still loading.
    pub async fn loaded(&mut self) {
        let loading =
            |subscription: &Arc<Subscription>| subscription.collection.lock().availability() == Availability::Loading;
        while self.subscriptions.iter().any(loading) {
            self.changed().await;
        }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let subscriptions = std::mem::take(&mut self.subscriptions);
        self.runtime.spawn(async move {
            tokio::time::sleep(GRACE).await;
            drop(subscriptions);
        });
    }
}
