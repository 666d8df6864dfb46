//! KubeFATE's REST service: logging in, and reading its replies.

use parking_lot::Mutex;
use qd_model::{Scalar, Stated, from_value};
use reqwest::{Method, RequestBuilder, StatusCode};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::http::{Http, Reply};
use crate::{Error, ErrorCode, Result, Secret};

pub(super) struct Api {
    http: Http,
    username: String,
    password: Secret,
    token: Mutex<Option<Secret>>,
}

/// What the service says beside its data.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Answer {
    version: Scalar,
    token: String,
    code: Option<i64>,
    error: String,
    message: String,
    /// Only a Kubernetes API server sends this.
    kind: Scalar,
}

impl Api {
    /// Logs in, and returns the service's version too.
    pub async fn open(http: Http, username: &str, password: Secret) -> Result<(Self, String)> {
        // Asked without credentials first, so that a mistyped address never gets the password.
        let reply = http.send(http.request(Method::GET, &["v1", "version", ""])).await?;
        let answer: Answer = from_value(&reply.json()?);
        if answer.version.is_null() && (answer.code != Some(401) || !answer.kind.is_null()) {
            let (base, status) = (http.base(), reply.status);
            return Err(Error::failed(format!(
                "{base} answers ({status}), but not as KubeFATE does. Check the address."
            )));
        }
        let api = Self { http, username: username.to_owned(), password, token: Mutex::default() };
        let version = api.request(Method::GET, &["version", ""], &|request| request).await?;
        Ok((api, from_value::<Answer>(&version).version.to_string()))
    }

    async fn log_in(&self) -> Result<Secret> {
        let login = json!({"username": self.username, "password": self.password.expose()});
        let attempt = async {
            let reply = self.http.send(self.http.request(Method::POST, &["v1", "user", "login"]).json(&login)).await?;
            match from_value::<Answer>(&reply.json()?).token.stated() {
                Some(token) => Ok(Secret::new(token)),
                None if reply.status == StatusCode::UNAUTHORIZED => {
                    let remedy = match self.http.is_forwarded() {
                        true => "It reads its login only as it starts, so restart its pod if that has changed.",
                        false => "Add the connection again with the right one.",
                    };
                    Err(reply.error(format!("KubeFATE refused the password of `{}`. {remedy}", self.username)))
                }
                None => Err(Error::failed(format!("KubeFATE gave no token on logging in ({}).", reply.status))),
            }
        };
        // A login changes nothing on the server, so a lost reply is not an unknown outcome.
        let token = attempt.await.map_err(|error| match error.code {
            ErrorCode::OutcomeUnknown => Error::new(
                ErrorCode::Unreachable,
                format!("KubeFATE at {} did not answer the login.", self.http.base()),
            )
            .with_source(error),
            _ => error,
        })?;
        *self.token.lock() = Some(token.clone());
        Ok(token)
    }

    /// Calls a route below `/v1` and returns the reply's `data`. Trailing slashes matter to the service.
    pub async fn call(&self, method: Method, route: &[&str], build: &Build<'_>) -> Result<Value> {
        let mut reply = self.request(method, route, build).await?;
        Ok(reply.get_mut("data").map(Value::take).unwrap_or_default())
    }

    pub async fn get(&self, route: &[&str]) -> Result<Value> {
        self.call(Method::GET, route, &|request| request).await
    }

    /// Tokens last half an hour and die with the service, so a 401 means "log in again". It also means that the
    /// request was not carried out, which makes it safe to repeat.
    async fn request(&self, method: Method, route: &[&str], build: &Build<'_>) -> Result<Value> {
        let route = [&["v1"], route].concat();
        let send = |token: Secret| {
            self.http.send(build(self.http.request(method.clone(), &route)).bearer_auth(token.expose()))
        };
        let known = self.token.lock().clone();
        if let Some(token) = known {
            let reply = send(token).await?;
            if reply.status != StatusCode::UNAUTHORIZED {
                return parse_reply(&reply);
            }
        }
        parse_reply(&send(self.log_in().await?).await?)
    }
}

pub(super) type Build<'a> = dyn Fn(RequestBuilder) -> RequestBuilder + Sync + 'a;

/// The body of a success. The service answers most errors with a 500 and no code, so only the wording tells them apart.
fn parse_reply(reply: &Reply) -> Result<Value> {
    let answer = reply.json()?;
    if reply.status.is_success() {
        return Ok(answer);
    }
    let Answer { error, message, .. } = from_value(&answer);
    let cause = error.stated().or(message.stated()).map_or_else(|| reply.status.to_string(), str::to_owned);
    Err(if cause.contains("record not found") || cause.contains("is not existed") {
        Error::not_found("KubeFATE has no record of this. It may have been deleted, or its install failed.")
    } else if cause.contains("already existed") {
        Error::new(ErrorCode::Conflict, "KubeFATE already has a cluster of this name in this namespace.")
    } else {
        reply.error(format!("KubeFATE refused: {cause}"))
    })
}
