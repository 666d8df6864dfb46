//! Where a connection leads, and how it is opened.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use qd_model::ConnectionId;
use serde::{Deserialize, Serialize};

use crate::{Connection, Result, folder, kubernetes};

/// Stored in the settings, so it holds no secret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Target {
    /// A context is known by its file as well as its name, since names repeat across files.
    Context {
        file: PathBuf,
        name: String,
    },
    /// A Kubernetes API server that takes a token, which is [`Options::credential`].
    Server {
        url: String,
        /// PEM, or that in base64. Where it is empty, the system's authorities are trusted.
        authority: String,
        namespace: String,
    },
    /// A tree of manifests, or one file.
    Folder {
        path: PathBuf,
    },
    /// A Podling master. [`Options::credential`] is a token for any proxy in front of it.
    Podling {
        url: String,
    },
    PodAgents {
        urls: Vec<String>,
    },
    /// The password is [`Options::credential`].
    KubeFate {
        url: String,
        username: String,
        /// The connection to the Kubernetes cluster that it installs into.
        cluster: Option<ConnectionId>,
    },
}

impl Target {
    /// The connection that has the Kubernetes objects behind this one's.
    pub fn partner(&self) -> Option<&ConnectionId> {
        if let Self::KubeFate { cluster, .. } = self { cluster.as_ref() } else { None }
    }
}

/// A password or token. It cannot be serialised, and prints as a placeholder.
#[derive(Clone, PartialEq, Eq)]
pub struct Secret(String);

impl Secret {
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Secret(hidden)")
    }
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The kubeconfig files, in kubectl's order, for references that a context's own file cannot resolve.
    pub kubeconfigs: Vec<PathBuf>,
    /// Namespaces to read besides the context's own, for a user who may not read them all.
    pub namespaces: Vec<String>,
    pub credential: Option<Secret>,
    pub timing: Timing,
}

/// How patient a connection is. With the defaults, any silence is noticed within 30 seconds.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// How long the server may be quiet before it is asked for a sign of life.
    pub quiet: Duration,
    /// How long a sign of life may take.
    pub answer: Duration,
    /// How long any other answer may stall.
    pub request: Duration,
    /// How long one watch lasts. One that outstays this by `answer` is dead.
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
        self.retry.saturating_mul(1 << failures.saturating_sub(1).min(16)).min(self.quiet)
    }
}

/// Returns once the connection has answered and its kinds are known.
pub async fn open(target: &Target, options: &Options) -> Result<Arc<dyn Connection>> {
    match target {
        Target::Context { file, name } => kubernetes::open_context(file, name, options).await,
        Target::Server { url, authority, namespace } => {
            kubernetes::open_server(url, authority, namespace, options).await
        }
        Target::KubeFate { url, username, .. } => crate::kubefate::open(url, username, options).await,
        Target::Podling { url } => crate::podling::open(url, options).await,
        Target::PodAgents { urls } => crate::podagent::open(urls, options).await,
        Target::Folder { path } => folder::open(path, options.timing).await,
    }
}
