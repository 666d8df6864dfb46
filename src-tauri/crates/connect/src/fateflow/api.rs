//! FATE-Flow's two HTTP APIs: which one a server has, and how each is called.

use std::collections::BTreeMap;
use std::time::Duration;

use qd_manifest::Json;
use qd_model::fate::flow::{FlowSite, Generation};
use qd_model::{Scalar, from_value};
use reqwest::multipart::Form;
use reqwest::{Body, Method, RequestBuilder};
use serde::Deserialize;
use serde_json::{Value, json};

use super::answer::Answer;
use super::signature::{Application, Stamp};
use crate::http::Http;
use crate::{Error, ErrorCode, Options, Result, Timing};

/// FATE-Flow answers a write only once every party has, and an upload must arrive whole first.
const WRITE_TIMEOUT: Duration = Duration::from_secs(600);
/// Earlier ones cannot list their jobs by page and state.
const OLDEST_MINOR_OF_1: u32 = 8;

/// The path of one call in each API.
#[derive(Clone, Copy)]
pub(super) struct Route {
    pub v1: &'static str,
    pub v2: &'static str,
}

impl Route {
    pub const fn same(path: &'static str) -> Self {
        Self { v1: path, v2: path }
    }
}

const VERSION: Route = Route { v1: "server/version/get", v2: "server/fateflow" };
const SITE: Route = Route { v1: "info/common", v2: "site/info/query" };
/// 2.x's answer on the site when it has no party of its own.
const IS_STANDALONE: i64 = 3000;

pub(super) struct Api {
    http: Http,
    /// For writes.
    patient: Http,
    application: Option<Application>,
    pub generation: Generation,
    pub site: FlowSite,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Instance {
    version: Scalar,
}

impl Api {
    /// Finds out which API the server has, and its version.
    pub async fn open(address: &str, application: Option<Application>, options: &Options) -> Result<Self> {
        let client =
            |timing: Timing| Http::new("FATE-Flow", address, timing).map(|http| http.through(options.tunnel.clone()));
        let http = client(options.timing)?;
        let patient = client(Timing { quiet: WRITE_TIMEOUT, request: WRITE_TIMEOUT, ..options.timing })?;
        // Each API wraps even its refusals in its own way, so one unsigned request tells them apart.
        let probe = Answer::read(http.send(http.request(Method::GET, &["v2", "server", "fateflow"])).await?)?;
        let generation = if probe.retcode.is_some() { Generation::V1 } else { Generation::V2 };
        let mut api = Self { http, patient, application, generation, site: FlowSite::default() };
        let version = api.version().await?;
        let site = api.ask(SITE, json!({})).await?;
        api.site =
            FlowSite { version, party_id: site.data.shown("party_id"), standalone: site.code == Some(IS_STANDALONE) };
        Ok(api)
    }

    async fn version(&self) -> Result<String> {
        let (answer, base) = (self.ask(VERSION, json!({})).await?, self.http.base());
        if answer.refuses_signature() && self.application.is_none() {
            let message =
                format!("FATE-Flow at {base} asks for an app id and its secret. Add the connection with them.");
            return Err(Error::new(ErrorCode::SignIn, message));
        }
        if answer.message.contains("404: Not Found") {
            return Err(Error::failed(format!(
                "FATE-Flow does not know the path of {base}. Leave out any /v1 or /v2; versions before 1.8 are not supported."
            )));
        }
        let data = answer.accepted()?.data;
        let version = match self.generation {
            Generation::V1 => data.stated("FATEFlow").or(data.stated("FATE")).unwrap_or("1.x").to_owned(),
            Generation::V2 => {
                let instances: BTreeMap<String, Instance> = from_value(&data);
                let mut versions = instances.into_values().map(|instance| instance.version.to_string());
                versions.find(|version| !version.is_empty()).unwrap_or_else(|| "2.x".to_owned())
            }
        };
        let minor = version.strip_prefix("1.").and_then(|rest| rest.split('.').next()?.parse::<u32>().ok());
        if minor.is_some_and(|minor| minor < OLDEST_MINOR_OF_1) {
            return Err(Error::failed(format!(
                "{base} is FATE-Flow {version}. Versions before 1.8 are not supported."
            )));
        }
        Ok(version)
    }

    /// The `data` of a call that changes nothing. `parameters` is a map of scalars and lists.
    pub async fn read(&self, route: Route, parameters: Value) -> Result<Value> {
        Ok(self.ask(route, parameters).await?.accepted()?.data)
    }

    /// As [`Self::read`], with null where the server has no such thing.
    pub async fn find(&self, route: Route, parameters: Value) -> Result<Value> {
        match self.read(route, parameters).await {
            Err(error) if error.code == ErrorCode::NotFound => Ok(Value::Null),
            found => found,
        }
    }

    async fn ask(&self, route: Route, parameters: Value) -> Result<Answer> {
        let request = match self.generation {
            Generation::V1 => self.request(&self.http, Method::POST, route).json(&parameters),
            Generation::V2 => self.request(&self.http, Method::GET, route).query(&query_pairs(&parameters)),
        };
        Answer::read(self.http.send_read(self.signed(request, route)?).await?)
    }

    pub async fn write(&self, route: Route, body: &Value) -> Result<Answer> {
        self.send_write(self.request(&self.patient, Method::POST, route).json(body), route).await
    }

    pub async fn upload(&self, route: Route, parameters: &Value, form: Form) -> Result<Answer> {
        let request = self.request(&self.patient, Method::POST, route).query(&query_pairs(parameters));
        self.send_write(request.multipart(form), route).await
    }

    async fn send_write(&self, request: RequestBuilder, route: Route) -> Result<Answer> {
        Answer::read(self.patient.send(self.signed(request, route)?).await?)?.accepted()
    }

    fn path(&self, route: Route) -> String {
        match self.generation {
            Generation::V1 => format!("v1/{}", route.v1),
            Generation::V2 => format!("v2/{}", route.v2),
        }
    }

    fn request(&self, http: &Http, method: Method, route: Route) -> RequestBuilder {
        http.request(method, &self.path(route).split('/').collect::<Vec<_>>())
    }

    fn signed(&self, request: RequestBuilder, route: Route) -> Result<RequestBuilder> {
        let Some(application) = &self.application else { return Ok(request) };
        let (client, request) = request.build_split();
        let request = request.map_err(|cause| Error::failed("The request could not be made.").with_source(cause))?;
        // The path is signed as FATE-Flow sees it, without the prefix of any proxy.
        let query = request.url().query().map(|query| format!("?{query}")).unwrap_or_default();
        let body = request.body().and_then(Body::as_bytes).unwrap_or_default();
        let headers =
            application.sign(self.generation, Stamp::now(), &format!("/{}{query}", self.path(route)), body)?;
        let request = RequestBuilder::from_parts(client, request);
        Ok(headers.into_iter().fold(request, |request, (name, value)| request.header(name, value)))
    }
}

/// A list repeats its key, and a null is left out.
fn query_pairs(parameters: &Value) -> Vec<(&str, String)> {
    let mut pairs = Vec::new();
    for (key, value) in parameters.as_object().into_iter().flatten() {
        let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        let stated = values.iter().filter(|value| !value.is_null());
        pairs.extend(stated.map(|value| (key.as_str(), Scalar::from(value.clone()).to_string())));
    }
    pairs
}
