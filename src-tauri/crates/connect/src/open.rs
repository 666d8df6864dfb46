//! Opens the kind of connection that a [`Target`] names.

use std::sync::Arc;

use crate::{Connection, Error, Options, Result, Target, fateflow, folder, kubefate, kubernetes, podagent, podling};

/// Opens a connection, and returns once it has answered and its kinds are known.
pub async fn open(target: &Target, options: &Options) -> Result<Arc<dyn Connection>> {
    match target {
        Target::Context { file, name } => kubernetes::open_context(file, name, options).await,
        Target::Server { url, authority, namespace } => {
            kubernetes::open_server(url, authority, namespace, options).await
        }
        Target::KubeFate { url, username, .. } => kubefate::open(url, username, options).await,
        Target::Forwarded { .. } => Err(Error::invalid("A Service is opened on a port forward through its cluster.")),
        Target::FateFlow { url, app_id } => fateflow::open(url, app_id, options).await,
        Target::Podling { url } => podling::open(url, options).await,
        Target::PodAgents { urls } => podagent::open(urls, options).await,
        Target::Rendered { root, recipe, .. } => folder::open_rendered(root, recipe).await,
        Target::Folder { path } => folder::open(path, options.timing).await,
    }
}
