//! Open connections. One opens on first use and, having failed, stays so until the user tries again.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use qd_connect::{Connection, ConnectionStatus, Options};
use qd_spec::{ClusterIdentity, ConnectionId, KindInfo, Snapshot};
use tokio::sync::{OnceCell, watch};

use crate::sample::SAMPLE;
use crate::store::Store;
use crate::usage::History;
use crate::{Console, Error, Result};

/// Past this, a snapshot is given as it is, with its unfinished kinds marked as loading.
const LOADING_TIMEOUT: Duration = Duration::from_secs(20);
/// A connection is "reconnecting" for this long, and "stale" after it.
pub(crate) const RECONNECTING: Duration = Duration::from_secs(8);

pub struct Session {
    pub id: ConnectionId,
    /// Tells this opening of the connection from earlier ones.
    pub(crate) serial: u32,
    pub connection: Arc<dyn Connection>,
    pub store: Store,
    pub(crate) usage: History,
    pub(crate) troubled_since: Arc<Mutex<Option<Timestamp>>>,
}

impl Session {
    pub fn new(id: ConnectionId, connection: Arc<dyn Connection>) -> Self {
        static OPENED: AtomicU32 = AtomicU32::new(0);
        let serial = OPENED.fetch_add(1, Ordering::Relaxed);
        Self {
            id,
            serial,
            store: Store::new(connection.clone()),
            connection,
            usage: History::default(),
            troubled_since: Arc::default(),
        }
    }

    pub fn status(&self) -> ConnectionStatus {
        self.connection.status().borrow().clone()
    }

    pub fn cluster(&self) -> Option<ClusterIdentity> {
        self.connection.status().borrow().cluster.clone()
    }

    pub fn served(&self, kind: &str) -> Option<KindInfo> {
        self.status().kinds.iter().find(|info| info.id == kind).cloned()
    }

    /// These kinds, once they have loaded. One that the connection does not serve is marked absent.
    pub async fn snapshot(&self, kinds: &[impl AsRef<str> + Sync]) -> Snapshot {
        let mut lease = self.store.lease(kinds);
        tokio::time::timeout(LOADING_TIMEOUT, lease.loaded()).await.ok();
        lease.snapshot()
    }

    /// Passes the connection's changes on, until it closes.
    fn report_to(&self, changed: watch::Sender<()>) {
        let (mut status, since) = (self.connection.status(), self.troubled_since.clone());
        tokio::spawn(async move {
            loop {
                let troubled = status.borrow_and_update().trouble.is_some();
                let before = *since.lock();
                *since.lock() = troubled.then(|| before.unwrap_or_else(Timestamp::now));
                changed.send_replace(());
                tokio::select! {
                    next = status.changed() => if next.is_err() { return },
                    () = tokio::time::sleep(RECONNECTING), if troubled => {}
                }
            }
        });
    }
}

/// Empty while the connection is being made.
pub(crate) type Attempt = Arc<OnceCell<Result<Arc<Session>>>>;
pub(crate) type Sessions = Mutex<HashMap<ConnectionId, Attempt>>;

impl Console {
    /// A paired connection opens with it. Where that fails, this one does without.
    pub async fn session(&self, id: &ConnectionId) -> Result<Arc<Session>> {
        let session = self.session_alone(id).await?;
        if let Some(partner) = self.profile(id).ok().and_then(|profile| profile.target.partner().cloned()) {
            let partner = self.session_alone(&partner).await;
            *session.store.partner.lock() = partner.as_ref().map(Arc::downgrade).unwrap_or_default();
        }
        Ok(session)
    }

    async fn session_alone(&self, id: &ConnectionId) -> Result<Arc<Session>> {
        let attempt = self.sessions.lock().entry(id.clone()).or_default().clone();
        if attempt.initialized() {
            return attempt.get_or_init(|| self.open_session(id)).await.clone();
        }
        self.connections_changed.send_replace(());
        let session = attempt.get_or_init(|| self.open_session(id)).await.clone();
        self.connections_changed.send_replace(());
        session
    }

    async fn open_session(&self, id: &ConnectionId) -> Result<Arc<Session>> {
        let opened = self.open_connection(id).await.map_err(|cause| cause.on(id));
        let connection =
            opened.inspect_err(|cause| tracing::warn!(connection = %id, code = ?cause.code, "not connected"))?;
        tracing::info!(connection = %id, "connected");
        let session = Session::new(id.clone(), connection);
        if let Some(cluster) = session.cluster() {
            self.note_cluster(id, cluster)?;
        }
        session.report_to(self.connections_changed.clone());
        Ok(Arc::new(session))
    }

    async fn open_connection(&self, id: &ConnectionId) -> Result<Arc<dyn Connection>> {
        let profile = self.profile(id)?;
        if let Some(problem) = profile.problem {
            return Err(Error::failed(problem));
        }
        if *id == SAMPLE {
            self.ensure_sample()?;
        }
        let options = Options {
            kubeconfigs: self.config.kubeconfigs.clone(),
            namespaces: profile.namespaces,
            credential: self.vault.credential(id).await,
            ..Options::default()
        };
        qd_connect::open(&profile.target, &options).await
    }

    /// The sessions that are open just now.
    pub fn open_sessions(&self) -> Vec<Arc<Session>> {
        self.sessions.lock().values().filter_map(|attempt| attempt.get()?.as_ref().ok().cloned()).collect()
    }

    pub fn disconnect(&self, id: &ConnectionId) {
        self.sessions.lock().remove(id);
        self.clusters.lock().remove(id);
        self.views.close_where(|connection| connection == Some(id));
        self.connections_changed.send_replace(());
    }

    pub async fn reconnect(&self, id: &ConnectionId) -> Result<()> {
        self.disconnect(id);
        self.reload_profiles()?;
        self.session(id).await.map(drop)
    }
}
