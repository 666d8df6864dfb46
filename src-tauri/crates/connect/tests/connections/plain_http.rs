//! The client and the polling that HTTP connections share, against small servers on loopback.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use axum::Router;
use axum::http::{StatusCode, Uri};
use axum::response::{Html, Redirect};
use axum::routing::any;
use futures::StreamExt;
use parking_lot::Mutex;
use qd_connect::http::{Http, Poller};
use qd_connect::{ConnectionStatus, Error, ErrorCode, Event, Timing};
use qd_model::{Object, RawObject};
use reqwest::Method;
use serde_json::{Value, json};
use tokio::net::TcpListener;

pub async fn serve(router: Router) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(async { axum::serve(listener, router).await });
    address
}

async fn call(http: &Http, method: Method, segment: &str) -> Result<Value, Error> {
    http.send(http.request(method, &[segment]).bearer_auth("token")).await?.json()
}

fn client(address: &str) -> Http {
    Http::new("Widget", address, Timing::default()).unwrap()
}

#[test]
fn addresses_are_completed_or_refused() {
    assert_eq!(Http::address(" host:8080/api?x#y ").unwrap().as_str(), "http://host:8080/api");
    for typed in ["", "ftp://host", "http://", "http://me:hunter2@host"] {
        assert!(!Http::address(typed).unwrap_err().message.contains("hunter2"));
    }
}

#[tokio::test]
async fn an_id_stays_one_segment_below_the_base() {
    let address = serve(Router::new().fallback(|uri: Uri| async move { json!(uri.path()).to_string() })).await;
    assert_eq!(call(&client(&format!("{address}/base/")), Method::GET, "a/b?c").await.unwrap(), "/base/a%2Fb%3Fc");
}

#[tokio::test]
async fn replies_from_something_else_are_named() {
    let router = Router::new()
        .route("/page", any(|| async { (StatusCode::NOT_FOUND, Html("<html>Not here</html>")) }))
        .route("/proxy", any(|| async { (StatusCode::BAD_GATEWAY, "upstream gone") }))
        .route("/large", any(|| async { "1".repeat(5000) }));
    let http = client(&serve(router).await).with_max_bytes(4096);
    for (method, route, code, words) in [
        (Method::GET, "page", ErrorCode::Failed, "a web page (404 Not Found). Check that the address"),
        (Method::GET, "proxy", ErrorCode::Unreachable, "Widget behind it does not"),
        (Method::POST, "proxy", ErrorCode::OutcomeUnknown, "text that is not JSON"),
        (Method::GET, "large", ErrorCode::Failed, "is over 4"),
    ] {
        let error = call(&http, method, route).await.unwrap_err();
        assert!(error.code == code && error.message.contains(words), "{route}: {error:?}");
    }
}

#[tokio::test]
async fn a_redirect_is_reported_and_not_followed() {
    let calls = Arc::new(AtomicU32::new(0));
    let counted = calls.clone();
    let other =
        serve(Router::new().fallback(move || async move { counted.fetch_add(1, Ordering::SeqCst).to_string() }));
    let other = other.await;
    let place = format!("{other}/login?ticket=private");
    let first = serve(Router::new().fallback(move || async move { Redirect::temporary(&place) })).await;
    let error = call(&client(&first), Method::POST, "any").await.unwrap_err();
    assert!(error.message.contains(&format!("redirects to {other}/login.")), "{error}");
    assert_eq!(calls.load(Ordering::SeqCst), 0);
}

#[tokio::test]
async fn only_a_write_that_was_sent_has_an_unknown_outcome() {
    let address = serve(Router::new().fallback(std::future::pending::<()>)).await;
    let http =
        Http::new("Widget", &address, Timing { request: Duration::from_millis(500), ..Timing::default() }).unwrap();
    assert_eq!(call(&http, Method::GET, "x").await.unwrap_err().code, ErrorCode::Unreachable);
    assert_eq!(call(&http, Method::POST, "x").await.unwrap_err().code, ErrorCode::OutcomeUnknown);

    // Bound but not listening, so that the port stays ours and refuses.
    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let error = call(&client(&closed.local_addr().unwrap().to_string()), Method::POST, "x").await.unwrap_err();
    assert!(error.code == ErrorCode::Unreachable && error.message.contains("Check the address"), "{error:?}");
}

#[tokio::test]
async fn polling_tells_only_what_differs_and_recovers() {
    let object = |key: &str, value: i32| Object { kind: "test/Thing".into(), key: key.into(), value: value.into() };
    let down = Error::new(ErrorCode::Unreachable, "down");
    let lists = [
        Ok(vec![object("a", 1), object("b", 1)]),
        Ok(vec![object("a", 1), object("b", 1)]),
        Err(down.clone()),
        Ok(vec![object("b", 2)]),
    ];
    let lists = Mutex::new(VecDeque::from(lists));
    let poller = Poller::new(ConnectionStatus::default(), Timing::default());
    let mut events =
        poller.subscribe(Duration::from_millis(1), move || std::future::ready(lists.lock().pop_front().unwrap()));

    let first: Vec<_> = events.by_ref().take(4).collect().await;
    assert!(
        matches!(&first[..], [Event::Listing, Event::Objects(all), Event::Listed { .. }, Event::Interrupted(_)] if all.len() == 2)
    );
    assert_eq!(poller.status().borrow().error, Some(down));
    let then: Vec<_> = events.take(3).collect().await;
    assert!(
        matches!(&then[..], [Event::Objects(changed), Event::Deleted(gone), Event::Resumed] if changed[..] == [RawObject::from(&object("b", 2))] && *gone == "a")
    );
    assert_eq!(poller.status().borrow().error, None);
}
