//! Which kinds the server serves, kept up to date as they come and go.

use std::sync::Arc;

use tokio::time::{sleep, timeout};

use super::api::{Api, RequestResult};
use super::cluster::Cluster;
use super::documents::{Document, Documents};
use super::resource::Resource;
use super::served::{AGGREGATED, versions_in};
use crate::Result;

const CORE: &str = "/api";
const GROUPS: &str = "/apis";

/// The answers at [`CORE`] and [`GROUPS`].
pub(super) type Indexes = [Arc<Document>; 2];

pub(super) async fn current_indexes(api: &Api, documents: &Documents) -> RequestResult<Indexes> {
    let (core, groups) = (documents.current(api, CORE, AGGREGATED), documents.current(api, GROUPS, AGGREGATED));
    Ok(tokio::try_join!(core, groups)?.into())
}

pub(super) async fn indexes_on_disk(documents: &Documents) -> Option<Indexes> {
    Some([documents.on_disk(CORE).await?, documents.on_disk(GROUPS).await?])
}

impl Cluster {
    /// Returns whether the kinds may have changed.
    pub(super) async fn discover(&self) -> RequestResult<bool> {
        self.adopt(current_indexes(&self.api, &self.documents).await?).await
    }

    /// Takes the kinds from these answers, unless it has them from the same ones. Returns whether it did.
    pub(super) async fn adopt(&self, [core, groups]: Indexes) -> RequestResult<bool> {
        let etags = [core.etag.clone(), groups.etag.clone()];
        if etags.iter().all(Option::is_some) && self.catalogue.read().etags == etags {
            return Ok(false);
        }
        let (core, groups) =
            tokio::try_join!(versions_in(&self.api, &core.body), versions_in(&self.api, &groups.body))?;
        {
            let mut catalogue = self.catalogue.write();
            catalogue.replace(core.into_iter().chain(groups).collect());
            catalogue.etags = etags;
        }
        self.publish();
        Ok(true)
    }

    /// Asks the server again before giving up, since the kind may have been defined a moment ago.
    pub(super) async fn resource(&self, kind: &str) -> Result<Resource> {
        if self.served(kind).is_err() {
            self.discover().await?;
        }
        self.served(kind)
    }
}

/// Repeats discovery when notified, and also on a timer, for aggregated APIs and for users who may not watch CRDs.
pub(super) async fn rediscover(cluster: Arc<Cluster>) {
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
