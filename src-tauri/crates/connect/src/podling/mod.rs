//! A Podling master, read by polling.

mod master;
mod worker;

use std::sync::Arc;

use async_trait::async_trait;
use futures::stream::BoxStream;
use qd_model::podling::{ENDPOINTS, NODE, POD, Pod, SERVICE, TASK, Task};
use qd_model::step::{Body, Step};
use qd_model::{Key, KindId, Object, catalog, from_value};
use tokio::sync::watch;

use self::master::Master;
use crate::http::{Polled, Poller};
use crate::{
    Capability, Connection, ConnectionNote, ConnectionStatus, Error, Event, Mode, Options, Outcome, Query, Result,
    Timing,
};

struct Podling {
    master: Arc<Master>,
    poller: Poller,
    timing: Timing,
}

pub(crate) async fn open(url: &str, options: &Options) -> Result<Arc<dyn Connection>> {
    let master = Master::new(url, options)?;
    master.check_health().await?;
    let (mut kinds, mut notes) = (vec![NODE, TASK], Vec::new());
    for (added, subject) in [(&[POD][..], "Pods"), (&[SERVICE, ENDPOINTS], "Services")] {
        if master.serves(added[0]).await? {
            kinds.extend(added);
        } else {
            notes.push(ConnectionNote {
                subject: subject.to_owned(),
                message: "This early version of Podling has none.".to_owned(),
            });
        }
    }
    let kinds = kinds.into_iter().map(|kind| catalog::find(kind).expect("it has a model").info()).collect();
    let poller = Poller::new(ConnectionStatus { kinds, notes, ..ConnectionStatus::default() }, options.timing);
    Ok(Arc::new(Podling { master: Arc::new(master), poller, timing: options.timing }))
}

/// Work that is about to start or to end. What is `pending` stays so, and a running pod is meant to.
fn is_under_way(object: &Object) -> bool {
    match &*object.kind {
        POD => from_value::<Pod>(&object.value).status == "scheduled",
        TASK => matches!(&*from_value::<Task>(&object.value).status, "scheduled" | "running"),
        _ => false,
    }
}

#[async_trait]
impl Connection for Podling {
    fn capabilities(&self) -> Vec<Capability> {
        vec![Capability::Live]
    }

    fn status(&self) -> watch::Receiver<ConnectionStatus> {
        self.poller.status()
    }

    fn subscribe(&self, Query { kind, .. }: &Query) -> BoxStream<'static, Event> {
        // Endpoints take a request for each service, and the master computes them only every 10 seconds.
        let every = self.poller.brisk() * if *kind == ENDPOINTS { 2 } else { 1 };
        let (master, kind) = (self.master.clone(), kind.clone());
        self.poller.subscribe(every, move || {
            let (master, kind) = (master.clone(), kind.clone());
            async move {
                let objects = master.list(&kind).await?;
                Ok(Polled { is_busy: objects.iter().any(is_under_way), objects })
            }
        })
    }

    /// Review lists what a prune removes, which must not come from the last slow round.
    async fn catch_up(&self) -> Result<()> {
        self.poller.catch_up().await
    }

    async fn get(&self, kind: &KindId, key: &Key) -> Result<Body> {
        self.master.get(kind, key).await.map(Body::from)
    }

    async fn execute(&self, step: &Step, mode: Mode) -> Result<Outcome> {
        if mode == Mode::DryRun {
            return Err(Error::unsupported("a dry run"));
        }
        let outcome = self.master.execute(step).await;
        self.poller.refresh();
        outcome
    }

    async fn read_log(&self, kind: &KindId, key: &Key, container: &str, lines: u32) -> Result<String> {
        worker::logs(&self.master, kind, key, container, lines, self.timing).await
    }
}
