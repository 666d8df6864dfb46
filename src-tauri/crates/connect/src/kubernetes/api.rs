//! Requests to the API server, with credentials that renew themselves and a limit on every wait.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime};

use http::header::{ACCEPT, CONTENT_TYPE, ETAG, IF_NONE_MATCH, RETRY_AFTER, USER_AGENT, WARNING};
use http::{HeaderValue, Method, Request, Response};
use http_body_util::BodyExt;
use kube::client::Body;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::Notify;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use super::client::{Client, Source};
use super::error::RequestError;
use super::kubeconfig::Context;
use super::login::Login;
use crate::{Error, ErrorCode, Result, Timing};

pub(super) const JSON: &str = "application/json";
/// How often a request is repeated after a 429.
const RETRIES: usize = 3;

pub(super) type RequestResult<T> = Result<T, RequestError>;

/// A request that can be sent more than once.
#[derive(Clone)]
pub(super) struct Call {
    method: Method,
    path: String,
    accept: &'static str,
    content_type: &'static str,
    body: Vec<u8>,
    timeout: Option<Duration>,
    if_none_match: Option<HeaderValue>,
}

impl Call {
    pub fn get(path: impl Into<String>) -> Self {
        Self {
            method: Method::GET,
            path: path.into(),
            accept: JSON,
            content_type: JSON,
            body: Vec::new(),
            timeout: None,
            if_none_match: None,
        }
    }

    /// The body of a PATCH is a JSON merge patch.
    pub fn write(method: Method, path: impl Into<String>, body: &Value) -> Self {
        let content_type = if method == Method::PATCH { "application/merge-patch+json" } else { JSON };
        Self { method, content_type, body: body.to_string().into_bytes(), ..Self::get(path) }
    }

    /// A server-side apply.
    pub fn apply(path: impl Into<String>, manifest: &Value) -> Self {
        Self { content_type: "application/apply-patch+yaml", ..Self::write(Method::PATCH, path, manifest) }
    }

    /// A patch in which lists are merged by their keys. Only built-in kinds take one.
    pub fn strategic_merge(path: impl Into<String>, patch: &Value) -> Self {
        Self { content_type: "application/strategic-merge-patch+json", ..Self::write(Method::PATCH, path, patch) }
    }

    pub fn accepting(self, accept: &'static str) -> Self {
        Self { accept, ..self }
    }

    /// Sets a timeout in place of [`Timing::request`].
    pub fn within(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// Has the server answer 304, with no body, if the document still has this entity tag.
    pub fn if_none_match(self, etag: Option<HeaderValue>) -> Self {
        Self { if_none_match: etag, ..self }
    }

    fn request(&self) -> Result<Request<Body>> {
        let mut request = Request::builder();
        if let Some(etag) = &self.if_none_match {
            request = request.header(IF_NONE_MATCH, etag);
        }
        request
            .method(&self.method)
            .uri(&self.path)
            .header(ACCEPT, self.accept)
            .header(CONTENT_TYPE, self.content_type)
            .header(USER_AGENT, concat!("quarterdeck/", env!("CARGO_PKG_VERSION")))
            .body(self.body.clone().into())
            .map_err(|error| {
                Error::invalid(format!("{} is not a path on an API server.", self.path)).with_source(error)
            })
    }
}

/// The client of one API server.
pub(super) struct Api {
    pub timing: Timing,
    /// Signalled after a request gets no response or a 401, so that the liveness probe runs at once.
    pub probe_now: Notify,
    server: String,
    source: Source,
    current: Mutex<Current>,
    /// Held while a client is built, so that concurrent requests build only one.
    renewing: tokio::sync::Mutex<()>,
    last_received: Mutex<Instant>,
    /// Set by [`Self::close`]. Every later request fails with it.
    closed: OnceLock<Error>,
}

#[derive(Default)]
struct Current {
    client: Option<Arc<Client>>,
    /// The modification times and lengths of the kubeconfig files when the client was built.
    stamp: Vec<Option<(SystemTime, u64)>>,
    /// Cancelled by [`Api::abandon`]. All clients built since the last such call share it.
    abandoned: CancellationToken,
}

impl Api {
    pub async fn sign_in(source: Source, context: &Context, timing: Timing) -> Result<Self> {
        if let Some(login) = Login::of(context)? {
            login.allow_retry();
        }
        let api = Self {
            timing,
            probe_now: Notify::new(),
            server: context.server(),
            source,
            current: Mutex::default(),
            renewing: tokio::sync::Mutex::default(),
            last_received: Mutex::new(Instant::now()),
            closed: OnceLock::new(),
        };
        api.client().await?;
        Ok(api)
    }

