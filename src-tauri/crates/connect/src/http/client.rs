//! An HTTP client with time-outs, a cap on replies and no redirects, whose errors say what to do next.

use std::time::Duration;

use reqwest::header::LOCATION;
use reqwest::{Method, RequestBuilder, StatusCode};
use serde_json::Value;
use url::Url;

use super::is_loopback;
use super::tunnel::Tunnel;
use crate::error::root_cause;
use crate::{Error, ErrorCode, Result, Timing};

/// The default limit on a reply's size. No list that these services give comes near it.
const MAX_BYTES: usize = 64 << 20;

/// A client for one service at one base URL.
#[derive(Clone, Debug)]
pub struct Http {
    client: reqwest::Client,
    base: Url,
    /// The service's name for messages, such as `KubeFATE`.
    service: &'static str,
    timeout: Duration,
    max_bytes: usize,
    tunnel: Option<Tunnel>,
}

/// A response with its whole body. It may have any status but a redirect.
#[derive(Debug)]
pub struct Reply {
    pub status: StatusCode,
    body: Vec<u8>,
    was_write: bool,
    base: Url,
    service: &'static str,
}

impl Http {
    /// Checks and normalises an address that the user typed. One without a scheme is taken as `http://`.
    pub fn address(typed: &str) -> Result<Url> {
        let typed = typed.trim();
        let full = if typed.contains("://") { typed.to_owned() } else { format!("http://{typed}") };
        // The text is not repeated in messages, since it may hold a password.
        let url = Url::parse(&full).ok().filter(|url| matches!(url.scheme(), "http" | "https") && url.has_host());
        let mut url = url.ok_or_else(|| Error::invalid("Write the address like http://host:8080 or https://host."))?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err(Error::invalid(
                "Leave the user name and password out of the address, which is stored as typed.",
            ));
        }
        url.set_query(None);
        url.set_fragment(None);
        Ok(url)
    }

    /// A client for the service at `address`. Nothing is sent yet.
    pub fn new(service: &'static str, address: &str, timing: Timing) -> Result<Self> {
        let base = Self::address(address)?;
        // A redirect could carry credentials, or a body that holds them, to another host.
        let mut builder = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
        if is_loopback(base.host_str()) {
            builder = builder.no_proxy();
        }
        let client = builder.connect_timeout(timing.answer).read_timeout(timing.quiet + timing.answer).build();
        let client = client
            .map_err(|cause| Error::failed(format!("No HTTP client could be set up: {cause}.")).with_source(cause))?;
        Ok(Self { client, base, service, timeout: timing.request, max_bytes: MAX_BYTES, tunnel: None })
    }

    /// Sets the limit on a reply's size.
    pub fn with_max_bytes(self, max_bytes: usize) -> Self {
        Self { max_bytes, ..self }
    }

    /// Says that the address is the near end of this port forward, if one is given.
    pub fn through(self, tunnel: Option<Tunnel>) -> Self {
        Self { tunnel, ..self }
    }

    pub(crate) fn is_forwarded(&self) -> bool {
        self.tunnel.is_some()
    }

    pub(crate) fn base(&self) -> &Url {
        &self.base
    }

    /// Each segment is escaped, so an id cannot change the route. A last `""` gives a trailing slash.
    pub fn request(&self, method: Method, segments: &[&str]) -> RequestBuilder {
        let mut url = self.base.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(segments);
        }
        self.client.request(method, url).timeout(self.timeout)
    }

    /// Sends once. A write that may have arrived fails with [`ErrorCode::OutcomeUnknown`].
    pub async fn send(&self, request: RequestBuilder) -> Result<Reply> {
        self.exchange(request, true).await
    }

    /// As [`Self::send`], for a request that changes nothing whatever its method.
    pub(crate) async fn send_read(&self, request: RequestBuilder) -> Result<Reply> {
        self.exchange(request, false).await
    }

    async fn exchange(&self, request: RequestBuilder, may_write: bool) -> Result<Reply> {
        if let Some(tunnel) = &self.tunnel {
            tunnel.end()?;
        }
        let request = request
            .build()
            .map_err(|cause| Error::invalid("The token holds characters that HTTP cannot carry.").with_source(cause))?;
        let (was_write, service, base) = (may_write && !request.method().is_safe(), self.service, &self.base);
        let mut response =
            self.client.execute(request).await.map_err(|cause| self.transport_error(cause, was_write))?;
        let status = response.status();
        if status.is_redirection() {
            let place = response.headers().get(LOCATION).and_then(|place| base.join(place.to_str().ok()?).ok());
            let place = place.map_or("another place".to_owned(), |url| url.origin().ascii_serialization() + url.path());
            let message = format!(
                "{base} redirects to {place}. Redirects are not followed: if {service} is there, use that address."
            );
            return Err(Error::failed(message));
        }
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|cause| self.transport_error(cause, was_write))? {
            if body.len() + chunk.len() > self.max_bytes {
                let size = qd_model::show_bytes(self.max_bytes as u64);
                let code = if was_write { ErrorCode::OutcomeUnknown } else { ErrorCode::Failed };
                return Err(Error::new(
                    code,
                    format!("The reply from {base} is over {size}. Check that it is {service}."),
                ));
            }
            body.extend_from_slice(&chunk);
        }
        Ok(Reply { status, body, was_write, base: base.clone(), service })
    }

    fn transport_error(&self, cause: reqwest::Error, was_write: bool) -> Error {
        let (service, base) = (self.service, &self.base);
        let reason = if cause.is_timeout() { "it did not answer in time".to_owned() } else { root_cause(&cause) };
        if was_write && !cause.is_connect() {
            let message = format!("The answer from {base} was lost ({reason}). Look whether the change was made.");
            Error::new(ErrorCode::OutcomeUnknown, message).with_source(cause)
        } else if let Some(tunnel) = &self.tunnel {
            let known = tunnel.cause().unwrap_or_else(|| Error::failed(format!("The port forward broke: {reason}.")));
            // A pod that has just gone, or does not listen yet, is worth trying again. A refusal is not.
            let is_passing = matches!(known.code, ErrorCode::Failed | ErrorCode::NotFound);
            let code = if is_passing { ErrorCode::Unreachable } else { known.code };
            Error::new(code, format!("{service} cannot be reached. {known}")).with_source(cause)
        } else {
            let message = format!("{service} cannot be reached at {base}: {reason}. Check the address and its port.");
            Error::new(ErrorCode::Unreachable, message).with_source(cause)
        }
    }
}

