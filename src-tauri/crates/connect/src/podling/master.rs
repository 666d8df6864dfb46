//! The master's routes.

use std::collections::HashMap;
use std::time::Duration;

use futures::{StreamExt, TryStreamExt, stream};
use parking_lot::Mutex;
use qd_model::podling::reply::{Placement, Refusal, ServerHealth};
use qd_model::podling::{DEREGISTER, ENDPOINTS, NODE, POD, PRUNE, SERVICE, TASK, request};
use qd_model::step::{Operation, Step};
use qd_model::{Key, KindId, Object, Stated, catalog, from_value};
use reqwest::{Method, RequestBuilder, StatusCode};
use serde_json::Value;

use crate::http::{Http, Reply};
use crate::{Error, ErrorCode, Options, Outcome, Result, Secret, Timing};

const MAX_CONCURRENT_REQUESTS: usize = 8;
/// Before it removes a pod, the master waits up to 30 seconds for its worker. A prune does so for one after another.
const REMOVAL_TIMEOUT: Duration = Duration::from_secs(600);

pub(super) struct Master {
    http: Http,
    /// For requests that remove pods.
    patient: Http,
    /// For a proxy in front of the master, which has no authentication of its own.
    token: Option<Secret>,
    /// Scheduling errors by object id. The master gives one only in its reply to the create, and does not store it.
    unplaced: Mutex<HashMap<String, Value>>,
}

pub(super) fn route(kind: &str) -> &'static str {
    match kind {
        POD => "pods",
        TASK => "tasks",
        NODE => "nodes",
        _ => "services",
    }
}

/// An object's key is the id that the master gave it. `None` for a reply that is no object of the kind.
fn key_of(kind: &str, object: &Value) -> Option<Key> {
    catalog::meta(kind, object).uid.stated().map(Key::from)
}

/// The body of a success. The master's handlers put their errors in `error`; an unknown route has only `message`.
pub(super) fn parse_reply(reply: &Reply) -> Result<Value> {
    let body = reply.json()?;
    let Refusal { error } = from_value(&body);
    match (reply.status, error.stated()) {
        (status, _) if status.is_success() => Ok(body),
        (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN, _) => {
            Err(reply
                .error("A proxy in front of Podling refused the token. Add the connection again with a valid one."))
        }
        (StatusCode::NOT_FOUND | StatusCode::METHOD_NOT_ALLOWED, None) => Err(Error::new(
            ErrorCode::Unsupported,
            "The server has no such route. Check that the address is a Podling master's, and that its version is recent.",
        )),
        (status, message) => Err(reply.error(format!("Podling says: {}.", message.unwrap_or(&status.to_string())))),
    }
}

impl Master {
    pub fn new(url: &str, options: &Options) -> Result<Self> {
        let http = Http::new("Podling", url, options.timing)?;
        let timing = Timing { quiet: REMOVAL_TIMEOUT, request: REMOVAL_TIMEOUT, ..options.timing };
        let patient = Http::new("Podling", url, timing)?;
        Ok(Self { http, patient, token: options.credential.clone(), unplaced: Mutex::default() })
    }

    fn request(&self, method: Method, segments: &[&str]) -> RequestBuilder {
        self.http.request(method, &[&["api", "v1"], segments].concat())
    }

    async fn send(&self, request: RequestBuilder) -> Result<Value> {
        self.send_by(&self.http, request).await
    }

    async fn send_by(&self, http: &Http, mut request: RequestBuilder) -> Result<Value> {
        if let Some(token) = &self.token {
            request = request.bearer_auth(token.expose());
        }
        parse_reply(&http.send(request).await?)
    }

    pub async fn check_health(&self) -> Result<()> {
        let base = self.http.base();
        let ServerHealth { service } = from_value(&self.send(self.http.request(Method::GET, &["health"])).await?);
        match &*service {
            "podling-master" => Ok(()),
            "podling-worker" => {
                Err(Error::failed(format!("{base} is a Podling worker. The master listens on port 8080.")))
            }
            _ => Err(Error::failed(format!(
                "{base} answers, but not as a Podling master. Check the address and its port."
            ))),
        }
    }

    pub async fn serves(&self, kind: &str) -> Result<bool> {
        match self.listed(kind).await {
            Err(cause) if cause.code == ErrorCode::Unsupported => Ok(false),
            listed => listed.map(|_| true),
        }
    }

