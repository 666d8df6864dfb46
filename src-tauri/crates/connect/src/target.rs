//! Where a connection leads, and how it is opened.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Connection, Error, Result};

/// Stored in the settings, so it holds no secret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Target {
    /// A context is known by its file as well as its name, since names repeat across files.
    Context {
        file: PathBuf,
        name: String,
    },
    Folder {
        path: PathBuf,
    },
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
}

/// Returns once the connection has answered and its kinds are known.
pub async fn open(target: &Target, _options: &Options) -> Result<Arc<dyn Connection>> {
    Err(Error::unsupported(&format!("{target:?}")))
}
