//! What a connection asks of the server while nothing changes.

use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use qd_connect::{Connection, Event, Options, Target, Timing};
use qd_console::connection::Session;
use qd_console::overview::{self, Known, Overview};
use qd_console::{Config, Console, timeline};
use qd_model::ConnectionId;
use qd_model::kubernetes::CONFIG_MAP;
use serde_json::json;
use tempfile::TempDir;
use tokio::sync::watch;
use tokio::time::timeout;

use super::table::{eventually, kubeconfig};
use super::{Fault, LAB, Proxy, map, seed};

pub const DEADLINE: Duration = Duration::from_secs(120);

/// A console whose one connection leads through a proxy.
pub struct Watched {
    pub proxy: Arc<Proxy>,
    pub console: Console,
    pub id: ConnectionId,
    _folders: [TempDir; 2],
}

impl Watched {
    pub async fn open() -> Self {
        let (proxy, data) = (Proxy::before(&LAB).await, tempfile::tempdir().unwrap());
        let (folder, file) = kubeconfig(json!({"server": proxy.address}), json!({}));
        let console = Console::open(Config { data_dir: data.path().into(), kubeconfigs: vec![file] }).await.unwrap();
        Self { id: console.connections.context_named("it").unwrap(), proxy, console, _folders: [data, folder] }
    }

    /// Leaves the overview open, and returns it once it has loaded.
    pub async fn overview(&self) -> Overview {
        let (sender, mut shown) = watch::channel(None);
        let sink = move |view| drop(sender.send_replace(Some(view)));
        overview::watch(&self.console.connections, &self.id, Vec::new(), sink).await.unwrap();
        let has_loaded = |view: &Overview| !matches!(view.all_groups, Known::Loading { .. });
        let loaded = timeout(DEADLINE, shown.wait_for(|view| view.as_ref().is_some_and(has_loaded))).await;
        loaded.unwrap().unwrap().clone().unwrap()
    }
}

/// Watches of one second in sight, and of fifteen out of it.
fn brisk() -> Timing {
    Timing { quiet: Duration::from_millis(100), watch: Duration::from_secs(1), ..Timing::default() }
}

async fn connect(proxy: &Proxy, timing: Timing) -> (Arc<dyn Connection>, TempDir) {
    let (folder, file) = kubeconfig(json!({"server": proxy.address}), json!({}));
    let options = Options { timing: Timing { answer: DEADLINE, ..timing }, ..Options::default() };
    (qd_connect::open(&Target::Context { file, name: "it".into() }, &options).await.unwrap(), folder)
}

#[tokio::test(flavor = "multi_thread")]
async fn the_overview_and_the_timeline_have_long_watches_and_list_the_pods_once() {
    let watched = Watched::open().await;
    timeline::record(&watched.console.connections, &watched.id, Some(&[])).await.unwrap();
    watched.overview().await;
    let count = |part| watched.proxy.arrivals(part).len();
    eventually("the recorder's last kinds", async || count("/clusterrolebindings?watch") > 0).await;
    assert!(count("timeoutSeconds=300") > 0);
    assert_eq!((count("timeoutSeconds=20"), count("/pods?limit")), (0, 1));
}

#[tokio::test(flavor = "multi_thread")]
async fn the_timeline_lists_nothing_until_an_open_view_has_loaded() {
    let watched = Watched::open().await;
    let session = watched.console.connections.session(&watched.id).await.unwrap();
    // A narrow list ends with its lease, and this one in no other way.
    watched.proxy.inject("/held/pods", Fault::Silence);
    let view = session.store.lease(&[qd_connect::Query::from("Pod").in_namespace("held")]);
    timeline::record(&watched.console.connections, &watched.id, Some(&[])).await.unwrap();
    session.snapshot(&["LimitRange"]).await;
    let has_listed = || !watched.proxy.arrivals("/deployments?limit").is_empty();
    assert!(!has_listed());
    drop(view);
    eventually("the recorder's first list", async || has_listed()).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_kind_that_comes_into_sight_gets_short_watches_and_no_new_list() {
    let proxy = Proxy::before(&LAB).await;
    let (connection, _kubeconfig) = connect(&proxy, brisk()).await;
    let session = Session::new("test".into(), connection);
    let watches =
        |seconds| proxy.arrivals(&format!("maps?watch=true&allowWatchBookmarks=true&timeoutSeconds={seconds}&"));
    let _overview = session.store.lease(&[CONFIG_MAP]).in_background();
    eventually("a long watch", async || !watches(15).is_empty()).await;
    let table = session.store.lease(&[CONFIG_MAP]);
    eventually("a short watch", async || !watches(1).is_empty()).await;
    let long = watches(15).len();
    drop(table);
    eventually("a long watch again", async || watches(15).len() > long).await;
    assert_eq!(proxy.arrivals("/configmaps?limit").len(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_long_watch_that_a_load_balancer_cuts_goes_on_unnoticed() {
    seed(&LAB, "cut");
    let proxy = Proxy::before(&LAB).await;
    let (connection, _kubeconfig) = connect(&proxy, brisk()).await;
    let mut events = connection.subscribe(&qd_connect::Query::from(CONFIG_MAP).in_namespace("cut"));
    while !matches!(events.next().await.unwrap(), Event::Listed { .. }) {}
    let mut hears_of = async |name| {
        LAB.create(&[map("cut", name)]).unwrap();
        let event = timeout(DEADLINE, events.next()).await.unwrap();
        assert!(matches!(event, Some(Event::Objects(_))), "{event:?}");
    };
    hears_of("before").await;
    // A watch that breaks sooner than this is reported.
    tokio::time::sleep(Duration::from_secs(1)).await;
    proxy.cut_open_answers();
    eventually("another watch", async || proxy.arrivals("/cut/configmaps?watch").len() > 1).await;
    hears_of("after").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_watch_that_ends_after_some_changes_is_renewed_with_no_pause() {
    seed(&LAB, "ended");
    let proxy = Proxy::before(&LAB).await;
    let (connection, _kubeconfig) = connect(&proxy, Timing { retry: DEADLINE * 10, ..Timing::default() }).await;
    let mut events = connection.subscribe(&qd_connect::Query::from(CONFIG_MAP).in_namespace("ended"));
    while !matches!(events.next().await.unwrap(), Event::Listed { .. }) {}
    for name in ["first", "second", "third"] {
        LAB.create(&[map("ended", name)]).unwrap();
        let event = timeout(DEADLINE, events.next()).await.unwrap();
        assert!(matches!(event, Some(Event::Objects(_))), "{event:?}");
        let watches = proxy.arrivals("/ended/configmaps?watch").len();
        proxy.end_open_answers();
        eventually("another watch", async || proxy.arrivals("/ended/configmaps?watch").len() > watches).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_quiet_server_is_probed_with_one_request() {
    let proxy = Proxy::before(&LAB).await;
    let _open = connect(&proxy, brisk()).await;
    eventually("some probes", async || proxy.arrivals("/namespaces/kube-system").len() > 4).await;
    assert_eq!(proxy.arrivals("GET /version").len(), 1);
}
