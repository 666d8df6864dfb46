//! The [`Connection`] trait, and the types of its requests, results and events.

use std::sync::Arc;

use async_trait::async_trait;
use futures::stream::{BoxStream, StreamExt};
use qd_model::checkout::Package;
use qd_model::fate::UnreadableSpec;
use qd_model::kubernetes::version::Minor;
use qd_model::step::{Body, Step};
use qd_model::{ClusterIdentity, Key, KindId, KindInfo, RawObject};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use specta::Type;
use tokio::sync::watch;

use crate::render::Rendering;
use crate::{
    ConnectionNote, Containers, Error, InSight, JobOutputs, Layout, LogRounds, Manifests, Query, Releases, Result,
};

/// An optional feature of a connection. The window asks for these, never for the type of a connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum Capability {
    /// Shows a running system, as opposed to saved files.
    Live,
    /// Can check a write without making it.
    DryRun,
    /// Refuses a write to an object that changed since it was read.
    Versions,
    /// Stores the user's text as written, comments included.
    KeepsText,
    Schemas,
    Logs,
    Terminal,
    Forward,
    Metrics,
    /// Can tell what the user may not do.
    Permissions,
    /// Holds kustomizations or charts that can be rendered.
    Packages,
    /// Shows what a kustomization or a chart rendered to, and takes no writes.
    Rendered,
}

/// The current state of an open connection.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ConnectionStatus {
    /// The kinds that it serves.
    pub kinds: Arc<[KindInfo]>,
    /// Why it cannot be reached. The connection keeps retrying, and clears this when it succeeds.
    pub error: Option<Error>,
    /// The server's version, if it reports one.
    pub version: Option<String>,
    /// The Kubernetes cluster that was opened. Requests fail if the address later leads to another.
    pub cluster: Option<ClusterIdentity>,
    /// Where new objects go unless the user says otherwise.
    pub default_namespace: Option<String>,
    pub notes: Vec<ConnectionNote>,
    /// A folder's kustomizations and charts.
    pub packages: Arc<[Package]>,
    /// A folder's files that are meant as FATE specs and cannot be read.
    pub unreadable_specs: Vec<UnreadableSpec>,
}

impl ConnectionStatus {
    /// The release of Kubernetes that the server runs, if it is an API server and tells.
    pub fn kubernetes_version(&self) -> Option<Minor> {
        self.cluster.as_ref().and(self.version.as_deref()).and_then(Minor::parse)
    }

    /// Changes a status, and notifies its receivers only if it now differs.
    pub(crate) fn update(status: &watch::Sender<Self>, change: impl FnOnce(&mut Self)) {
        status.send_if_modified(|status| {
            let before = status.clone();
            change(status);
            *status != before
        });
    }
}

/// A subscription is `Listing`, any number of `Objects`, `Listed`, then `Objects` and `Deleted` as things change.
/// It may start over with `Listing` at any time, and never ends by itself.
#[derive(Debug)]
pub enum Event<O = RawObject> {
    /// A full list begins. Objects that it has not mentioned by `Listed` are gone.
    Listing,
    /// Added or changed.
    Objects(Vec<O>),
    /// `namespaces` names those that were read, where the user may not read them all.
    Listed {
        namespaces: Option<Vec<String>>,
    },
    Deleted(Key),
    /// What was delivered may be out of date, or (code `Forbidden`) may not be read. The connection retries.
    Interrupted(Error),
    /// The interruption is over and nothing was missed.
    Resumed,
}

impl Event {
    /// How many objects of a list go in one event. Between events, other tasks get their turn.
    pub(crate) const BATCH: usize = 64;
}

impl<O> Event<O> {
    /// The same event, with each object that `convert` gives for one of its own.
    pub fn convert<P>(self, convert: impl FnMut(O) -> Option<P>) -> Event<P> {
        match self {
            Self::Listing => Event::Listing,
            Self::Objects(objects) => Event::Objects(objects.into_iter().filter_map(convert).collect()),
            Self::Listed { namespaces } => Event::Listed { namespaces },
            Self::Deleted(key) => Event::Deleted(key),
            Self::Interrupted(cause) => Event::Interrupted(cause),
            Self::Resumed => Event::Resumed,
        }
    }
}

