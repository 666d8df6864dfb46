//! Ports on this computer's loopback that lead into pods.

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use qd_model::kubernetes::{Pod, Service, ServicePort};
use qd_model::{Entry, Health, IntOrString, Key, Reference};
use serde::Serialize;
use specta::Type;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::pods::{self, PodSet, Subject, containers};
use crate::connection::{Connections, Session};
use crate::view::{ViewId, Views};
use crate::{Error, Result};

/// How long a new connection is held while there is no pod to take it.
const POD_TIMEOUT: Duration = Duration::from_secs(30);
const RECHECK_INTERVAL: Duration = Duration::from_millis(250);

/// A running port forward.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct ForwardView {
    /// Closing this view stops the forward.
    pub id: ViewId,
    pub reference: Reference,
    pub title: String,
    pub port: u16,
    pub address: String,
    pub pod: Option<String>,
    pub connections: u32,
    pub health: Health,
    pub status: String,
}

/// A TCP port in a pod's or a service's spec.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct DeclaredPort {
    pub port: u16,
    pub name: String,
}

/// The TCP ports that a pod, a workload or a service declares.
pub(super) async fn declared_ports(session: &Session, reference: &Reference) -> Result<Vec<DeclaredPort>> {
    Ok(match &PodSet::of(session, reference).await?.subject {
        Subject::Service(service) => {
            service_ports(service).map(|(port, entry)| DeclaredPort { port, name: entry.name.clone() }).collect()
        }
        Subject::Pod(pod) | Subject::Workload(pod) => container_ports(pod).collect(),
    })
}

/// Starts a forward as a view, and adds it to `list` for as long as it runs.
pub(super) async fn start(
    connections: Arc<Connections>,
    views: &Views,
    list: watch::Sender<Vec<ForwardView>>,
    reference: &Reference,
    port: &str,
    local: &str,
) -> Result<ForwardView> {
    let (port, local) = (parse_port(port)?, (!local.trim().is_empty()).then(|| parse_port(local)).transpose()?);
    let session = connections.writable_session(&reference.connection).await?;
    let set = PodSet::of(&session, reference).await?.with_replacements(&session).await;
    let title = format!("{} {}/{}", reference.kind.name(), set.meta.namespace, set.meta.name);
    let target = match &set.subject {
        Subject::Service(service) => service_target(service, port)?,
        Subject::Pod(_) | Subject::Workload(_) => Target::Number(port),
    };
    let listener = listen(port, local).await?;
    let view = ForwardView {
        id: views.next_id(),
        reference: reference.clone(),
        title,
        port,
        address: listener
            .local_addr()
            .map_err(|cause| Error::failed(cause.to_string()).with_source(cause))?
            .to_string(),
        pod: None,
        connections: 0,
        health: Health::Working,
        status: "Starting".into(),
    };
    list.send_modify(|all| all.push(view.clone()));
    // The row is made outside the task, so that it is removed even if the view is closed before it first runs.
    let row = ListedRow { list, id: view.id };
    views.start_as(view.id, Some(&reference.connection), async move {
        tokio::select! {
            biased;
            _ = connections.until_locked(&session.id) => {}
            () = serve(&session, &set, target, listener, row) => {}
        }
    });
    Ok(view)
}

/// A forward's row in the list, for as long as it runs.
struct ListedRow {
    list: watch::Sender<Vec<ForwardView>>,
    id: ViewId,
}

impl ListedRow {
    fn show(&self, pod: Option<&Entry>, connections: usize, error: Option<&Error>) {
        let (health, status) = match (pod, error) {
            (None, _) => (Health::Warning, "Waiting for a pod".to_owned()),
            (_, Some(cause)) => (Health::Failing, cause.message.clone()),
            _ => (Health::Healthy, "Active".to_owned()),
        };
        let (pod, connections) = (pod.map(|pod| pod.meta.name.to_string()), connections as u32);
        self.list.send_if_modified(|all| {
            let Some(row) = all.iter_mut().find(|row| row.id == self.id) else { return false };
            let shown = ForwardView { pod, connections, health, status, ..row.clone() };
            std::mem::replace(row, shown) != *row
        });
    }
}

impl Drop for ListedRow {
    fn drop(&mut self) {
        self.list.send_modify(|all| all.retain(|row| row.id != self.id));
    }
}

/// A port as a service's `targetPort` gives it. A name may mean another number in each pod.
#[derive(Clone, Debug, PartialEq)]
enum Target {
    Number(u16),
    Named(String),
}

