//! A Kubernetes API server, reached through a kubeconfig context or by URL and token.

mod api;
mod catalogue;
mod client;
mod cluster;
mod containers;
mod credential;
mod discovery;
mod entries;
mod error;
mod helm;
mod identity;
mod kubeconfig;
mod lasting;
mod liveness;
mod login;
mod oidc;
mod page;
mod permission;
mod plugin;
mod printed;
mod proxy;
mod refusal;
mod resource;
mod schemas;
mod secrets;
mod selection;
mod served;
mod sign_in;
mod status;
mod subscription;
mod tls;
mod verifier;
mod wording;
mod write;

use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use futures::stream::BoxStream;
use parking_lot::{Mutex, RwLock};
use qd_model::helm::RELEASE;
use qd_model::kubernetes::POD_METRICS;
use qd_model::step::{Body, Step};
use qd_model::{ClusterIdentity, Key, KindId, RawObject};
use serde_json::Value;
use tokio::runtime::Handle;
use tokio::sync::{Notify, watch};
use tokio::task::JoinSet;

use self::api::{Api, Call};
use self::catalogue::Catalogue;
use self::client::Source;
use self::cluster::Cluster;
pub use self::kubeconfig::{ContextListing, contexts, kubeconfig_files};
pub use self::lasting::{LastingCredentials, lasting_credentials};
pub use self::sign_in::{SignIn, SignInText, cancel_sign_in, sign_ins};

use crate::{
    Capability, Connection, ConnectionStatus, Containers, Event, Mode, Options, Outcome, Permission, Query, Releases,
    Result,
};

struct Kubernetes {
    cluster: Arc<Cluster>,
    runtime: Handle,
    _background: JoinSet<()>,
}

pub(crate) async fn open_context(file: &Path, name: &str, options: &Options) -> Result<Arc<dyn Connection>> {
    open(Source::Context { file: file.to_owned(), name: name.to_owned(), others: options.kubeconfigs.clone() }, options)
        .await
}

pub(crate) async fn open_server(
    url: &str,
    authority: &str,
    namespace: &str,
    options: &Options,
) -> Result<Arc<dyn Connection>> {
    open(Source::token(url, authority, namespace, options.credential.as_ref())?, options).await
}

/// The identity of a server that was added by URL, as far as it is known without connecting.
pub fn server_identity(url: &str, authority: &str) -> ClusterIdentity {
    kubeconfig::Context { cluster: entries::ClusterEntry::new(url, authority), ..kubeconfig::Context::default() }
        .identity()
}

async fn open(source: Source, options: &Options) -> Result<Arc<dyn Connection>> {
    let context = source.resolve()?;
    let api = Api::sign_in(source, &context, options.timing).await?;
    let version = liveness::server_version(&api).await?;
    let (identity, _) = identity::read(&api).await?;

    let default_namespace = context.namespace.unwrap_or_else(|| "default".to_owned());
    let mut namespaces: Vec<_> = options.namespaces.iter().chain([&default_namespace]).cloned().collect();
    namespaces.retain(|namespace| !namespace.is_empty());
    namespaces.sort();
    namespaces.dedup();
    let cluster = Arc::new(Cluster {
        api,
        status: watch::Sender::new(ConnectionStatus {
            version,
            cluster: Some(identity.clone()),
            default_namespace: Some(default_namespace),
            ..ConnectionStatus::default()
        }),
        catalogue: RwLock::new(Catalogue::new(context.notes)),
        identity,
        kinds_changed: Notify::new(),
        namespaces,
        access_reviews: Mutex::default(),
        schemas: Mutex::default(),
    });
    cluster.discover().await?;

    let mut background = JoinSet::new();
    background.spawn(liveness::probe_forever(cluster.clone()));
    discovery::follow(&cluster, &mut background).await;
    Ok(Arc::new(Kubernetes { cluster, runtime: Handle::current(), _background: background }))
}

#[async_trait]
impl Connection for Kubernetes {
    fn capabilities(&self) -> Vec<Capability> {
        let mut capabilities = vec![
            Capability::Live,
            Capability::DryRun,
            Capability::Versions,
            Capability::Schemas,
            Capability::Logs,
            Capability::Terminal,
            Capability::Forward,
            Capability::Permissions,
        ];
        capabilities.extend(self.cluster.served(POD_METRICS).is_ok().then_some(Capability::Metrics));
        capabilities
    }

    fn status(&self) -> watch::Receiver<ConnectionStatus> {
        self.cluster.status.subscribe()
    }

    fn subscribe(&self, query: &Query) -> BoxStream<'static, Event> {
        let start = if query.kind == RELEASE { helm::subscribe } else { subscription::start };
        start(self.cluster.clone(), query, &self.runtime)
    }

    fn served_query(&self, query: &Query) -> Query {
        if query.kind == RELEASE { helm::served(query) } else { selection::served(query) }
    }

    fn name_of<'a>(&self, key: &'a Key) -> Option<(&'a str, &'a str)> {
        Some(resource::split(key))
    }

    async fn list_metadata(
        &self,
        kind: &KindId,
        namespace: &str,
        selector: &str,
        visit: &mut (dyn FnMut(RawObject) + Send),
    ) -> Result<()> {
        page::list_metadata(&self.cluster.api, &self.cluster.served(kind)?, namespace, selector, visit).await
    }

    async fn catch_up(&self) -> Result<()> {
        Ok(self.cluster.confirm_identity().await?)
    }

    async fn get(&self, kind: &KindId, key: &Key) -> Result<Body> {
        if *kind == RELEASE {
            return helm::get(&self.cluster, key).await;
        }
        let path = self.cluster.resource(kind).await?.object_path(key)?;
        Ok(self.cluster.api.json(&Call::get(path)).await?.into())
    }

    async fn get_in_version(&self, kind: &KindId, key: &Key, api_version: Option<&str>) -> Result<Body> {
        if *kind == RELEASE {
            return self.get(kind, key).await;
        }
        let preferred = self.cluster.resource(kind).await?;
        let wanted = preferred.clone().in_version(api_version);
        match self.cluster.api.json(&Call::get(wanted.object_path(key)?)).await {
            // The 404 may be for the API version and not for the object, so try the preferred version.
            Err(error) if error.status == Some(404) && wanted != preferred => self.get(kind, key).await,
            answer => Ok(answer?.into()),
        }
    }

    async fn execute(&self, step: &Step, mode: Mode) -> Result<Outcome> {
        if step.kind == RELEASE {
            return helm::execute(&self.cluster, step, mode).await;
        }
        write::execute(&self.cluster, step, mode).await
    }

    fn releases(&self) -> Option<&dyn Releases> {
        Some(&*self.cluster)
    }

    fn containers(&self) -> Option<&dyn Containers> {
        Some(&*self.cluster)
    }

    async fn denial(&self, permission: &Permission, namespace: &str, name: &str) -> Result<Option<String>> {
        self.cluster.denial(permission, namespace, name).await
    }

    async fn review_access(&self, spec: &Value) -> Result<bool> {
        self.cluster.review_access(spec).await
    }

    async fn schema(&self, kind: &KindId) -> Result<Option<Value>> {
        self.cluster.schema(kind).await
    }
}
