//! A loopback proxy in front of the lab that fails in the ways it is told to. It signs in as the admin itself.

use std::sync::Arc;
use std::time::Instant;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::response::{IntoResponse, Response};
use futures::{StreamExt, stream};
use parking_lot::Mutex;
use qd_lab::Lab;
use serde_json::json;
use tokio::sync::watch;

#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    None,
    /// The socket stays open and never carries another byte, even once the fault is lifted.
    Silence,
    /// A watch is accepted, and then told that its position is forgotten.
    Gone,
    /// 429, with these seconds as Retry-After.
    Throttle(u64),
    /// The server gets the request, and its answer breaks off.
    LostReply,
    /// Drops the `Accept` header, as though the server had no aggregated discovery.
    OldServer,
    Replace(&'static str, &'static str),
}

/// How the answers that are open are brought to an end.
#[derive(Clone, Copy)]
enum Ending {
    Clean,
    Cut,
}

/// Picks the fault for a line such as `GET /api/v1/pods?limit=250`.
type Rule = Arc<dyn Fn(&str) -> Fault + Send + Sync>;

pub struct Proxy {
    pub address: String,
    rule: watch::Sender<Rule>,
    endings: watch::Sender<Ending>,
    requests: Mutex<Vec<(String, Instant)>>,
    /// Every answer's bytes, run together.
    relayed: Mutex<Vec<u8>>,
    upstream: Mutex<(reqwest::Client, String, String)>,
}

impl Proxy {
    pub async fn before(lab: &Lab) -> Arc<Self> {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let proxy = Arc::new(Self {
            address: format!("http://{}", listener.local_addr().unwrap()),
            rule: watch::Sender::new(Arc::new(|_| Fault::None)),
            endings: watch::Sender::new(Ending::Clean),
            requests: Mutex::default(),
            relayed: Mutex::default(),
            upstream: Mutex::new(upstream(lab)),
        });
        tokio::spawn(
            axum::serve(listener, axum::Router::new().fallback(relay).with_state(proxy.clone())).into_future(),
        );
        proxy
    }

    /// From now on, for the requests whose line holds `part`.
    pub fn inject(&self, part: &'static str, fault: Fault) {
        self.rule.send_replace(Arc::new(move |line| if line.contains(part) { fault } else { Fault::None }));
    }

    /// As a load balancer would: open requests go on, and new ones reach this lab.
    pub fn switch_to(&self, lab: &Lab) {
        *self.upstream.lock() = upstream(lab);
    }

    /// Signs in with this token from now on, in place of the admin's.
    pub fn use_token(&self, token: &str) {
        self.upstream.lock().2 = token.to_owned();
    }

    /// Breaks off the answers that are open now, as a load balancer does with idle ones.
    pub fn cut_open_answers(&self) {
        self.endings.send_replace(Ending::Cut);
    }

    /// Ends the answers that are open now, as a busy server does with a watch that falls behind.
    pub fn end_open_answers(&self) {
        self.endings.send_replace(Ending::Clean);
    }

    pub fn heal(&self) {
        self.inject("", Fault::None);
    }

    pub fn times_relayed(&self, text: &str) -> usize {
        String::from_utf8_lossy(&self.relayed.lock()).matches(text).count()
    }

    /// When each request whose line holds `part` arrived.
    pub fn arrivals(&self, part: &str) -> Vec<Instant> {
        self.requests.lock().iter().filter(|(line, _)| line.contains(part)).map(|(_, time)| *time).collect()
    }
}

fn upstream(lab: &Lab) -> (reqwest::Client, String, String) {
    let authority = reqwest::Certificate::from_pem_bundle(&std::fs::read(lab.certificate_authority()).unwrap());
    let client = reqwest::Client::builder().no_proxy().tls_certs_only(authority.unwrap()).build().unwrap();
    (client, lab.server(), lab.admin_token())
}

async fn relay(State(proxy): State<Arc<Proxy>>, request: Request) -> Response {
    let (mut head, body) = request.into_parts();
    let line = format!("{} {}", head.method, head.uri);
    let (rules, endings) = (proxy.rule.subscribe(), proxy.endings.subscribe());
    let fault = rules.borrow()(&line);
    proxy.requests.lock().push((line.clone(), Instant::now()));
    match fault {
        Fault::Silence => std::future::pending().await,
        Fault::Gone => return format!("{}\n", json!({"type": "ERROR", "object": {"code": 410}})).into_response(),
        Fault::Throttle(seconds) => {
            let status = axum::http::StatusCode::TOO_MANY_REQUESTS;
            return (status, [("retry-after", seconds.to_string())], "Too many requests").into_response();
        }
        Fault::OldServer => drop(head.headers.remove("accept")),
        _ => {}
    }
    let (client, server, token) = proxy.upstream.lock().clone();
    let onward = client.request(head.method, format!("{server}{}", head.uri)).headers(head.headers).bearer_auth(token);
    let answer = onward.body(axum::body::to_bytes(body, usize::MAX).await.unwrap()).send().await.unwrap();
    let status = answer.status();
    let etag = axum::response::AppendHeaders(answer.headers().get("etag").map(|tag| ("etag", tag.clone())));
    let body = match fault {
        Fault::LostReply => Body::from_stream(stream::iter([Err::<String, _>("lost")])),
        Fault::Replace(old, new) => answer.text().await.unwrap().replace(old, new).into(),
        _ => Body::from_stream(stream::unfold(
            (
                answer.bytes_stream().inspect(move |chunk| proxy.relayed.lock().extend(chunk.iter().flatten())),
                rules,
                line,
            ),
            async |(mut chunks, mut rules, line)| {
                let silenced = async { rules.wait_for(|rule| rule(&line) == Fault::Silence).await.is_ok() };
                let chunk = tokio::select! {
                    biased;
                    true = silenced => std::future::pending().await,
                    chunk = chunks.next() => chunk?,
                };
                Some((chunk, (chunks, rules, line)))
            },
        )),
    };
    (status, etag, until_ended(body, endings)).into_response()
}

fn until_ended(body: Body, endings: watch::Receiver<Ending>) -> Body {
    Body::from_stream(stream::unfold((body.into_data_stream(), endings), async |(mut chunks, mut endings)| {
        let chunk = tokio::select! {
            Ok(()) = endings.changed() => match *endings.borrow() {
                Ending::Clean => return None,
                Ending::Cut => Err(axum::Error::new("cut")),
            },
            chunk = chunks.next() => chunk?,
        };
        Some((chunk, (chunks, endings)))
    }))
}
