//! Connections that are reached through a Service of a Kubernetes connection.
//!
//! Each is the ordinary connection of its API, opened on a [`KeptForward`]. Unlike any other, one that could not be
//! opened is tried again without being asked, since its pod is usually just not ready yet.

use std::collections::hash_map::Entry;
use std::sync::{Arc, Weak};
use std::time::Duration;

use futures::future::BoxFuture;
use qd_connect::http::Tunnel;
use qd_connect::{ClusterService, Connection, Options, Secret, ServiceApi, Target};
use qd_model::ConnectionId;
use tokio::sync::OnceCell;
use tokio::time::{sleep, timeout};

use super::environment::variable;
use super::kept_forward::KeptForward;
use super::profile::Profile;
use super::service::Connections;
use super::session::Session;
use super::status::{ConnectionState, ConnectionView};
use crate::{Error, ErrorCode, Result};

/// How long an opening waits for the Service and its pods to be listed.
const LOADING_TIMEOUT: Duration = Duration::from_secs(20);
/// How often a pod that is ready, but does not answer yet, is tried.
const RETRY_INTERVAL: Duration = Duration::from_secs(3);
const BUSY_INTERVAL: Duration = Duration::from_millis(250);

impl Connections {
    /// Lists the connection to a Service's port, unless it is listed already. It is not opened.
    pub async fn add_forwarded(
        &self,
        title: &str,
        cluster: &ConnectionId,
        (namespace, name, port): (&str, &str, u16),
        api: ServiceApi,
    ) -> Result<ConnectionId> {
        let (cluster_name, session) = (self.profile(cluster)?.name, self.session(cluster).await?);
        let identity = session.cluster().ok_or_else(|| Error::unsupported("port forwards").on(cluster))?;
        let (namespace, name) = (namespace.to_owned(), name.to_owned());
        let service = ClusterService { cluster: cluster.clone(), identity, namespace, name, port };
        if let Some(listed) = self.forwarded_to(&service) {
            return Ok(listed);
        }
        let address = format!("Service {}/{} on {cluster_name}", service.namespace, service.name);
        self.add(Profile::new(format!("{title} on {cluster_name}"), address, Target::Forwarded { service, api })).await
    }

    /// The listed connection to this Service.
    fn forwarded_to(&self, service: &ClusterService) -> Option<ConnectionId> {
        let is_it = |profile: &Profile| profile.target.service().is_some_and(|own| own.is_same(service));
        self.profiles().into_iter().find(is_it).map(|profile| profile.id)
    }

