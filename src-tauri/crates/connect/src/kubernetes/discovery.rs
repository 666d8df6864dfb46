//! Which kinds the server serves, kept up to date as custom resource definitions come and go.

use std::collections::HashMap;
use std::sync::Arc;

use futures::{StreamExt, stream};
use qd_manifest::Json;
use qd_model::kubernetes::{CRD, Crd};
use qd_model::{KindId, KindInfo, Verb, from_json};
use serde_json::Value;
use tokio::runtime::Handle;
use tokio::sync::oneshot;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::api::{Api, Call, RequestResult};
use super::catalogue::GroupVersion;
use super::cluster::Cluster;
use super::resource::{Resource, prefix};
use super::subscription;
use crate::{Event, Result};

const AGGREGATED: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,application/json";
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

async fn versions_at(api: &Api, root: &str) -> RequestResult<Vec<GroupVersion>> {
    let index = api.json(&Call::get(root).accepting(AGGREGATED)).await?;
    if index.text("kind") == "APIGroupDiscoveryList" {
        return Ok(index.list("items").iter().flat_map(aggregated).collect());
    }
    let mut api_versions: Vec<String> = index.texts("versions").map(str::to_owned).collect();
    for group in index.list("groups") {
        let preferred = group.at("preferredVersion");
        let others = group.list("versions").iter().filter(|version| *version != preferred);
        let named = [preferred].into_iter().chain(others).filter_map(|version| version.stated("groupVersion"));
        api_versions.extend(named.map(str::to_owned));
    }
    Ok(stream::iter(api_versions)
        .map(|api_version| legacy_group_version(api, api_version))
        .buffered(16)
        .collect()
        .await)
}

fn aggregated(group: &Value) -> impl Iterator<Item = GroupVersion> {
    group.list("versions").iter().map(|version| {
        let name = version.text("version");
        let api_version =
            group.stated("metadata.name").map_or_else(|| name.to_owned(), |group| format!("{group}/{name}"));
        let resources = version.list("resources").iter().filter_map(|listed| {
            let (kind, namespaced) = (listed.text("responseKind.kind"), listed.text("scope") == "Namespaced");
            resource(&api_version, kind, listed.text("resource"), namespaced, listed)
        });
        let resources = (version.text("freshness") != "Stale").then(|| resources.collect());
        GroupVersion { api_version, resources }
    })
}

/// For servers before 1.30, which describe one group version at a time.
async fn legacy_group_version(api: &Api, api_version: String) -> GroupVersion {
    let answer = api.json(&Call::get(prefix(&api_version)).within(api.timing.answer)).await.ok();
    let described = |listed: &Value| {
        resource(&api_version, listed.text("kind"), listed.text("name"), listed.flag("namespaced"), listed)
    };
    let resources = answer.map(|answer| answer.list("resources").iter().filter_map(described).collect());
    GroupVersion { api_version, resources }
}

/// `None` for a subresource, or for what cannot be listed.
fn resource(api_version: &str, kind: &str, plural: &str, namespaced: bool, listed: &Value) -> Option<Resource> {
    let allows = |verb: &str| listed.texts("verbs").any(|allowed| allowed == verb);
    let verbs = [("create", Verb::Create), ("patch", Verb::Update), ("delete", Verb::Delete)];
    (allows("list") && !kind.is_empty() && !plural.contains('/')).then(|| Resource {
        info: KindInfo {
            short_names: listed.texts("shortNames").map(str::to_owned).collect(),
            verbs: verbs.into_iter().filter(|(name, _)| allows(name)).map(|(_, verb)| verb).collect(),
            ..KindInfo::new(KindId::kubernetes(api_version, kind), api_version, plural, namespaced)
        },
        watchable: allows("watch"),
    })
}