/// An object in the encoding in which it came.
#[derive(Debug)]
pub enum Encoded {
    Json(RawObject),
    /// Only a model can be read from it, with [`qd_model::kubernetes::protobuf::read`].
    Protobuf {
        key: Key,
        message: Vec<u8>,
    },
}

impl From<Event> for Event<Encoded> {
    fn from(event: Event) -> Self {
        event.convert(|object| Some(Encoded::Json(object)))
    }
}

/// Whether a step is only checked, or carried out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Only with [`Capability::DryRun`].
    DryRun,
    Apply,
}

/// The result of a step that succeeded.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    pub key: Option<Key>,
    /// The object as the connection now holds it, or would after a dry run.
    pub after: Option<Body>,
    /// The job that will do the work, where the step was only accepted.
    pub job: Option<(KindId, Key)>,
    pub warnings: Vec<String>,
    /// What the connection needs to reverse the step exactly. It gets this back in the undo's `Restoration`.
    pub receipt: Option<Value>,
}

/// A deprecated API that a client has asked for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct DeprecatedRequest {
    pub api_version: String,
    /// In the plural, as in a path.
    pub resource: String,
    /// The release that is to remove it, by the server's own word.
    pub removed: Option<Minor>,
}

/// What an action does to an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum Access {
    Read,
    Create,
    Update,
    Delete,
}

/// A permission that an action needs.
#[derive(Clone, Debug, PartialEq, Deserialize, Type)]
pub struct Permission {
    pub access: Access,
    pub kind: KindId,
    /// Such as `log`, `exec` or `eviction`.
    pub subresource: Option<String>,
}

/// An open connection to a cluster, a service or a folder. Dropping the last handle ends its background work.
#[async_trait]
pub trait Connection: Send + Sync {
    /// The optional features that it offers.
    fn capabilities(&self) -> Vec<Capability>;

    /// Its current status, and later changes to it.
    fn status(&self) -> watch::Receiver<ConnectionStatus>;

    /// The objects that the query selects and the user may read, or more: see [`Self::served_query`]. An object that
    /// stops matching is `Deleted`. Dropping the stream ends the watch or the polling. Outside a list, a subscriber must
    /// store each event before it asks for the next, since [`Self::catch_up`] may take that as proof.
    fn subscribe(&self, query: &Query) -> BoxStream<'static, Event>;

    /// Whether the server has the kinds that a [brief](crate::Options::brief) connection was opened with. If not, what
    /// was read may be wrong, and a new connection has the right ones.
    async fn confirm_kinds(&self) -> Result<bool> {
        Ok(true)
    }

    /// Adds a kind's printer columns to the status, where they take a request to learn, and keeps them up to date.
    async fn read_columns(&self, _kind: &KindId) {}

