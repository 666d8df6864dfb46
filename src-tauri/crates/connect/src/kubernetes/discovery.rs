//! Which kinds the server serves, kept up to date as custom resource definitions come and go.

use std::collections::HashMap;
use std::sync::Arc;

use futures::StreamExt;
use qd_model::from_json;
use qd_model::kubernetes::{CRD, Crd};
use tokio::runtime::Handle;
use tokio::sync::oneshot;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::api::RequestResult;
use super::cluster::Cluster;
use super::resource::Resource;
use super::served::versions_at;
use super::subscription;
use crate::{Event, Result};

impl Cluster {
    pub(super) async fn discover(&self) -> RequestResult<()> {
        let (core, groups) = tokio::try_join!(versions_at(&self.api, "/api"), versions_at(&self.api, "/apis"))?;
        self.catalogue.write().replace(core.into_iter().chain(groups).collect());
        self.publish();
        Ok(())
    }

    /// Asks the server again before giving up, since the kind may have been defined a moment ago.
    pub(super) async fn resource(&self, kind: &str) -> Result<Resource> {
        if self.served(kind).is_err() {
            self.discover().await?;
        }
        self.served(kind)
    }
}

/// Starts the background work, and returns once the printer columns are known or are slow to come.
pub(super) async fn follow(cluster: &Arc<Cluster>, background: &mut JoinSet<()>) {
    let (listed, columns_known) = oneshot::channel();
    background.spawn(follow_definitions(cluster.clone(), listed));
    background.spawn(rediscover(cluster.clone()));
    let _ = timeout(cluster.api.timing.answer / 2, columns_known).await;
}

async fn follow_definitions(cluster: Arc<Cluster>, listed: oneshot::Sender<()>) {
    let mut events = subscription::start(cluster.clone(), &CRD.into(), &Handle::current());
    let (mut listed, mut listing, mut definitions) = (Some(listed), true, HashMap::new());
    while let Some(event) = events.next().await {
        match event {
            Event::Listing => (listing, definitions) = (true, HashMap::new()),
            Event::Objects(all) => {
                definitions.extend(all.into_iter().map(|crd| (crd.key, from_json::<Crd>(&crd.json).versions())))
            }
            Event::Listed { .. } => listing = false,
            Event::Deleted(key) => drop(definitions.remove(&key)),
            Event::Interrupted(_) | Event::Resumed => {
                listed = None;
                continue;
            }
        }
        if !listing {
            cluster.catalogue.write().definitions.clone_from(&definitions);
            cluster.publish();
            if listed.take().is_none() {
                cluster.kinds_changed.notify_one();
            }
        }
    }
}

/// Repeats discovery when notified, and also on a timer, for aggregated APIs and for users who may not watch CRDs.
async fn rediscover(cluster: Arc<Cluster>) {
    let timing = cluster.api.timing;
    let mut prompted = false;
    loop {
        // Discovery lags a new definition by a moment, so it runs a second time soon after each notification.
        let pause = if prompted { timing.retry * 4 } else { timing.poll * 4 };
        prompted = timeout(pause, cluster.kinds_changed.notified()).await.is_ok();
        sleep(timing.retry / 2).await;
        if let Err(error) = cluster.discover().await {
            tracing::debug!(error = %error.inner, "discovery failed");
        }
    }
}
