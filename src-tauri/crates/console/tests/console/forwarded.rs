//! Connections through a Service, short of reaching a container. For that, see tests/e2e/fate-path.test.ts.

use std::path::{Path, PathBuf};
use std::time::Duration;

use qd_connect::ServiceApi;
use qd_console::connection::{ConnectionSettings, ConnectionState, ConnectionView};
use qd_console::{Config, Console, ErrorCode};
use qd_lab::{ADMIN_CONTEXT, Lab, Options};
use qd_model::ConnectionId;
use tokio::sync::watch;

use crate::changes::LAB;

async fn open(data: &Path, kubeconfig: PathBuf) -> Console {
    Console::open(Config { data_dir: data.into(), kubeconfigs: vec![kubeconfig] }).await.unwrap()
}

async fn add(console: &Console, service: &str) -> (ConnectionId, ConnectionId) {
    let cluster = console.connections.context_named(ADMIN_CONTEXT).unwrap();
    let added =
        console.connections.add_forwarded("KubeFATE", &cluster, ("default", service, 80), ServiceApi::KubeFate).await;
    (added.unwrap(), cluster)
}

fn kubectl(line: &str) {
    LAB.kubectl(&line.split(' ').collect::<Vec<_>>()).unwrap();
}

/// The connection's state, once its cause holds this text.
async fn state_with(console: &Console, id: &ConnectionId, text: &str) -> ConnectionState {
    let (sender, mut lists) = watch::channel(Vec::new());
    console.connections.watch_list(move |list| drop(sender.send_replace(list)));
    let is_it = |view: &ConnectionView| view.id == *id && view.cause.as_ref().is_some_and(|it| it.contains(text));
    let waited = tokio::time::timeout(Duration::from_secs(120), lists.wait_for(|list| list.iter().any(is_it))).await;
    let state = waited.ok().and_then(|list| list.ok()?.iter().find(|view| is_it(view)).map(|view| view.state));
    state.unwrap_or_else(|| panic!("no cause with {text} in {:?}", console.connections.list()))
}

#[tokio::test]
async fn it_says_what_it_waits_for_and_goes_on_by_itself() {
    let data = tempfile::tempdir().unwrap();
    let console = open(data.path(), LAB.kubeconfig().into()).await;
    let (id, cluster) = add(&console, "awaited").await;
    assert_eq!(console.connections.session(&id).await.err().unwrap().code, ErrorCode::Unreachable);
    assert_eq!(state_with(&console, &id, "default/awaited does not exist").await, ConnectionState::Waiting);

    kubectl("create deployment awaited --image=kubefate:missing");
    kubectl("expose deployment awaited --port=80");
    assert_eq!(state_with(&console, &id, "Its image cannot be pulled").await, ConnectionState::Waiting);
    kubectl("set image deployment/awaited kubefate=kubefate:1");
    assert_eq!(state_with(&console, &id, "no container runs").await, ConnectionState::Failed);

    console.connections.disconnect(&cluster);
    assert_eq!(console.connections.list().iter().find(|view| view.id == id).unwrap().state, ConnectionState::Closed);
}

#[tokio::test]
async fn it_is_listed_once_and_shares_the_marks_of_its_cluster() {
    let data = tempfile::tempdir().unwrap();
    let console = open(data.path(), LAB.kubeconfig().into()).await;
    let (id, cluster) = add(&console, "marked").await;
    assert_eq!(add(&console, "marked").await.0, id);
    for is_marked in [true, false] {
        let settings = console.connections.profile(&cluster).unwrap().settings();
        let settings = ConnectionSettings { read_only: is_marked, production: is_marked, ..settings };
        console.connections.configure(&cluster, settings).await.unwrap();
        let later = open(data.path(), LAB.kubeconfig().into()).await.connections.profile(&id).unwrap();
        assert_eq!((later.read_only, later.production), (is_marked, is_marked));
    }
}

#[tokio::test]
async fn it_does_not_follow_its_context_to_another_cluster() {
    let (data, other) = (tempfile::tempdir().unwrap(), Lab::start(Options::bare()).unwrap());
    let link = data.path().join("kubeconfig");
    let point_at = |lab: &Lab| std::fs::write(&link, lab.kubectl(&["config", "view", "--flatten"]).unwrap()).unwrap();
    point_at(&LAB);
    let (id, _) = add(&open(data.path(), link.clone()).await, "moved").await;

    point_at(&other);
    let console = open(data.path(), link.clone()).await;
    assert_eq!(console.connections.session(&id).await.err().unwrap().code, ErrorCode::OtherCluster);
    assert_ne!(add(&console, "moved").await.0, id);
}
