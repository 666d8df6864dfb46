//! One open connection, with its store.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use qd_connect::{Capability, Connection, ConnectionStatus, Query};
use qd_model::{ClusterIdentity, ConnectionId, KindId, KindInfo, Snapshot};
use qd_spec::plan::Site;
use qd_spec::schema::with_common_fields;
use serde_json::Value;
use tokio::sync::watch;

use super::usage_history::UsageHistory;
use crate::recorder::Recorder;
use crate::store::{Lease, Store};

/// How long a snapshot waits for its kinds. Those that are not ready by then are marked as loading.
const LOADING_TIMEOUT: Duration = Duration::from_secs(20);
/// A connection is "reconnecting" for this long, and "stale" after it.
pub(crate) const RECONNECTING: Duration = Duration::from_secs(8);

/// An open connection and the store of its objects.
pub struct Session {
    pub id: ConnectionId,
    /// Distinguishes this opening of the connection from earlier ones.
    pub(crate) serial: u32,
    pub connection: Arc<dyn Connection>,
    pub store: Arc<Store>,
    /// The open connections that a folder's settings name as sources of custom kinds' schemas.
    pub(super) schema_lenders: Mutex<Vec<Weak<Session>>>,
    pub(crate) usage: Arc<UsageHistory>,
    pub(crate) recorder: Arc<Recorder>,
    /// When the connection stopped answering, if it has.
    pub(super) failing_since: Arc<Mutex<Option<Timestamp>>>,
    /// For a service that installs into a cluster, that cluster's session.
    partner: Mutex<Weak<Session>>,
}

impl Session {
    /// A session with an empty store.
    pub fn new(id: ConnectionId, connection: Arc<dyn Connection>) -> Self {
        static OPENED: AtomicU32 = AtomicU32::new(0);
        let store = Arc::new(Store::new(connection.clone()));
        Self {
            id,
            serial: OPENED.fetch_add(1, Ordering::Relaxed),
            recorder: Arc::new(Recorder::new(connection.clone(), store.clone())),
            store,
            connection,
            usage: Arc::default(),
            failing_since: Arc::default(),
            partner: Mutex::default(),
            schema_lenders: Mutex::default(),
        }
    }

    pub(super) fn set_partner(&self, partner: Option<&Arc<Session>>) {
        *self.store.partner.lock() = partner.map(|partner| Arc::downgrade(&partner.store)).unwrap_or_default();
        *self.partner.lock() = partner.map(Arc::downgrade).unwrap_or_default();
    }

    /// The paired session, if objects of this kind are read from and written to that one.
    pub(crate) fn partner_for(&self, kind: &str) -> Option<Arc<Session>> {
        self.store.lender(kind).and_then(|_| self.partner.lock().upgrade())
    }

    pub(crate) fn can(&self, capability: Capability) -> bool {
        self.connection.capabilities().contains(&capability)
    }

    /// What the planner needs to know about the connection.
    pub(crate) fn site(&self) -> Site {
        let status = self.status();
        Site {
            live: self.can(Capability::Live),
            keyed_by_name: self.can(Capability::Versions),
            kinds: status.kinds,
            default_namespace: status.default_namespace,
        }
    }

    /// The connection's current status.
    pub fn status(&self) -> ConnectionStatus {
        self.connection.status().borrow().clone()
    }

    /// The Kubernetes cluster that the connection reached, if it is to one.
    pub fn cluster(&self) -> Option<ClusterIdentity> {
        self.connection.status().borrow().cluster.clone()
    }

    /// The kind's description, if the connection serves it.
    pub fn served(&self, kind: &str) -> Option<KindInfo> {
        self.status().kinds.iter().find(|info| info.id == kind).cloned()
    }

    /// Reads the definition of a kind that has no columns of ours, for a view that is about to show them.
    pub async fn read_columns(&self, kind: &KindId) {
        if qd_kinds::registry::kind(kind).table_columns(None).is_empty() && self.status().error.is_none() {
            self.connection.read_columns(kind).await;
        }
    }

    /// As [`Self::served`], with the columns that the store's rows have: the definition's, or else the server's own.
    pub fn tabled(&self, kind: &str) -> Option<KindInfo> {
        let served = self.served(kind)?;
        Some(match self.store.printed_columns(kind) {
            Some(columns) => KindInfo { printer_columns: columns.to_vec(), ..served },
            None => served,
        })
    }

    /// The connection's schema of a kind, with the fields that every kind has. `None` if it gives none, or fails to.
    pub(crate) async fn schema(&self, kind: &KindId) -> Option<Arc<Value>> {
        let lenders = self.schema_lenders.lock().iter().filter_map(Weak::upgrade).collect::<Vec<_>>();
        let lenders =
            lenders.iter().filter(|_| !qd_spec::schema::is_builtin(kind)).map(|lender| lender.connection.clone());
        for connection in std::iter::once(self.connection.clone()).chain(lenders).collect::<Vec<_>>() {
            if let Ok(Some(schema)) = connection.schema(kind).await {
                return Some(Arc::new(with_common_fields(schema)));
            }
        }
        None
    }

    /// These kinds or queries, once they have loaded. A kind that the connection does not serve is marked absent.
    pub async fn snapshot(&self, queries: &[impl Clone + Into<Query> + Sync]) -> Snapshot {
        self.loaded_lease(queries).await.snapshot()
    }

    /// As [`Self::snapshot`], for a caller that also needs to know why something could not be read.
    pub(crate) async fn loaded_lease(&self, queries: &[impl Clone + Into<Query> + Sync]) -> Lease {
        let mut lease = self.store.lease(queries);
        tokio::time::timeout(LOADING_TIMEOUT, lease.loaded()).await.ok();
        lease
    }

    /// Notifies `changed` of every change to the connection's status, until it closes.
    pub(super) fn report_to(&self, changed: watch::Sender<()>) {
        let (mut status, since) = (self.connection.status(), self.failing_since.clone());
        tokio::spawn(async move {
            loop {
                let is_failing = status.borrow_and_update().error.is_some();
                let before = *since.lock();
                *since.lock() = is_failing.then(|| before.unwrap_or_else(Timestamp::now));
                changed.send_replace(());
                tokio::select! {
                    next = status.changed() => if next.is_err() { return },
                    () = tokio::time::sleep(RECONNECTING), if is_failing => {}
                }
            }
        });
    }
}