impl Reply {
    /// The address of the service that answered.
    pub(crate) fn base(&self) -> &Url {
        &self.base
    }

    /// The reply with its body rewritten, for a service whose JSON is not quite valid.
    pub(crate) fn map_body(self, rewrite: impl FnOnce(&[u8]) -> Vec<u8>) -> Self {
        Self { body: rewrite(&self.body), ..self }
    }

    /// Parses the body, whatever the status. A body that is not JSON did not come from the service, and the error says
    /// so.
    pub fn json(&self) -> Result<Value> {
        serde_json::from_slice(&self.body).map_err(|cause| {
            let Self { status, base, service, .. } = self;
            let what = match self.body.trim_ascii_start().first() {
                None => "an empty reply",
                Some(b'<') => "a web page",
                Some(_) => "text that is not JSON",
            };
            let advice = match status.as_u16() {
                401 | 403 => format!("A proxy in front of {service} wants other credentials."),
                502..=504 => format!("A proxy answers there, but {service} behind it does not."),
                500.. => format!("{service} failed; its own log tells why."),
                _ => format!("Check that the address, with its port, is that of {service}."),
            };
            self.error(format!("{base} answered with {what} ({status}). {advice}")).with_source(cause)
        })
    }

    /// An error with the code that this reply's status stands for.
    pub(crate) fn error(&self, message: impl Into<String>) -> Error {
        let is_json = self.body.trim_ascii_start().starts_with(b"{");
        let code = match self.status.as_u16() {
            400 | 422 => ErrorCode::Invalid,
            401 => ErrorCode::SignIn,
            403 => ErrorCode::Forbidden,
            // Some other server's 404 does not mean that an object is gone.
            404 if is_json => ErrorCode::NotFound,
            409 => ErrorCode::Conflict,
            429 => ErrorCode::TryLater,
            200..=299 | 502 | 504 if self.was_write => ErrorCode::OutcomeUnknown,
            502..=504 => ErrorCode::Unreachable,
            _ => ErrorCode::Failed,
        };
        Error::new(code, message)
    }
}