async fn serve(session: &Arc<Session>, set: &PodSet, target: Target, listener: TcpListener, row: ListedRow) {
    let mut lease = session.store.lease(&[set.query()]);
    lease.loaded().await;
    let chosen = watch::Sender::new(set.pick(&lease.snapshot(), None).unwrap_or_default());
    let (mut connections, mut error, mut next_check) = (JoinSet::new(), None, Instant::now());
    loop {
        row.show(chosen.borrow().as_deref(), connections.len(), error.as_ref());
        tokio::select! {
            accepted = listener.accept() => match accepted {
                Ok((local, _)) => drop(connections.spawn(relay(session.clone(), chosen.subscribe(), target.clone(), local))),
                Err(cause) => {
                    error = Some(Error::failed(format!("A connection was not accepted: {cause}.")));
                    sleep(RECHECK_INTERVAL).await;
                }
            },
            Some(ended) = connections.join_next() => error = ended.ok().and_then(Result::err),
            () = async { sleep_until(next_check).await; lease.changed().await } => {
                next_check = Instant::now() + RECHECK_INTERVAL;
                let before = chosen.borrow().clone();
                let pod = set.pick(&lease.snapshot(), before.as_ref().map(|pod| &pod.key)).unwrap_or_default();
                if pod.as_ref().map(|pod| &pod.meta.uid) != before.as_ref().map(|pod| &pod.meta.uid) {
                    error = None;
                    chosen.send_replace(pod);
                }
            }
        }
    }
}

async fn relay(
    session: Arc<Session>,
    mut chosen: watch::Receiver<Option<Arc<Entry>>>,
    target: Target,
    local: TcpStream,
) -> Result<()> {
    let waited = timeout(POD_TIMEOUT, chosen.wait_for(Option::is_some)).await;
    let pod = waited.ok().and_then(|pod| pod.ok()?.clone()).ok_or_else(|| Error::failed("No pod became ready."))?;
    let port = match target {
        Target::Number(port) => port,
        Target::Named(name) => named_port(&session, &pod.key, &name).await?,
    };
    local.set_nodelay(true).ok();
    containers(&session)?.forward(&pod.key, port, local).await
}

async fn named_port(session: &Session, pod: &Key, name: &str) -> Result<u16> {
    let found = container_ports(&pods::fetch_pod(session, pod).await?).find(|declared| declared.name == name);
    found.map(|declared| declared.port).ok_or_else(|| Error::failed(format!("The pod has no port named {name}.")))
}

fn service_target(service: &Service, port: u16) -> Result<Target> {
    let (_, entry) = service_ports(service)
        .find(|(own, _)| *own == port)
        .ok_or_else(|| Error::invalid(format!("{} has no TCP port {port}.", service.metadata.name)))?;
    Ok(match &entry.target_port {
        Some(IntOrString::String(name)) if !name.is_empty() => Target::Named(name.clone()),
        Some(IntOrString::Int(number)) => Target::Number((*number).try_into().unwrap_or(port)),
        _ => Target::Number(port),
    })
}

fn service_ports(service: &Service) -> impl Iterator<Item = (u16, &ServicePort)> {
    service.spec.ports.iter().filter_map(|entry| Some((tcp_port(&entry.protocol, entry.port)?, entry)))
}

fn container_ports(Pod { spec, .. }: &Pod) -> impl Iterator<Item = DeclaredPort> {
    let ports = spec.containers.iter().chain(&spec.init_containers).flat_map(|container| &container.ports);
    ports.filter_map(|entry| {
        Some(DeclaredPort { port: tcp_port(&entry.protocol, entry.container_port)?, name: entry.name.clone() })
    })
}

/// The port's number, if it is a valid TCP port.
fn tcp_port(protocol: &str, number: Option<i64>) -> Option<u16> {
    number.filter(|_| matches!(protocol, "" | "TCP"))?.try_into().ok()
}

fn parse_port(typed: &str) -> Result<u16> {
    let valid = typed.trim().parse().ok().filter(|port| *port > 0);
    valid.ok_or_else(|| Error::invalid(format!("\"{typed}\" is not a port. Type a number from 1 to 65535.")))
}

async fn listen(port: u16, local: Option<u16>) -> Result<TcpListener> {
    let bind = async |port| {
        TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(|cause| {
            Error::invalid(format!("Local port {port} cannot be used: {cause}. Choose another, or leave it empty."))
        })
    };
    match bind(local.unwrap_or(if port < 1024 { 0 } else { port })).await {
        Err(_) if local.is_none() => bind(0).await,
        bound => bound,
    }
}
