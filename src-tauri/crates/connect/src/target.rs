//! Where a connection leads, and the settings that it is opened with.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use qd_model::{ClusterIdentity, ConnectionId};
use serde::{Deserialize, Serialize};

use crate::http::Tunnel;
use crate::render::Recipe;

/// What a connection leads to. It is stored in the settings, so it holds no secret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Target {
    /// A context is known by its file as well as its name, since names repeat across files.
    Context { file: PathBuf, name: String },
    /// A Kubernetes API server that takes a token, which is [`Options::credential`].
    Server {
        url: String,
        /// PEM, or that in base64. Where it is empty, the system's authorities are trusted.
        authority: String,
        namespace: String,
    },
    /// A tree of manifests, or one file.
    Folder { path: PathBuf },
    /// What a kustomization or a chart renders to. Opening it runs the user's `kustomize`, `kubectl` or `helm`.
    Rendered {
        /// The connection to the folder that holds it.
        source: ConnectionId,
        /// That folder's canonical path, from which files are named.
        root: PathBuf,
        recipe: Recipe,
    },
    /// A Service of a Kubernetes connection. The console forwards a port to it, and opens the API's own target there.
    Forwarded { service: ClusterService, api: ServiceApi },
    /// A party's FATE-Flow service. Where it authenticates clients, the secret of `app_id` is [`Options::credential`].
    FateFlow { url: String, app_id: String },
    /// A Podling master. [`Options::credential`] is a token for any proxy in front of it.
    Podling { url: String },
    /// Yandex Deploy pod agents, one for each pod.
    PodAgents { urls: Vec<String> },
    /// A KubeFATE service. The password is [`Options::credential`].
    KubeFate {
        url: String,
        username: String,
        /// The connection to the Kubernetes cluster that it installs into.
        cluster: Option<ConnectionId>,
    },
}

impl Target {
    /// For KubeFATE, the connection to the Kubernetes cluster that it installs into.
    pub fn partner(&self) -> Option<&ConnectionId> {
        match self {
            Self::KubeFate { cluster, .. } => cluster.as_ref(),
            Self::Forwarded { service, api: ServiceApi::KubeFate } => Some(&service.cluster),
            _ => None,
        }
    }

    /// The Service that it is reached through, if any.
    pub fn service(&self) -> Option<&ClusterService> {
        if let Self::Forwarded { service, .. } = self { Some(service) } else { None }
    }
}

/// A port of a Service in one particular cluster.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClusterService {
    /// The connection that forwards to it.
    pub cluster: ConnectionId,
    /// Nothing is sent once that connection leads to another cluster.
    pub identity: ClusterIdentity,
    pub namespace: String,
    pub name: String,
    pub port: u16,
}

impl ClusterService {
    /// Whether both are one port through one connection, even if the cluster's address has changed.
    pub fn is_same(&self, other: &Self) -> bool {
        self.identity.is_same(&other.identity) && *self == Self { identity: self.identity.clone(), ..other.clone() }
    }
}

/// What a forwarded Service speaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ServiceApi {
    KubeFate,
    FateFlow,
}

/// A password or token. It cannot be serialised, and prints as a placeholder.
#[derive(Clone, PartialEq, Eq)]
pub struct Secret(String);

impl Secret {
    /// Wraps a password or token.
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    /// The text itself, for sending or for the keychain. Never put it in a message.
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Secret(hidden)")
    }
}

/// What [`open`](crate::open) needs besides the [`Target`].
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The kubeconfig files, in kubectl's order, for references that a context's own file cannot resolve.
    pub kubeconfigs: Vec<PathBuf>,
    /// Namespaces to read besides the context's own, for a user who may not read them all.
    pub namespaces: Vec<String>,
    /// The token or password, for targets that take one.
    pub credential: Option<Secret>,
    /// The port forward that a REST service's URL is the near end of.
    pub tunnel: Option<Tunnel>,
    /// A folder in which a cluster's discovery and schemas are kept between runs.
    pub cache: Option<PathBuf>,
    /// For one quick read. A cluster is then opened on its cached kinds with no request, so the caller must ask
    /// [`confirm_kinds`](crate::Connection::confirm_kinds) before it uses what it read. It takes no writes.
    pub brief: bool,
    pub timing: Timing,
}

/// A connection's timeouts and intervals. With the defaults, an unresponsive server is noticed within 30 seconds.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// How long the server may send nothing before it is probed.
    pub quiet: Duration,
    /// The timeout of a probe, and of other requests that should be quick.
    pub answer: Duration,
    /// The timeout of any other request.
    pub request: Duration,
    /// How long one watch request lasts. One that is still open `answer` after that is treated as broken.
    pub watch: Duration,
    /// The first pause after a failure. Pauses double from there, up to `quiet`.
    pub retry: Duration,
    /// How often to read what cannot be watched.
    pub poll: Duration,
}

impl Default for Timing {
    fn default() -> Self {
        Self {
            quiet: Duration::from_secs(10),
            answer: Duration::from_secs(9),
            request: Duration::from_secs(65),
            watch: Duration::from_secs(20),
            retry: Duration::from_millis(500),
            poll: Duration::from_secs(15),
        }
    }
}

impl Timing {
    /// The pause after so many failures in a row.
    pub(crate) fn backoff(&self, failures: u32) -> Duration {
        backoff(self.retry, self.quiet, failures)
    }
}

/// `first` after one failure, doubled for each further one, up to `longest`.
pub(crate) fn backoff(first: Duration, longest: Duration, failures: u32) -> Duration {
    first.saturating_mul(2u32.saturating_pow(failures.saturating_sub(1))).min(longest)
}
