//! A port on loopback that leads to whichever pod of a Service is ready.

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use qd_connect::http::{Tunnel, TunnelEnd};
use qd_connect::{ClusterService, Query};
use qd_kinds::kubernetes::backend::{NoBackend, backend};
use qd_kinds::kubernetes::causes;
use qd_model::kubernetes::{POD, SERVICE, STORAGE_CLASS};
use qd_model::{Availability, Snapshot};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::{Instant, sleep, sleep_until};

use super::session::Session;
use crate::{Error, ErrorCode, Result};

const RECHECK_INTERVAL: Duration = Duration::from_millis(250);

/// A running forward. It ends when it is dropped.
pub(super) struct KeptForward {
    pub url: String,
    pub tunnel: Tunnel,
    task: AbortHandle,
}

impl Drop for KeptForward {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl KeptForward {
    /// Listens on a free port. Until the Service has been read, the tunnel's end is an error of code `TryLater`.
    pub fn start(cluster: Arc<Session>, service: ClusterService) -> Result<Self> {
        let listen = || {
            let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
            listener.set_nonblocking(true)?;
            Ok((format!("http://{}", listener.local_addr()?), TcpListener::from_std(listener)?))
        };
        let (url, listener) = listen().map_err(socket_error)?;
        let end = watch::Sender::new(Err(Error::new(ErrorCode::TryLater, "Its Service is still being read.")));
        let tunnel = Tunnel { end: end.subscribe(), failure: Arc::default() };
        let task = tokio::spawn(serve(cluster, service, listener, end, tunnel.failure.clone())).abort_handle();
        Ok(Self { url, tunnel, task })
    }
}

/// What tells why a pod in this namespace is not ready.
pub(crate) fn cause_queries(namespace: &str) -> Vec<Query> {
    let own = causes::NAMESPACED_READS.iter().map(|kind| Query::from(kind).in_namespace(namespace));
    own.chain([Query::from(STORAGE_CLASS)]).collect()
}

async fn serve(
    cluster: Arc<Session>,
    service: ClusterService,
    listener: TcpListener,
    end: watch::Sender<Result<TunnelEnd>>,
    failure: Arc<Mutex<Option<Error>>>,
) {
    let usual = [SERVICE, POD].map(|kind| Query::from(kind).in_namespace(&service.namespace)).to_vec();
    let with_causes = [usual.clone(), cause_queries(&service.namespace)].concat();
    let (mut lease, mut reads_causes) = (cluster.store.lease(&usual), false);
    let (mut status, mut relays, mut last) = (cluster.connection.status(), JoinSet::new(), None::<TunnelEnd>);
    loop {
        let lost = status.borrow_and_update().error.clone();
        let now = match lost {
            Some(cause) => Err(Error::new(cause.code, format!("Its cluster is out of reach. {cause}"))),
            None => find_end(&lease.snapshot(), &service, last.as_ref()),
        };
        let is_waiting = now.as_ref().is_err_and(|cause| cause.code == ErrorCode::Unreachable);
        if reads_causes != is_waiting {
            (lease, reads_causes) = (cluster.store.lease(if is_waiting { &with_causes } else { &usual }), is_waiting);
        }
        // An idle connection to the former pod would swallow the next request.
        if now.is_ok() && now.as_ref().ok() != last.as_ref() {
            relays.shutdown().await;
            *failure.lock() = None;
            last = now.clone().ok();
        }
        end.send_if_modified(|known| std::mem::replace(known, now.clone()) != now);

        let next_check = Instant::now() + RECHECK_INTERVAL;
        loop {
            tokio::select! {
                accepted = listener.accept() => match (accepted, &now) {
                    (Ok((local, _)), Ok(end)) => {
                        relays.spawn(relay(cluster.clone(), end.clone(), local, failure.clone()));
                    }
                    (Ok(_), Err(_)) => {}
                    (Err(_), _) => sleep(RECHECK_INTERVAL).await,
                },
                Some(_) = relays.join_next() => {}
                Ok(()) = status.changed() => break,
                () = async { sleep_until(next_check).await; lease.changed().await } => break,
            }
        }
    }
}

fn find_end(snapshot: &Snapshot, service: &ClusterService, last: Option<&TunnelEnd>) -> Result<TunnelEnd> {
    let ClusterService { namespace, name, port, .. } = service;
    match backend(snapshot, (namespace.as_str(), name.as_str(), *port), last.map(|end| &end.pod)) {
        Ok((pod, port)) => Ok(TunnelEnd { pod: pod.key.clone(), uid: pod.meta.uid.clone(), port }),
        Err(NoBackend::Waiting(text)) => Err(Error::new(ErrorCode::Unreachable, text)),
        Err(NoBackend::Unread(gap)) => {
            let code = match gap.availability {
                Availability::Loading => ErrorCode::TryLater,
                Availability::Forbidden | Availability::Partial => ErrorCode::Forbidden,
                _ => ErrorCode::Failed,
            };
            Err(Error::new(code, format!("The pods of the Service {namespace}/{name} are not known: {gap}.")))
        }
    }
}

/// Carries one TCP connection, and records how that went before the client can see it close.
async fn relay(cluster: Arc<Session>, end: TunnelEnd, local: TcpStream, failure: Arc<Mutex<Option<Error>>>) {
    let (local, _held_open) = match duplicate(local) {
        Ok(both) => both,
        Err(cause) => {
            *failure.lock() = Some(socket_error(cause));
            return;
        }
    };
    let carry = async {
        // A rebuilt cluster can have a pod of the same name.
        cluster.connection.catch_up().await?;
        let containers = cluster.connection.containers().ok_or_else(|| Error::unsupported("port forwards"))?;
        containers.forward(&end.pod, end.port, local).await
    };
    let outcome = carry.await;
    *failure.lock() = outcome.err();
}

fn duplicate(socket: TcpStream) -> std::io::Result<(TcpStream, std::net::TcpStream)> {
    socket.set_nodelay(true)?;
    let socket = socket.into_std()?;
    Ok((TcpStream::from_std(socket.try_clone()?)?, socket))
}

fn socket_error(cause: std::io::Error) -> Error {
    Error::failed(format!("A local port for the forward cannot be used: {cause}.")).with_source(cause)
}