    /// As [`Self::subscribe`], for a subscriber that reads models and no documents. A cluster then sends its pods,
    /// nodes and events as protobuf, which is far less work on both sides.
    fn subscribe_to_models(&self, query: &Query) -> BoxStream<'static, Event<Encoded>> {
        self.subscribe(query).map(Event::from).boxed()
    }

    /// What [`Self::subscribe`] delivers when it is given `query`. By default that is the whole kind.
    fn served_query(&self, query: &Query) -> Query {
        Query::from(&query.kind)
    }

    /// Says that the user is looking at a kind, for as long as the result is held. A cluster then makes sure more
    /// often that its watches of that kind are alive.
    fn keep_in_sight(&self, _kind: &KindId) -> Option<InSight> {
        None
    }

    /// The namespace and name that a key stands for, where the connection can tell without a request and can select
    /// by them.
    fn name_of<'a>(&self, _key: &'a Key) -> Option<(&'a str, &'a str)> {
        None
    }

    /// Visits the objects of a kind once, each with its metadata only. An empty `namespace` means all.
    async fn list_metadata(
        &self,
        _kind: &KindId,
        _namespace: &str,
        _selector: &str,
        _visit: &mut (dyn FnMut(RawObject) + Send),
    ) -> Result<()> {
        Err(Error::unsupported("lists of metadata"))
    }

    /// Makes a connection that polls read its lists now, as when its server has come back.
    fn refresh(&self) {}

    /// Called before a change is planned or sent. A folder reads the files that have changed, and a cluster makes
    /// sure that it is still the one that was opened.
    async fn catch_up(&self) -> Result<()> {
        Ok(())
    }

    /// Resolves a full key, or just a namespace and name, to the object's key. If several objects have that name, the
    /// one that equals `like` is chosen.
    fn locate(&self, _kind: &KindId, key: &Key, _like: Option<&Value>) -> Result<Key> {
        Ok(key.clone())
    }

    /// The file that a step writes, where the connection has files.
    fn file_of(&self, _step: &Step) -> Option<String> {
        None
    }

    /// Every document as it is now, where the connection has files.
    async fn manifests(&self) -> Result<Manifests> {
        Err(Error::unsupported("files to compare"))
    }

    /// Present with [`Capability::Rendered`].
    fn rendering(&self) -> Option<&Rendering> {
        None
    }

    /// Which file holds each object, where the connection has files.
    fn layout(&self) -> Option<Layout> {
        None
    }

    /// Reads one whole object.
    async fn get(&self, kind: &KindId, key: &Key) -> Result<Body>;

    /// As [`Self::get`], converted to `api_version` where the connection can do that.
    async fn get_in_version(&self, kind: &KindId, key: &Key, _api_version: Option<&str>) -> Result<Body> {
        self.get(kind, key).await
    }

    /// The number of replicas that an object's `scale` subresource asks for.
    async fn replicas(&self, _kind: &KindId, _key: &Key) -> Result<i64> {
        Err(Error::unsupported("the scale subresource"))
    }

    /// Sends one step of a change.
    async fn execute(&self, step: &Step, mode: Mode) -> Result<Outcome>;

    /// Why the user lacks this permission, or `None` if they have it. An empty `name` means any object, and an empty
    /// `namespace` any namespace that they are known to use.
    async fn denial(&self, _permission: &Permission, _namespace: &str, _name: &str) -> Result<Option<String>> {
        Ok(None)
    }

    /// Whether the server allows what this `spec` of a SubjectAccessReview describes. Nothing is stored.
    async fn review_access(&self, _spec: &Value) -> Result<bool> {
        Err(Error::unsupported("access reviews"))
    }

    /// The deprecated APIs that any client has asked the server for since it started.
    async fn deprecated_requests(&self) -> Result<Vec<DeprecatedRequest>> {
        Err(Error::unsupported("a record of deprecated requests"))
    }

    /// The OpenAPI v3 schema of a kind, with any `components.schemas` that it refers to beside it.
    async fn schema(&self, _kind: &KindId) -> Result<Option<Value>> {
        Ok(None)
    }

    /// Present with [`Capability::Logs`], [`Capability::Terminal`] and [`Capability::Forward`].
    fn containers(&self) -> Option<&dyn Containers> {
        None
    }

    /// Present where the connection has Helm releases.
    fn releases(&self) -> Option<&dyn Releases> {
        None
    }

    /// Present where the connection runs training jobs.
    fn job_outputs(&self) -> Option<&dyn JobOutputs> {
        None
    }

    /// Follows the logs of an object's containers, or of one, where the service has them and cannot stream them. With
    /// `previous` it reads those of the containers' previous runs, and ends.
    fn poll_logs(&self, _key: &Key, _container: Option<&str>, _previous: bool) -> Option<LogRounds> {
        None
    }

    /// The last lines that an object has logged, where the service cannot stream them. An empty `part` means all parts.
    async fn read_log(&self, _kind: &KindId, _key: &Key, _part: &str, _lines: u32) -> Result<String> {
        Err(Error::unsupported("logs"))
    }
}
