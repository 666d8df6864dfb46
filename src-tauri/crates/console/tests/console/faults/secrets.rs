//! Which secret values cross the wire, as docs/reference/security.md lists them.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use qd_connect::{Extent, Query};
use qd_console::table::{self, TableQuery};
use qd_console::{detail, find, timeline};
use qd_model::Reference;
use qd_model::kubernetes::{DEPLOYMENT, INGRESS, SECRET, TLS_TYPE};
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::timeout;

use super::idle::{DEADLINE, Watched};
use super::table::eventually;
use super::{LAB, kubectl, proxied, seed};

const CERTIFICATE: &str = include_str!("../../../../../../tests/fixtures/expired.crt");
const RELEASE_SECRET: &str = "sh.helm.release.v1.shop.v1";

/// The value that the Secret of this name holds, as it is sent.
fn value(name: &str) -> String {
    BASE64_STANDARD.encode(format!("The value of {name}"))
}

fn secret(name: &str, sort: &str, data: Value) -> Value {
    let metadata = json!({"namespace": "guarded", "name": name});
    json!({"apiVersion": "v1", "kind": SECRET, "metadata": metadata, "type": sort, "data": data})
}

/// A sink, and a wait until it is sent something that reads like `text`.
fn showing<T: std::fmt::Debug>(text: &'static str) -> (impl Fn(T) + Send + 'static, impl Future<Output = ()>) {
    let (sender, mut shown) = watch::channel(String::new());
    let wait = async move {
        let is_shown = timeout(DEADLINE, shown.wait_for(|view| view.contains(text))).await.is_ok();
        assert!(is_shown, "no {text} in {}", *shown.borrow());
    };
    (move |view| drop(sender.send_replace(format!("{view:?}"))), wait)
}

#[tokio::test(flavor = "multi_thread")]
async fn each_page_fetches_only_the_values_that_it_needs() {
    seed(&LAB, "guarded");
    let tls =
        |name| secret(name, TLS_TYPE, json!({"tls.crt": BASE64_STANDARD.encode(CERTIFICATE), "tls.key": value(name)}));
    let mut release = secret(RELEASE_SECRET, "helm.sh/release.v1", json!({"release": value(RELEASE_SECRET)}));
    release["metadata"]["labels"] = json!({"owner": "helm", "name": "shop", "status": "deployed"});
    LAB.create(&[secret("login", "Opaque", json!({"word": value("login")})), tls("served"), tls("spare"), release])
        .unwrap();
    kubectl(&LAB, "create ingress shop -n guarded --rule=shop.test/=web:80,tls=served");
    kubectl(&LAB, "create deployment guarded-web -n guarded --image=app:1");
    kubectl(&LAB, "set env deployment/guarded-web -n guarded --from=secret/login");

    let watched = Watched::open().await;
    let (connections, id, proxy) = (&watched.console.connections, &watched.id, &watched.proxy);
    let fetched = || {
        let all = ["served", "spare", "login", RELEASE_SECRET].into_iter();
        all.filter(|name| proxy.times_relayed(&value(name)) > 0).collect::<Vec<_>>()
    };
    let pane = async |kind: &str, key: &str, text| {
        let (sink, shown) = showing(text);
        let reference = Reference { connection: id.clone(), kind: kind.into(), key: key.into() };
        detail::watch(connections, reference, sink).await.unwrap();
        shown.await;
    };
    let list = async |kind: &str, text| {
        let (sink, shown) = showing(text);
        let query =
            TableQuery { kind: kind.into(), namespaces: vec!["guarded".into()], count: 10, ..TableQuery::default() };
        table::watch(connections, id, query, sink).await.unwrap();
        shown.await;
    };

    timeline::record(connections, id, Some(&[])).await.unwrap();
    eventually("the recorder", async || !proxy.arrivals("/secrets?watch").is_empty()).await;
    list(SECRET, "spare").await;
    let (sink, found) = showing("guarded/login");
    find::watch_objects(connections, id, "login", sink).await.unwrap();
    found.await;
    pane(DEPLOYMENT, "guarded/guarded-web", "login").await;
    assert_eq!(fetched(), [""; 0]);

    pane(INGRESS, "guarded/shop", "CN=Shop").await;
    assert_eq!(fetched(), ["served"]);
    assert!(format!("{:?}", watched.overview().await).contains("in Secret spare"));
    assert_eq!(fetched(), ["served", "spare"]);
    pane(SECRET, "guarded/login", "word").await;
    assert_eq!(fetched(), ["served", "spare", "login"]);
    list(qd_model::helm::RELEASE, "shop").await;
    assert_eq!(fetched().len(), 4);
}

#[tokio::test(flavor = "multi_thread")]
async fn no_other_view_keeps_a_list_with_values_going() {
    let (proxy, connected) = proxied("unshared").await;
    let secrets = Query::from(SECRET).in_namespace("unshared");
    let mut with_values = connected.session.store.lease(&[secrets.clone().with_extent(Extent::WithSecrets)]);
    let mut without = connected.session.store.lease(&[secrets]);
    tokio::join!(with_values.loaded(), without.loaded());
    drop(with_values);
    assert!(proxy.arrivals("/unshared/secrets?limit").len() >= 2);
    kubectl(&LAB, "create secret generic later -n unshared --from-literal=word=came-later");
    eventually("the new one", async || {
        without.snapshot().look_up(SECRET, "unshared", "later").is_ok_and(|it| it.is_some())
    })
    .await;
    assert_eq!(proxy.times_relayed(&BASE64_STANDARD.encode("came-later")), 0);
}