    /// Boxed, because it opens the cluster's connection, and so calls its own caller.
    pub(super) fn connect_forwarded<'a>(
        &'a self,
        id: &'a ConnectionId,
        service: &'a ClusterService,
        api: ServiceApi,
    ) -> BoxFuture<'a, Result<Arc<dyn Connection>>> {
        Box::pin(async move {
            let cluster = self.cluster_of(service).await?;
            let (url, tunnel) = self.forward(id, &cluster, service)?;
            let mut end = tunnel.end.clone();
            let is_read = end.wait_for(|end| !end.as_ref().is_err_and(|cause| cause.code == ErrorCode::TryLater));
            drop(timeout(LOADING_TIMEOUT, is_read).await);
            let pod = tunnel.end()?.pod;
            let (target, credential) = match api {
                ServiceApi::KubeFate => {
                    let setting = |name: &'static str| variable(&cluster, &service.namespace, &pod, name);
                    // KubeFATE sets its login from these each time that it starts. Its image has `admin` for both.
                    let or_default = |value: Option<String>| value.unwrap_or_else(|| "admin".to_owned());
                    let username = or_default(setting("FATECLOUD_USER_USERNAME").await?);
                    let password = or_default(setting("FATECLOUD_USER_PASSWORD").await?);
                    (Target::KubeFate { url, username, cluster: None }, Some(Secret::new(password)))
                }
                ServiceApi::FateFlow => (Target::FateFlow { url, app_id: String::new() }, None),
            };
            qd_connect::open(&target, &Options { credential, tunnel: Some(tunnel), ..Options::default() }).await
        })
    }

    /// The session of the Service's cluster, provided that its connection still leads there.
    async fn cluster_of(&self, service: &ClusterService) -> Result<Arc<Session>> {
        const REMEDY: &str = "Remove this connection, and connect anew from the cluster's Federation page.";
        let Ok(Profile { name, .. }) = self.profile(&service.cluster) else {
            return Err(Error::not_found(format!("The connection to its cluster is no longer listed. {REMEDY}")));
        };
        let opened = self.unpaired_session(&service.cluster).await;
        let cluster =
            opened.map_err(|cause| Error::new(cause.code, format!("Its cluster, {name}, is out of reach. {cause}")))?;
        if cluster.cluster().is_some_and(|found| found.is_same(&service.identity)) {
            return Ok(cluster);
        }
        let message = format!("{name} now leads to another cluster than the one that this service is in. {REMEDY}");
        Err(Error::new(ErrorCode::OtherCluster, message))
    }

    /// The URL and the state of the connection's forward, started if need be.
    fn forward(&self, id: &ConnectionId, cluster: &Arc<Session>, service: &ClusterService) -> Result<(String, Tunnel)> {
        let mut forwards = self.forwards.lock();
        let forward = match forwards.entry(id.clone()) {
            Entry::Occupied(running) => running.into_mut(),
            Entry::Vacant(place) => {
                let started = KeptForward::start(cluster.clone(), service.clone())?;
                tokio::spawn(keep_open(self.own.clone(), id.clone(), started.tunnel.clone()));
                place.insert(started)
            }
        };
        Ok((forward.url.clone(), forward.tunnel.clone()))
    }

    /// Says what a forwarded connection waits for. Any other is left as it is.
    pub(super) fn with_wait(&self, view: ConnectionView) -> ConnectionView {
        let end = self.forwards.lock().get(&view.id).map(|forward| forward.tunnel.end());
        let failure = self.outcome(&view.id).and_then(Result::err).filter(|it| it.code == ErrorCode::Unreachable);
        match (end, failure) {
            _ if view.state == ConnectionState::Connecting => view,
            (Some(Err(cause)), _) | (Some(Ok(_)), Some(cause)) => view.with_error(&cause, ConnectionState::Waiting),
            _ => view,
        }
    }

    /// The connections that are reached through this one.
    pub(super) fn forwarded_through(&self, cluster: &ConnectionId) -> Vec<ConnectionId> {
        let is_through = |profile: &Profile| profile.target.service().is_some_and(|it| it.cluster == *cluster);
        self.profiles().into_iter().filter(is_through).map(|profile| profile.id).collect()
    }

    /// The cluster that a connection is reached through, if that will not mend itself.
    pub(super) fn broken_cluster_of(&self, id: &ConnectionId) -> Option<ConnectionId> {
        let cluster = self.profile(id).ok()?.target.service()?.cluster.clone();
        let is_broken = match self.outcome(&cluster)? {
            Ok(session) => session.status().error.is_some_and(|cause| cause.code != ErrorCode::Unreachable),
            Err(_) => true,
        };
        is_broken.then_some(cluster)
    }

    /// How opening the connection went. `None` while it is closed or being opened.
    fn outcome(&self, id: &ConnectionId) -> Option<Result<Arc<Session>>> {
        self.sessions.lock().get(id)?.get().cloned()
    }

    /// Opens the connection anew. It keeps its former state meanwhile, and stays closed if it is closed meanwhile.
    async fn reopen(&self, id: &ConnectionId) {
        let Some(before) = self.sessions.lock().get(id).cloned() else { return };
        let outcome = self.open_session(id).await;
        let mut sessions = self.sessions.lock();
        let Some(attempt) = sessions.get_mut(id).filter(|attempt| Arc::ptr_eq(attempt, &before)) else { return };
        *attempt = Arc::new(OnceCell::from(outcome));
        if before.get().is_some_and(Result::is_ok) {
            self.views.close_where(|connection| connection == Some(id));
        }
    }

    /// Ends the forward of a connection that was closed while it was being opened, and says whether that was so.
    fn drop_unused_forward(&self, id: &ConnectionId) -> bool {
        let sessions = self.sessions.lock();
        !sessions.contains_key(id) && self.forwards.lock().remove(id).is_some()
    }
}

/// Opens a connection once its forward leads to a pod that answers. It runs for as long as the forward.
async fn keep_open(connections: Weak<Connections>, id: ConnectionId, mut tunnel: Tunnel) {
    // Whether the forward has changed since the connection was last opened.
    let mut is_untried = false;
    loop {
        let has_changed = match timeout(RETRY_INTERVAL, tunnel.end.changed()).await {
            Ok(Err(_)) => return,
            waited => waited.is_ok(),
        };
        let Some(connections) = connections.upgrade().filter(|it| !it.drop_unused_forward(&id)) else { return };
        is_untried |= has_changed;
        let is_due = match connections.outcome(&id) {
            None if has_changed => {
                sleep(BUSY_INTERVAL).await;
                tunnel.end.mark_changed();
                continue;
            }
            None => false,
            Some(Err(cause)) => is_untried || cause.code == ErrorCode::Unreachable,
            Some(Ok(session)) => {
                if has_changed {
                    session.connection.refresh();
                }
                // A new pod may have another password.
                is_untried && session.status().error.is_some_and(|cause| cause.code == ErrorCode::SignIn)
            }
        };
        let reopens = is_due && tunnel.end().is_ok();
        if reopens {
            is_untried = false;
            connections.reopen(&id).await;
        }
        if reopens || has_changed {
            connections.changed.send_replace(());
        }
    }
}
