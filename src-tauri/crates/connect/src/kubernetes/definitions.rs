//! Custom resource definitions, for their printer columns. A cluster's can come to tens of megabytes, so each is read
//! only once its kind is opened, and the watch on them carries just their names.

use std::convert::Infallible;
use std::sync::Arc;

use qd_manifest::Json;
use qd_model::kubernetes::Crd;
use qd_model::{KindId, from_value};
use serde_json::Value;
use tokio::time::{Instant, sleep, sleep_until};

use super::api::{Api, Call, RequestResult};
use super::cluster::Cluster;
use super::error::RequestError;
use super::page;
use super::resource::{escaped, with_query};
use crate::{Error, ErrorCode};

const DEFINITIONS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
/// Even a definition's metadata can be large, since `kubectl apply` puts a copy of the whole into an annotation.
const ROWS: &str = "application/json;as=Table;g=meta.k8s.io;v=v1";
const WITHOUT_OBJECTS: (&str, &str) = ("includeObject", "None");

impl Cluster {
    /// Reads the kind's definition, if it has one and that has not been read yet.
    pub(super) async fn read_columns(&self, kind: &KindId) {
        // A definition's group must hold a dot.
        let Some(resource) = self.served(kind).ok().filter(|_| kind.group().contains('.')) else { return };
        let name = format!("{}.{}", resource.info.plural, kind.group());
        let is_read = self.definitions.lock().entry(name.clone()).or_default().clone();
        let mut is_read = is_read.lock().await;
        if !*is_read {
            *is_read = self.read_definition(&name).await;
        }
    }

    /// Reads a definition again, if it was ever asked for.
    async fn refresh_definition(&self, name: &str) {
        let Some(is_read) = self.definitions.lock().get(name).cloned() else { return };
        let mut is_read = is_read.lock().await;
        *is_read = self.read_definition(name).await;
    }

    /// False if the server gave no clear answer. A kind without columns gets the rows that the server prints.
    async fn read_definition(&self, name: &str) -> bool {
        let call = Call::get(format!("{DEFINITIONS}/{}", escaped(name))).within(self.api.timing.answer);
        let (versions, is_answered) = match self.api.json(&call).await {
            Ok(definition) => (from_value::<Crd>(&definition).versions(), true),
            Err(error) => (Vec::new(), matches!(error.status, Some(403 | 404))),
        };
        if !is_answered && self.catalogue.read().definitions.contains_key(name) {
            return false;
        }
        self.catalogue.write().definitions.insert(name.to_owned(), versions);
        self.publish();
        is_answered
    }
}

/// The resource version from which to watch the definitions.
pub(super) async fn current_version(api: &Api) -> RequestResult<String> {
    let call = Call::get(with_query(DEFINITIONS, &[("limit", "1"), WITHOUT_OBJECTS])).accepting(ROWS);
    let table = api.send(&call.within(api.timing.answer)).await?.json().await?;
    // A watch from no version would begin with every definition.
    let version = table.stated("metadata.resourceVersion").map(str::to_owned);
    Ok(version.ok_or_else(|| Error::failed("The list of definitions has no resource version."))?)
}

/// Has discovery run again whenever a definition changes, and keeps those that were read up to date.
pub(super) async fn follow(cluster: Arc<Cluster>, mut start: RequestResult<String>) {
    let timing = cluster.api.timing;
    let mut failures = 0;
    loop {
        let began = Instant::now();
        let Err(error) = async { watch_from(&cluster, start?).await }.await;
        failures = if began.elapsed() > timing.quiet { 1 } else { failures + 1 };
        let is_refused = matches!(error.inner.code, ErrorCode::Forbidden | ErrorCode::NotFound);
        let pause = if is_refused { timing.poll * 20 } else { timing.backoff(failures) };
        sleep(pause.max(error.retry_after.unwrap_or_default())).await;
        // While the server is unreachable, only the liveness probe retries.
        let _ = cluster.status.subscribe().wait_for(|status| status.error.is_none()).await.map(drop);
        start = current_version(&cluster.api).await;
        if start.is_ok() || is_refused {
            cluster.kinds_changed.notify_one();
            let names: Vec<_> = cluster.definitions.lock().keys().cloned().collect();
            for name in names {
                cluster.refresh_definition(&name).await;
            }
        }
    }
}

async fn watch_from(cluster: &Cluster, mut version: String) -> RequestResult<Infallible> {
    let timing = cluster.api.timing;
    // No list goes stale with this watch, so it can last far longer than theirs.
    let length = timing.poll * 20;
    let seconds = length.as_secs().max(1).to_string();
    loop {
        let renewal = Instant::now() + timing.retry;
        let query = [("watch", "true"), ("timeoutSeconds", &seconds), ("resourceVersion", &version), WITHOUT_OBJECTS];
        let call = Call::get(with_query(DEFINITIONS, &query)).accepting(ROWS).within(length + timing.answer);
        let (mut reply, mut buffer) = (cluster.api.send_with_retries(&call).await?, Vec::new());
        while reply.read_into(&mut buffer).await? {
            while let Some(end) = buffer.iter().position(|byte| *byte == b'\n') {
                let event: Value = page::parse(&buffer[..end])?;
                buffer.drain(..=end);
                if event.text("type") == "ERROR" {
                    return Err(RequestError::from_response(410, event["object"].clone()));
                }
                event.text("object.metadata.resourceVersion").clone_into(&mut version);
                cluster.kinds_changed.notify_one();
                cluster.refresh_definition(event["object"]["rows"][0]["cells"][0].as_str().unwrap_or_default()).await;
            }
        }
        sleep_until(renewal).await;
    }
}
