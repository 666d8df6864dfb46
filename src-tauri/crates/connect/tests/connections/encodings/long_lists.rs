//! Lists of several pages, through a proxy that spoils some of the replies.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use parking_lot::Mutex;
use qd_connect::{Connection, Encoded, Query};
use qd_model::kubernetes::{EVENT, POD};
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use super::{LAB, Received, erase, store};
use crate::support::{Kubeconfig, object};

const COUNT: usize = 3000;
const FROM_CACHE: &str = "resourceVersionMatch=NotOlderThan";

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    /// The reply ends halfway, as though that were all.
    Cut,
    Expired,
    /// The server is asked to watch from a version that it has forgotten.
    TooOld,
}

/// Signs in as the admin itself.
#[derive(Default)]
struct Proxy {
    /// Each strikes once, at the first request whose address holds its text.
    faults: Mutex<Vec<(&'static str, Fault)>>,
    drops_accept: bool,
    requests: Mutex<Vec<String>>,
}

impl Proxy {
    fn with(faults: &[(&'static str, Fault)]) -> Arc<Self> {
        Arc::new(Self { faults: Mutex::new(faults.to_vec()), ..Self::default() })
    }

    /// The connection must be kept for as long as the subscription is read.
    async fn subscribe(self: &Arc<Self>, kind: &str, namespace: &str) -> (Received, (Kubeconfig, Arc<dyn Connection>)) {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let server = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener, axum::Router::new().fallback(relay).with_state(self.clone())).into_future());
        let kubeconfig = Kubeconfig::new(json!({ "server": server }), json!({}));
        let connection = kubeconfig.open().await.unwrap();
        let received = Received::new(connection.subscribe_to_models(&Query::from(kind).in_namespace(namespace)));
        (received, (kubeconfig, connection))
    }

    /// How many requests read from the cache, and how many continued a list.
    fn counts(&self) -> [usize; 2] {
        let requests = self.requests.lock();
        let lists = || requests.iter().filter(|address| address.contains("/namespaces/long/"));
        [FROM_CACHE, "continue="].map(|part| lists().filter(|address| address.contains(part)).count())
    }
}

async fn relay(State(proxy): State<Arc<Proxy>>, request: Request) -> Response {
    let (mut head, mut address) = (request.headers().clone(), request.uri().to_string());
    proxy.requests.lock().push(address.clone());
    let fault = {
        let mut faults = proxy.faults.lock();
        let is_ours = address.contains("/namespaces/long/");
        faults.iter().position(|(part, _)| is_ours && address.contains(part)).map(|at| faults.remove(at).1)
    };
    match fault {
        Some(Fault::Expired) => return (StatusCode::GONE, "The continue token is too old").into_response(),
        Some(Fault::TooOld) => address = address.replace("resourceVersion=", "resourceVersion=1&unused="),
        _ => {}
    }
    head.remove("accept-encoding");
    if proxy.drops_accept {
        head.remove("accept");
    }
    let authority = reqwest::Certificate::from_pem_bundle(&std::fs::read(LAB.certificate_authority()).unwrap());
    let client = reqwest::Client::builder().no_proxy().tls_certs_only(authority.unwrap()).build().unwrap();
    let onward = client.get(format!("{}{address}", LAB.server())).headers(head).bearer_auth(LAB.admin_token());
    let answer = onward.send().await.unwrap();
    let status = answer.status();
    if fault == Some(Fault::Cut) {
        let bytes = answer.bytes().await.unwrap();
        return (status, bytes.slice(..bytes.len() / 2)).into_response();
    }
    (status, Body::from_stream(answer.bytes_stream())).into_response()
}

/// Fills the namespace `long`, and waits until the server's cache has its pods.
async fn fill() {
    static FILLED: OnceCell<()> = OnceCell::const_new();
    let work = async || {
        for kind in [EVENT, POD] {
            let objects: Vec<Value> = (0..COUNT).map(|number| object(kind, "long", &format!("n{number:04}"))).collect();
            store(&objects).await;
        }
        let last = format!("--raw=/api/v1/namespaces/long/pods/n{}?resourceVersion=0", COUNT - 1);
        assert!((0..600).any(|_| LAB.kubectl(&["get", &last]).is_ok()));
    };
    FILLED.get_or_init(work).await;
}

/// The proxy's counts and the number of interruptions, once a list is complete. It must have every object.
async fn listed(kind: &str, proxy: Arc<Proxy>) -> ([usize; 2], usize) {
    fill().await;
    let (mut received, _connection) = proxy.subscribe(kind, "long").await;
    received.until(|it| !it.lists.is_empty()).await;
    assert_eq!(received.lists, [COUNT]);
    assert!(received.objects.values().all(|object| matches!(object, Encoded::Json(_)) == proxy.drops_accept));
    (proxy.counts(), received.interruptions.len())
}

#[tokio::test]
async fn a_long_list_comes_from_the_cache_or_else_in_pages() {
    assert_eq!(listed(POD, Proxy::with(&[])).await, ([1, 0], 0));
    // The server keeps no cache of events.
    assert_eq!(listed(EVENT, Proxy::with(&[])).await, ([0, 2], 0));
}

#[tokio::test]
async fn a_list_that_breaks_off_or_expires_never_passes_for_complete() {
    let cut = (FROM_CACHE, Fault::Cut);
    assert_eq!(listed(POD, Proxy::with(&[cut])).await, ([1, 2], 0));
    assert_eq!(listed(POD, Proxy::with(&[("limit=", Fault::Cut)])).await, ([0, 2], 0));
    assert_eq!(listed(POD, Proxy::with(&[cut, ("continue=", Fault::Expired)])).await, ([2, 1], 1));
    assert_eq!(listed(EVENT, Proxy::with(&[("continue=", Fault::Cut)])).await, ([0, 4], 1));
}

#[tokio::test]
async fn a_list_after_missed_changes_is_read_from_the_cache_too() {
    fill().await;
    let proxy = Proxy::with(&[("watch=", Fault::TooOld)]);
    let (mut received, _connection) = proxy.subscribe(POD, "long").await;
    received.until(|it| it.lists.len() == 2).await;
    assert_eq!((received.lists, proxy.counts()), (vec![COUNT, COUNT], [2, 0]));
}

#[tokio::test]
async fn a_proxy_that_gives_only_json_is_listed_and_watched_all_the_same() {
    let json_only = || Arc::new(Proxy { drops_accept: true, ..Proxy::default() });
    assert_eq!(listed(POD, json_only()).await, ([0, 2], 0));

    let (old, new) = ([object(POD, "plain", "old")], [object(POD, "plain", "new")]);
    store(&old).await;
    let (mut received, _connection) = json_only().subscribe(POD, "plain").await;
    received.until(|it| it.lists == [1]).await;
    store(&new).await;
    erase(&old[0]).await;
    received.until(|it| it.objects.keys().eq(["plain/new"])).await;
    assert_eq!((received.lists.len(), received.interruptions.len()), (1, 0));
}