    async fn listed(&self, kind: &str) -> Result<Vec<Value>> {
        match self.send(self.request(Method::GET, &[route(kind)])).await? {
            Value::Array(items) => Ok(items),
            // With its PostgreSQL store, the master answers null for an empty list.
            Value::Null => Ok(Vec::new()),
            _ => Err(Error::failed(format!("{} did not answer with a list of {}.", self.http.base(), route(kind)))),
        }
    }

    pub async fn list(&self, kind: &KindId) -> Result<Vec<Object>> {
        let mut items = self.listed(kind).await?;
        if *kind == ENDPOINTS {
            let each = items.into_iter().map(|service| async move {
                match self.get(ENDPOINTS, &catalog::meta(SERVICE, &service).uid).await {
                    Err(cause) if cause.code == ErrorCode::NotFound => Ok(Value::Null),
                    endpoints => endpoints,
                }
            });
            items = stream::iter(each).buffered(MAX_CONCURRENT_REQUESTS).try_collect().await?;
        }
        let objects = items.into_iter().filter_map(|item| {
            let key = key_of(kind, &item)?;
            Some(Object { kind: kind.clone(), value: self.with_scheduling_error(&key, item), key })
        });
        Ok(objects.collect())
    }

    pub async fn get(&self, kind: &str, id: &str) -> Result<Value> {
        match kind {
            NODE => {
                let found =
                    self.listed(NODE).await?.into_iter().find(|node| key_of(NODE, node).is_some_and(|key| key == id));
                found.ok_or_else(|| Error::not_found(format!("The master no longer lists the node {id}.")))
            }
            ENDPOINTS => self.send(self.request(Method::GET, &[route(SERVICE), id, "endpoints"])).await,
            _ => Ok(self.with_scheduling_error(id, self.send(self.request(Method::GET, &[route(kind), id])).await?)),
        }
    }

    fn with_scheduling_error(&self, id: &str, mut object: Value) -> Value {
        if let (Some(why), Some(fields)) = (self.unplaced.lock().get(id), object.as_object_mut()) {
            fields.insert("schedulingError".to_owned(), why.clone());
        }
        object
    }

    /// Never retries: names are not unique, so a repeated create would make a second object.
    pub async fn execute(&self, step: &Step) -> Result<Outcome> {
        let (kind, unreadable) = (&*step.kind, |why| Error::invalid(format!("This cannot be sent to Podling: {why}.")));
        let request = match (&step.operation, kind) {
            (Operation::Create { body }, POD | TASK | SERVICE | NODE) => {
                let segments = if kind == NODE { &["nodes", "register"][..] } else { &[route(kind)] };
                self.request(Method::POST, segments).json(&request::create(kind, &body.value).map_err(unreadable)?)
            }
            (Operation::Update { key, before, body }, POD | TASK | SERVICE) => {
                let segments = if kind == SERVICE { &[route(kind), key][..] } else { &[route(kind), key, "status"] };
                self.request(Method::PUT, segments)
                    .json(&request::update(kind, &before.value, &body.value).map_err(unreadable)?)
            }
            (Operation::Delete { key, .. }, POD | SERVICE) => self.request(Method::DELETE, &[route(kind), key]),
            (Operation::Action { name, key: Some(key), .. }, NODE) if name == DEREGISTER => {
                self.request(Method::POST, &[route(NODE), key, DEREGISTER])
            }
            (Operation::Action { name, arguments, .. }, _) if name == PRUNE => {
                let request::Prune { all } = from_value(arguments);
                self.request(Method::POST, &[PRUNE]).query(all.then_some(("all", "true")).as_slice())
            }
            _ => return Err(Error::unsupported(&format!("this on {}", route(kind)))),
        };
        let after = match step.operation {
            Operation::Delete { .. } | Operation::Action { key: None, .. } => {
                self.send_by(&self.patient, request.timeout(REMOVAL_TIMEOUT)).await?
            }
            _ => self.send(request).await?,
        };
        let Some(key) = key_of(kind, &after) else { return Ok(Outcome::default()) };
        let mut warnings = Vec::new();
        if let Some(why) = from_value::<Placement>(&after).scheduling_error.stated() {
            warnings.push(format!(
                "Created, but unplaced: {why}. Podling never tries again, so create it anew once a node qualifies."
            ));
            self.unplaced.lock().insert(key.to_string(), why.into());
        }
        Ok(Outcome { key: Some(key), after: Some(after.into()), job: None, warnings, receipt: None })
    }
}
