//! Pod agents, read by polling. Each endpoint describes one pod, and one that fails affects only its own row.

use std::sync::Arc;

use async_trait::async_trait;
use futures::future::{join_all, try_join};
use futures::stream::BoxStream;
use qd_model::podagent::POD;
use qd_model::step::{Body, Step};
use qd_model::{Key, KindId, Object, catalog};
use reqwest::Method;
use serde_json::{Value, json};
use tokio::sync::watch;

use crate::http::{Http, Poller};
use crate::{Capability, Connection, ConnectionStatus, Error, Event, Mode, Options, Outcome, Query, Result, Timing};

const MAX_BYTES: usize = 4 << 20;

struct Agents {
    endpoints: Arc<[Http]>,
    poller: Poller,
    timing: Timing,
}

pub(crate) async fn open(urls: &[String], options: &Options) -> Result<Arc<dyn Connection>> {
    // An agent answers from memory, and one that hangs should not hold up the others for long.
    let timing = Timing { request: options.timing.answer, ..options.timing };
    let each = urls.iter().map(|url| Ok(Http::new("A pod agent", url, timing)?.with_max_bytes(MAX_BYTES)));
    let endpoints = each.collect::<Result<Arc<[_]>>>()?;
    list(&endpoints).await?;
    let status = ConnectionStatus {
        kinds: [catalog::find(POD).expect("it has a model").info()].into(),
        ..ConnectionStatus::default()
    };
    Ok(Arc::new(Agents { endpoints, poller: Poller::new(status, timing), timing }))
}

/// The body is read as JSON whatever its content type.
async fn fetch(agent: &Http, route: &str) -> Result<Value> {
    let reply = agent.send(agent.request(Method::GET, &[route])).await?;
    let (base, status) = (agent.base(), reply.status);
    if !status.is_success() {
        return Err(Error::failed(format!(
            "{base} answered /{route} with {status}. Check that the address is a pod agent's."
        )));
    }
    reply.json()
}

async fn read_pod(agent: &Http) -> Result<Value> {
    let (attributes, status) = try_join(fetch(agent, "pod_attributes"), fetch(agent, "pod_status")).await?;
    Ok(json!({"endpoint": agent.base().as_str(), "attributes": attributes, "status": status}))
}

fn unreachable_pod(agent: &Http, cause: &Error) -> Value {
    json!({"endpoint": agent.base().as_str(), "failure": cause.message})
}

/// Fails only where no endpoint answers.
async fn list(endpoints: &[Http]) -> Result<Vec<Object>> {
    let answers = join_all(endpoints.iter().map(read_pod)).await;
    if let (Some(Err(first)), true) = (answers.first(), answers.iter().all(Result::is_err)) {
        return Err(first.clone());
    }
    let object = |(agent, answer): (&Http, Result<Value>)| Object {
        kind: POD.into(),
        key: agent.base().as_str().into(),
        value: answer.unwrap_or_else(|cause| unreachable_pod(agent, &cause)),
    };
    Ok(endpoints.iter().zip(answers).map(object).collect())
}

#[async_trait]
impl Connection for Agents {
    fn capabilities(&self) -> Vec<Capability> {
        vec![Capability::Live]
    }

    fn status(&self) -> watch::Receiver<ConnectionStatus> {
        self.poller.status()
    }

    fn subscribe(&self, _: &Query) -> BoxStream<'static, Event> {
        let endpoints = self.endpoints.clone();
        self.poller.subscribe(self.timing.poll, move || {
            let endpoints = endpoints.clone();
            async move { list(&endpoints).await }
        })
    }

    async fn get(&self, _: &KindId, key: &Key) -> Result<Body> {
        let agent = self.endpoints.iter().find(|agent| *key == agent.base().as_str());
        let agent = agent.ok_or_else(|| Error::not_found(format!("{key} is not one of this connection's agents.")))?;
        Ok(read_pod(agent).await.unwrap_or_else(|cause| unreachable_pod(agent, &cause)).into())
    }

    async fn execute(&self, _: &Step, _: Mode) -> Result<Outcome> {
        Err(Error::unsupported("changes: a pod agent can only be read"))
    }
}