    /// The current client. It is rebuilt if a kubeconfig has changed or the credential has expired.
    pub async fn client(&self) -> Result<Arc<Client>> {
        if let Some(cause) = self.closed.get() {
            return Err(cause.clone());
        }
        let _guard = self.renewing.lock().await;
        let stamp = self.source.stamp();
        let (client, abandoned) = {
            let current = self.current.lock();
            (current.client.clone().filter(|_| current.stamp == stamp), current.abandoned.clone())
        };
        if let Some(client) = client.filter(|client| !client.credential.as_ref().is_some_and(|it| it.has_expired())) {
            return Ok(client);
        }
        let context = self.source.resolve()?;
        if context.server() != self.server {
            // Using the new address would show one cluster's objects under the name of another.
            let (old, new) = (&self.server, context.server());
            return Err(Error::new(
                ErrorCode::OtherCluster,
                format!("This context led to {old} and now leads to {new}. Connect again."),
            ));
        }
        let mut client = Client::new(&context, abandoned).await?;
        let mut current = self.current.lock();
        client.abandoned = current.abandoned.clone();
        current.stamp = stamp;
        Ok(current.client.insert(Arc::new(client)).clone())
    }

    /// The context as it is now, with the client that was made from it.
    pub async fn context(&self) -> Result<(Context, Arc<Client>)> {
        let client = self.client().await?;
        Ok((self.source.resolve()?, client))
    }

    /// Cancels every request in flight, and drops the pooled sockets, which may be broken too.
    pub fn abandon(&self) {
        std::mem::take(&mut *self.current.lock()).abandoned.cancel();
    }

    /// Ends every request under way, and fails all later ones with `cause`.
    pub fn close(&self, cause: Error) {
        self.closed.get_or_init(|| cause);
        self.abandon();
    }

    /// When data of a successful response last arrived.
    pub fn last_received(&self) -> Instant {
        *self.last_received.lock()
    }

    /// The error for a server that does not respond in time.
    pub fn no_response(&self) -> RequestError {
        RequestError::no_response(&self.server)
    }

    /// The reply, if it is a success. After a 401 the credentials are read afresh and tried once more.
    pub async fn send(&self, call: &Call) -> RequestResult<Reply<'_>> {
        let reply = match self.send_once(call).await {
            Err(error) if error.status == Some(401) => self.send_once(call).await,
            reply => reply,
        };
        reply.inspect_err(|error| {
            if error.status.is_none() || error.inner.code == ErrorCode::SignIn {
                self.probe_now.notify_one();
            }
        })
    }

