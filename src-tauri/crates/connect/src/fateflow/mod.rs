//! A connection to FATE-Flow, the service that runs one party's jobs.

mod answer;
mod api;
mod job_list;
mod jobs;
mod logs;
mod metrics;
mod records;
mod signature;
mod tables;
mod write;

use std::sync::Arc;

use async_trait::async_trait;
use futures::stream::BoxStream;
use qd_model::fate::flow::{
    FLOW_JOB, FLOW_SITE, FLOW_TABLE, FlowJob, FlowSite, FlowTable, LogSource, LogTail, Metrics, RERUN, TaskId,
};
use qd_model::fate::{STOP, UPLOAD};
use qd_model::step::{Body, Operation, Step};
use qd_model::{Key, KindId, Model, Object, from_value};
use serde_json::json;
use tokio::sync::{Mutex, watch};

use crate::http::{Polled, Poller};
use crate::{
    Capability, Connection, ConnectionNote, ConnectionStatus, Error, ErrorCode, Event, JobOutputs, Mode, Options,
    Outcome, Query, Result, Timing,
};
use api::Api;
use job_list::JobList;
use signature::Application;
use tables::TableList;

struct FateFlow {
    service: Arc<Service>,
    poller: Poller,
    timing: Timing,
}

/// What subscriptions share.
struct Service {
    api: Api,
    jobs: Mutex<JobList>,
    tables: Mutex<TableList>,
}

pub(crate) async fn open(url: &str, app_id: &str, options: &Options) -> Result<Arc<dyn Connection>> {
    let application = match (app_id, options.credential.clone()) {
        ("", _) => None,
        (id, Some(secret)) => Some(Application { id: id.to_owned(), secret }),
        (_, None) => {
            let message = "The secret of FATE-Flow's app is not in the keychain. Add the connection again to enter it.";
            return Err(Error::new(ErrorCode::SignIn, message));
        }
    };
    let (api, timing) = (Api::open(url, application, options).await?, options.timing);
    let tables = ConnectionNote {
        subject: "Tables".to_owned(),
        message: "FATE-Flow has no list of tables. Only those that a job has uploaded or read are shown.".to_owned(),
    };
    let status = ConnectionStatus {
        kinds: [FlowJob::TYPE.info(), FlowTable::TYPE.info(), FlowSite::TYPE.info()].into(),
        version: Some(api.site.version.clone()),
        notes: vec![tables],
        ..ConnectionStatus::default()
    };
    let (jobs, tables) = (JobList::new(timing.poll * 4).into(), TableList::new(timing.poll * 20).into());
    let service = Arc::new(Service { api, jobs, tables });
    Ok(Arc::new(FateFlow { service, poller: Poller::new(status, timing), timing }))
}

impl Service {
    async fn list(&self, kind: &str) -> Result<Polled> {
        if kind == FLOW_SITE {
            return Ok(vec![Object::named(kind.into(), json!(self.api.site))].into());
        }
        let mut jobs = self.jobs.lock().await;
        jobs.update(&self.api).await?;
        let is_busy = jobs.jobs().flatten().any(|role| !role.status.state.has_ended());
        let objects = match kind {
            FLOW_JOB => jobs.objects(&self.api).await,
            FLOW_TABLE => {
                let named = TableList::named_by(&jobs);
                drop(jobs);
                self.tables.lock().await.objects(&self.api, named).await?
            }
            other => return Err(Error::unsupported(other)),
        };
        Ok(Polled { objects, is_busy })
    }
}

#[async_trait]
impl Connection for FateFlow {
    fn capabilities(&self) -> Vec<Capability> {
        vec![Capability::Live]
    }

    fn status(&self) -> watch::Receiver<ConnectionStatus> {
        self.poller.status()
    }

    fn subscribe(&self, Query { kind, .. }: &Query) -> BoxStream<'static, Event> {
        // The site is read once. Its rounds ask nothing, so they must not report the server as reachable.
        let poller = match *kind == FLOW_SITE {
            true => Poller::new(ConnectionStatus::default(), self.timing),
            false => self.poller.clone(),
        };
        let (service, kind) = (self.service.clone(), kind.clone());
        poller.subscribe(poller.brisk(), move || {
            let (service, kind) = (service.clone(), kind.clone());
            async move { service.list(&kind).await }
        })
    }

    fn refresh(&self) {
        self.poller.refresh();
    }

    async fn get(&self, kind: &KindId, key: &Key) -> Result<Body> {
        let api = &self.service.api;
        match &**kind {
            FLOW_JOB => Ok(api.job(key).await?.into()),
            FLOW_TABLE => {
                let (namespace, name) = key.split_once('/').unwrap_or(("", key));
                let table = api.table(namespace, name).await?;
                Ok(json!(table.ok_or_else(|| Error::not_found(format!("FATE-Flow has no table {key}.")))?).into())
            }
            FLOW_SITE => Ok(json!(api.site).into()),
            other => Err(Error::unsupported(other)),
        }
    }

    async fn execute(&self, step: &Step, mode: Mode) -> Result<Outcome> {
        if mode == Mode::DryRun {
            return Err(Error::unsupported("a dry run"));
        }
        let api = &self.service.api;
        let outcome = match (&*step.kind, &step.operation) {
            (FLOW_JOB, Operation::Create { body }) => api.submit(&body.value).await,
            (FLOW_JOB, Operation::Action { name, key: Some(key), .. }) if name == STOP => api.stop(key).await,
            (FLOW_JOB, Operation::Action { name, key: Some(key), .. }) if name == RERUN => {
                api.rerun(key, self.timing).await
            }
            (FLOW_TABLE, Operation::Action { name, arguments, .. }) if name == UPLOAD => {
                api.upload_table(from_value(arguments)).await
            }
            _ => Err(Error::unsupported("this change")),
        };
        self.poller.refresh();
        outcome
    }

    fn job_outputs(&self) -> Option<&dyn JobOutputs> {
        Some(self)
    }
}

#[async_trait]
impl JobOutputs for FateFlow {
    async fn log(&self, job: &Key, source: &LogSource, lines: u32) -> Result<LogTail> {
        self.service.api.log(job, source, lines).await
    }

    async fn metrics(&self, job: &Key, task: &TaskId) -> Result<Metrics> {
        self.service.api.metrics(job, task).await
    }
}
