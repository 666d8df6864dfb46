//! A Kubernetes API server, reached through a kubeconfig context or by URL and token.

mod api;
mod catalogue;
mod client;
mod cluster;
mod containers;
mod credential;
mod definitions;
mod deprecated;
mod discovery;
mod documents;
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
mod protobuf;
mod proxy;
mod refusal;
mod renewal;
mod resource;
mod schemas;
mod secrets;
mod selection;
mod served;
mod sign_in;
mod status;
mod subscription;
mod tls;
mod transport;
mod verifier;
mod wording;
mod write;

use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use futures::future::OptionFuture;
use futures::stream::{BoxStream, StreamExt};
use parking_lot::{Mutex, RwLock};
use qd_manifest::Json;
use qd_model::helm::RELEASE;
use qd_model::kubernetes::{POD_METRICS, SECRET};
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
use self::documents::Documents;
pub use self::kubeconfig::{ContextListing, contexts, kubeconfig_files};
pub use self::lasting::{LastingCredentials, lasting_credentials};
pub use self::sign_in::{SignIn, SignInText, cancel_sign_in, sign_ins};

use crate::{
    Capability, Connection, ConnectionStatus, Containers, Error, Event, InSight, Mode, Options, Outcome, Permission,
    Query, Releases, Result,
};

struct Kubernetes {
    cluster: Arc<Cluster>,
    runtime: Handle,
    /// See [`Options::brief`].
    is_brief: bool,
    /// Whether it was opened on the kinds of an earlier run, without a word to the server.
    assumes_kinds: bool,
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
    let documents = Documents::new(options.cache.clone(), context.server());
    let assumed = if options.brief { discovery::indexes_on_disk(&documents).await } else { None };
    let assumes_kinds = assumed.is_some();
    let (version, identity, indexes, definitions_version) = match assumed {
        Some(indexes) => (None, context.identity(), indexes, None),
        None => {
            // All go out at once, but the version's error comes first, since it best tells what is wrong.
            let (version, (identity, indexes, definitions_version)) =
                tokio::try_join!(liveness::server_version(&api), async {
                    Ok(tokio::join!(
                        identity::read(&api),
                        discovery::current_indexes(&api, &documents),
                        OptionFuture::from((!options.brief).then(|| definitions::current_version(&api))),
                    ))
                })?;
            (version, identity?.0, indexes?, definitions_version)
        }
    };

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
        sight: Default::default(),
        access_reviews: Mutex::default(),
        documents,
        definitions: Mutex::default(),
    });
    cluster.adopt(indexes).await?;

    let mut background = JoinSet::new();
    background.spawn(liveness::probe_forever(cluster.clone()));
    if let Some(start) = definitions_version {
        background.spawn(definitions::follow(cluster.clone(), start));
        background.spawn(discovery::rediscover(cluster.clone()));
    }
    let (runtime, is_brief) = (Handle::current(), options.brief);
    Ok(Arc::new(Kubernetes { cluster, runtime, is_brief, assumes_kinds, _background: background }))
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

    async fn confirm_kinds(&self) -> Result<bool> {
        if !self.assumes_kinds {
            return Ok(true);
        }
        let (_, changed) =
            tokio::try_join!(liveness::server_version(&self.cluster.api), async { Ok(self.cluster.discover().await) })?;
        Ok(!changed?)
    }

    async fn read_columns(&self, kind: &KindId) {
        self.cluster.read_columns(kind).await;
    }

    fn subscribe_to_models(&self, query: &Query) -> BoxStream<'static, Event<crate::Encoded>> {
        if qd_model::kubernetes::protobuf::KINDS.contains(&&*query.kind) {
            subscription::start_with_protobuf(self.cluster.clone(), query, &self.runtime)
        } else {
            self.subscribe(query).map(Event::from).boxed()
        }
    }

    fn served_query(&self, query: &Query) -> Query {
        if query.kind == RELEASE { helm::served(query) } else { selection::served(query) }
    }

    fn keep_in_sight(&self, kind: &KindId) -> Option<InSight> {
        // Releases are followed through their Secrets.
        Some(self.cluster.sight.keep(&if *kind == RELEASE { SECRET.into() } else { kind.clone() }))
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

    async fn replicas(&self, kind: &KindId, key: &Key) -> Result<i64> {
        let path = self.cluster.resource(kind).await?.object_path(key)? + "/scale";
        Ok(self.cluster.api.json(&Call::get(path)).await?.int("spec.replicas").unwrap_or(0))
    }

    async fn execute(&self, step: &Step, mode: Mode) -> Result<Outcome> {
        // It may not know which cluster it has reached.
        if self.is_brief {
            return Err(Error::unsupported("writes"));
        }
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

    async fn deprecated_requests(&self) -> Result<Vec<crate::DeprecatedRequest>> {
        deprecated::requests(&self.cluster.api).await
    }

    async fn review_access(&self, spec: &Value) -> Result<bool> {
        self.cluster.review_access(spec).await
    }

    async fn schema(&self, kind: &KindId) -> Result<Option<Value>> {
        self.cluster.schema(kind).await
    }
}