    /// Like [`Self::send`], but repeats the request after a 429 with a short `Retry-After`.
    pub async fn send_with_retries(&self, call: &Call) -> RequestResult<Reply<'_>> {
        for _ in 0..RETRIES {
            match self.send(call).await {
                Err(RequestError { status: Some(429), retry_after: Some(pause), .. }) if pause <= self.timing.quiet => {
                    sleep(pause).await;
                }
                reply => return reply,
            }
        }
        self.send(call).await
    }

    pub async fn json(&self, call: &Call) -> RequestResult<Value> {
        self.send_with_retries(call).await?.json().await
    }

    async fn send_once(&self, call: &Call) -> RequestResult<Reply<'_>> {
        let client = self.client().await?;
        let timeout = call.timeout.unwrap_or(self.timing.request);
        let response = self.with_timeout(&client, timeout, client.http.send(call.request()?)).await?;
        let status = response.status();
        if let Some(credential) = &client.credential {
            credential.record_response(status != 401);
        }
        if status == 401 {
            self.current.lock().client.take_if(|current| Arc::ptr_eq(current, &client));
        }
        let reply = Reply { api: self, client, timeout, response };
        if status.is_success() {
            return Ok(reply);
        }
        let retry_after = reply.response.headers().get(RETRY_AFTER).and_then(|it| it.to_str().ok()?.parse().ok());
        let body = reply.bytes().await.unwrap_or_default();
        let answer = serde_json::from_slice(&body).ok().or_else(|| qd_model::kubernetes::protobuf::status(&body));
        let answer = answer.unwrap_or_else(
            || json!({ "message": String::from_utf8_lossy(&body).chars().take(300).collect::<String>() }),
        );
        let retry_after = retry_after.map(|seconds: u16| Duration::from_secs(seconds.into()));
        let mut error = RequestError { retry_after, ..RequestError::from_response(status.as_u16(), answer) };
        if status == 401 && matches!(self.source, Source::Fixed(_)) {
            error.inner.message = "The server does not accept the token. Add the connection with a new one.".to_owned();
        }
        Err(error)
    }

    async fn with_timeout<T>(
        &self,
        client: &Client,
        timeout: Duration,
        work: impl Future<Output = kube::Result<T>>,
    ) -> RequestResult<T> {
        tokio::select! {
            biased;
            done = work => done.map_err(|error| RequestError::from_transport(&self.server, error)),
            () = client.abandoned.cancelled() => Err(self.no_response()),
            () = sleep(timeout) => Err(self.no_response()),
        }
    }
}

/// A response whose body has not been read yet.
pub(super) struct Reply<'a> {
    api: &'a Api,
    client: Arc<Client>,
    timeout: Duration,
    response: Response<Body>,
}

impl Reply<'_> {
    pub fn etag(&self) -> Option<HeaderValue> {
        self.response.headers().get(ETAG).cloned()
    }
    /// The texts of headers such as `Warning: 299 - "this version is deprecated"`.
    pub fn warnings(&self) -> Vec<String> {
        let text = |header: &HeaderValue| {
            let header = String::from_utf8_lossy(header.as_bytes());
            let quoted = header.splitn(3, ' ').nth(2)?;
            Some(serde_json::from_str(quoted).unwrap_or_else(|_| quoted.trim_matches('"').to_owned()))
        };
        self.response.headers().get_all(WARNING).iter().filter_map(text).collect()
    }

    /// Appends the next piece of the body; false at its end.
    pub async fn read_into(&mut self, buffer: &mut Vec<u8>) -> RequestResult<bool> {
        let (api, body) = (self.api, self.response.body_mut());
        let frame = api.with_timeout(&self.client, self.timeout, async { body.frame().await.transpose() }).await;
        let frame = frame.inspect_err(|_| api.probe_now.notify_one())?;
        if self.response.status().is_success() {
            *api.last_received.lock() = Instant::now();
        }
        buffer.extend_from_slice(frame.as_ref().and_then(|frame| frame.data_ref()).map_or(&[][..], |data| data));
        Ok(frame.is_some())
    }

    pub async fn bytes(mut self) -> RequestResult<Vec<u8>> {
        let mut body = Vec::new();
        while self.read_into(&mut body).await? {}
        Ok(body)
    }

    pub async fn json(self) -> RequestResult<Value> {
        let server = &self.api.server;
        serde_json::from_slice(&self.bytes().await?).map_err(|error| RequestError {
            sent: true,
            ..Error::failed(format!("{server} does not answer as a Kubernetes API server does: {error}."))
                .with_source(error)
                .into()
        })
    }
}
