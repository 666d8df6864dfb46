//! A connection to the KubeFATE service, which installs FATE parties from their cluster.yaml.

mod api;
mod log_cursor;
mod logs;
mod records;

use std::sync::Arc;

use async_trait::async_trait;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use futures::stream::BoxStream;
use qd_manifest::Json;
use qd_model::fate::{CHART, CLUSTER, Cluster, DeployJob, JOB, STOP, StoredChart, UPLOAD};
use qd_model::step::{Body, Operation, Step};
use qd_model::{Key, KindId, Model, Stated, from_value};
use reqwest::Method;
use reqwest::multipart::{Form, Part};
use serde_json::{Value, json};
use tokio::sync::watch;

use crate::http::{Http, Polled, Poller};
use crate::{
    Capability, Connection, ConnectionStatus, Error, ErrorCode, Event, LogRounds, Mode, Options, Outcome, Query,
    Result, Timing,
};
use api::Api;
use logs::PartyLogs;
use records::Records;

struct KubeFate {
    records: Arc<Records>,
    poller: Poller,
    timing: Timing,
}

pub(crate) async fn open(url: &str, username: &str, options: &Options) -> Result<Arc<dyn Connection>> {
    let password = options.credential.clone().ok_or_else(|| {
        Error::new(
            ErrorCode::SignIn,
            "KubeFATE's password is not in the keychain. Add the connection again to enter it.",
        )
    })?;
    let http = Http::new("KubeFATE", url, options.timing)?.through(options.tunnel.clone());
    let (api, version) = Api::open(http, username, password).await?;
    let kinds = [Cluster::TYPE.info(), DeployJob::TYPE.info(), StoredChart::TYPE.info()].into();
    let status = ConnectionStatus { kinds, version: Some(version), ..ConnectionStatus::default() };
    let records = Arc::new(Records::new(api, options.timing.poll));
    Ok(Arc::new(KubeFate { records, poller: Poller::new(status, options.timing), timing: options.timing }))
}

#[async_trait]
impl Connection for KubeFate {
    fn capabilities(&self) -> Vec<Capability> {
        vec![Capability::Live, Capability::KeepsText]
    }

    fn status(&self) -> watch::Receiver<ConnectionStatus> {
        self.poller.status()
    }

    fn subscribe(&self, Query { kind, .. }: &Query) -> BoxStream<'static, Event> {
        // The list of charts is large and seldom changes.
        let every = if *kind == CHART { self.timing.poll * 4 } else { self.poller.brisk() };
        let (records, kind) = (self.records.clone(), kind.clone());
        self.poller.subscribe(every, move || {
            let (records, kind) = (records.clone(), kind.clone());
            async move {
                match &*kind {
                    CLUSTER => records.clusters().await,
                    JOB => records.jobs().await,
                    CHART => records.charts().await.map(Polled::from),
                    other => Err(Error::unsupported(other)),
                }
            }
        })
    }

    fn refresh(&self) {
        self.poller.refresh();
    }

    async fn get(&self, kind: &KindId, key: &Key) -> Result<Body> {
        match &**kind {
            CLUSTER => Ok(self.records.cluster(key).await?.spec()),
            JOB => Ok(self.records.job(key).await?.into()),
            CHART => Ok(self.records.chart(key).await?.into()),
            other => Err(Error::unsupported(other)),
        }
    }

    async fn execute(&self, step: &Step, mode: Mode) -> Result<Outcome> {
        if mode == Mode::DryRun {
            return Err(Error::unsupported("a dry run"));
        }
        let outcome = self.write(step).await;
        self.poller.refresh();
        outcome
    }

    fn poll_logs(&self, key: &Key, container: Option<&str>, previous: bool) -> Option<LogRounds> {
        let logs = PartyLogs::new(self.records.clone(), key.clone(), container.map(str::to_owned), previous);
        Some(logs.rounds(self.poller.brisk()))
    }
}

impl KubeFate {
    async fn write(&self, step: &Step) -> Result<Outcome> {
        let api = &self.records.api;
        let done = |key: &Key| Outcome { key: Some(key.clone()), ..Outcome::default() };
        match (&*step.kind, &step.operation) {
            (CLUSTER, Operation::Create { body }) => self.submit(Method::POST, body).await,
            (CLUSTER, Operation::Update { key, body, .. }) if *key == key_of(&from_value(&body.value)) => {
                self.submit(Method::PUT, body).await
            }
            (CLUSTER, Operation::Update { .. }) => {
                Err(Error::invalid("KubeFATE knows a cluster by its name and namespace, so neither can change."))
            }
            (CLUSTER, Operation::Delete { key, .. }) => {
                let cluster = self.records.cluster(key).await?;
                let job = api.call(Method::DELETE, &["cluster", &cluster.uuid], &|request| request).await?;
                Ok(Outcome { job: job_in(&job), ..done(key) })
            }
            (JOB | CHART, Operation::Delete { key, .. }) => {
                let route = [if step.kind == JOB { "job" } else { "chart" }, key];
                api.call(Method::DELETE, &route, &|request| request).await.map(|_| done(key))
            }
            (JOB, Operation::Action { name, key: Some(key), .. }) if name == STOP => {
                let stop =
                    api.call(Method::PUT, &["job", key], &|request| request.query(&[("jobStatus", "stop")])).await;
                stop.map(|_| done(key))
            }
            (CHART, Operation::Action { name, arguments, .. }) if name == UPLOAD => {
                let archive = BASE64_STANDARD.decode(arguments.text("archive"));
                let archive = archive.map_err(|error| {
                    Error::invalid("The chart archive is damaged. Choose the file again.").with_source(error)
                })?;
                let file = || Part::bytes(archive.clone()).file_name(arguments.shown("fileName"));
                let stored = api
                    .call(Method::POST, &["chart"], &|request| request.multipart(Form::new().part("file", file())))
                    .await?;
                Ok(Outcome { key: stored.stated("helmUUID").map(Key::from), ..Outcome::default() })
            }
            _ => Err(Error::unsupported("this change")),
        }
    }

    /// Sends a cluster.yaml. The service accepts even an invalid one, and reports errors in the job that it starts.
    async fn submit(&self, method: Method, body: &Body) -> Result<Outcome> {
        let cluster: Cluster = from_value(&body.value);
        let text = body.text.clone().unwrap_or_else(|| qd_manifest::write(&body.value));
        let arguments = json!({
            "name": *cluster.name,
            "namespace": *cluster.namespace,
            "chart_name": *cluster.chart_name,
            "chart_version": *cluster.chart_version,
            // With `cover`, the service would silently uninstall an existing Helm release of that name.
            "cover": false,
            "data": BASE64_STANDARD.encode(&text),
        });
        let job = self.records.api.call(method, &["cluster"], &|request| request.json(&arguments)).await?;
        let after = Some(Body { value: body.value.clone(), text: Some(text) });
        Ok(Outcome { key: Some(key_of(&cluster)), after, job: job_in(&job), warnings: Vec::new(), receipt: None })
    }
}

fn key_of(cluster: &Cluster) -> Key {
    Key::named(&cluster.namespace, &cluster.name)
}

fn job_in(reply: &Value) -> Option<(KindId, Key)> {
    from_value::<DeployJob>(reply).uuid.stated().map(|uuid| (JOB.into(), uuid.into()))
}
