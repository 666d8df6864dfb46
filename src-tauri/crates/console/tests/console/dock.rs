//! What logs, terminals and forwards do short of reaching a container, for which see `npm run test:pods`.

use std::net::{TcpListener, TcpStream};
use std::time::Duration;

use qd_console::connection::ConnectionSettings;
use qd_console::dock::LogChoice;
use qd_console::{Config, Console, ErrorCode};
use qd_lab::ADMIN_CONTEXT;
use qd_model::{Key, Reference};
use tempfile::TempDir;
use tokio::sync::watch;

use crate::changes::LAB;

/// A console, and a deployment with one ready pod behind a service on port 80.
async fn site(name: &str) -> (Console, Reference, TempDir) {
    kubectl(&format!("create deployment {name} --image=web:1 --port=8080"));
    kubectl(&format!("expose deployment {name} --port=80 --target-port=8080"));
    kubectl(&format!("rollout status deployment/{name} --timeout=120s"));
    let data = tempfile::tempdir().unwrap();
    let console = Console::open(Config { data_dir: data.path().into(), kubeconfigs: vec![LAB.kubeconfig().into()] })
        .await
        .unwrap();
    let connection = console.connections.context_named(ADMIN_CONTEXT).unwrap();
    (console, Reference { connection, kind: "Deployment.apps".into(), key: Key::named("default", name) }, data)
}

fn kubectl(line: &str) {
    LAB.kubectl(&line.split(' ').collect::<Vec<_>>()).unwrap();
}

fn latest<T: Send + Sync + 'static>() -> (impl Fn(T) + Send + Sync + 'static, watch::Receiver<Option<T>>) {
    let (sender, receiver) = watch::channel(None);
    (move |view| drop(sender.send_replace(Some(view))), receiver)
}

async fn once<T: Clone + std::fmt::Debug>(views: &mut watch::Receiver<Option<T>>, holds: impl Fn(&T) -> bool) -> T {
    let waited =
        tokio::time::timeout(Duration::from_secs(120), views.wait_for(|view| view.as_ref().is_some_and(&holds)));
    let view = waited.await.ok().and_then(|view| view.ok()?.clone());
    view.unwrap_or_else(|| panic!("still {:?}", views.borrow()))
}

#[tokio::test]
async fn a_locked_connection_opens_no_terminal() {
    let (console, site, _data) = site("dock-locked").await;
    let (sink, mut events) = latest();
    console.dock.open_terminal(&site, None, sink).await.unwrap();
    once(&mut events, |event| format!("{event:?}").contains("no container runs")).await;

    let settings =
        ConnectionSettings { read_only: true, ..console.connections.profile(&site.connection).unwrap().settings() };
    console.connections.configure(&site.connection, settings).await.unwrap();
    assert_eq!(console.dock.open_terminal(&site, None, drop).await.unwrap_err().code, ErrorCode::ReadOnly);
}

#[tokio::test]
async fn logs_attach_to_new_pods_and_say_why_no_line_comes() {
    let (console, site, _data) = site("dock-logs").await;
    let (sink, mut views) = latest();
    console.dock.watch_logs(&site, LogChoice::default(), sink).await.unwrap();
    let view = once(&mut views, |view| !view.notes.is_empty()).await;
    assert!(view.notes[0].ends_with("no container runs."), "{view:?}");
    assert_eq!((view.containers, view.sources), (vec!["web".to_owned()], 1));

    kubectl("scale deployment/dock-logs --replicas=3");
    once(&mut views, |view| view.sources == 3).await;
    kubectl("scale deployment/dock-logs --replicas=0");
    once(&mut views, |view| view.notes == ["There is no pod just now. Lines will follow when one starts."]).await;
}

#[tokio::test]
async fn a_forward_moves_to_the_next_pod_and_ends_with_its_connection() {
    let (console, site, _data) = site("dock-forward").await;
    let service = Reference { kind: "Service".into(), ..site };
    let (sink, mut lists) = latest();
    console.dock.watch_forwards(sink);
    let forward = console.dock.start_forward(&service, "80", "").await.unwrap();
    assert!(forward.address.starts_with("127.0.0.1:"));
    let first = once(&mut lists, |all| all.iter().any(|row| row.pod.is_some())).await.remove(0);

    kubectl("scale deployment/dock-forward --replicas=0");
    once(&mut lists, |all| all[0].status == "Waiting for a pod").await;
    kubectl("scale deployment/dock-forward --replicas=1");
    assert_ne!(once(&mut lists, |all| all[0].status == "Active").await[0].pod, first.pod);

    assert!(TcpStream::connect(&forward.address).is_ok());
    console.connections.disconnect(&service.connection);
    once(&mut lists, Vec::is_empty).await;
    assert!(TcpStream::connect(&forward.address).is_err());
}

#[tokio::test]
async fn a_port_that_cannot_be_forwarded_is_named() {
    let (console, site, _data) = site("dock-ports").await;
    assert_eq!(console.dock.declared_ports(&site).await.unwrap()[0].port, 8080);
    let service = Reference { kind: "Service".into(), ..site };
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let taken = taken.local_addr().unwrap().port().to_string();
    for (port, local, cause) in [
        ("81", "", "dock-ports has no TCP port 81"),
        ("http", "", "\"http\" is not a port"),
        ("80", "70000", "\"70000\" is not a port"),
        ("80", &taken, &format!("Local port {taken} cannot be used")),
    ] {
        let refusal = console.dock.start_forward(&service, port, local).await.unwrap_err();
        assert!(refusal.message.starts_with(cause), "{refusal}");
    }
}

#[tokio::test]
async fn the_lock_ends_a_forward_and_refuses_the_next() {
    let (console, site, _data) = site("dock-locked-forward").await;
    let (sink, mut lists) = latest();
    console.dock.watch_forwards(sink);
    console.dock.start_forward(&site, "8080", "").await.unwrap();
    once(&mut lists, |all| all.len() == 1).await;
    let settings =
        ConnectionSettings { read_only: true, ..console.connections.profile(&site.connection).unwrap().settings() };
    console.connections.configure(&site.connection, settings).await.unwrap();
    once(&mut lists, Vec::is_empty).await;
    assert_eq!(console.dock.start_forward(&site, "8080", "").await.unwrap_err().code, ErrorCode::ReadOnly);
}
