//! A Kubernetes cluster added by its address and a token, with no kubeconfig.

use qd_connect::http::Http;
use qd_connect::{Secret, Target};
use qd_model::ConnectionId;
use serde::Deserialize;
use specta::Type;

use super::profile::Profile;
use super::service::Connections;
use crate::{Error, Result};

/// The form's values, as typed. It holds the token, so it does not implement `Debug`.
#[derive(Deserialize, Type)]
pub struct NewServer {
    pub name: String,
    pub url: String,
    pub authority: String,
    pub token: String,
    pub namespace: String,
}

/// Adds a cluster, if it accepts the token. Adding the same server again replaces its token.
pub async fn add_server(connections: &Connections, server: NewServer) -> Result<ConnectionId> {
    let typed = server.url.trim();
    let url = Http::address(&if typed.contains("://") { typed.to_owned() } else { format!("https://{typed}") })?;
    if url.scheme() != "https" {
        return Err(Error::invalid("A token is sent only over https. Write the address like https://host:6443."));
    }
    if server.authority.contains("PRIVATE KEY") {
        return Err(Error::invalid("The certificate authority holds a private key. Give only its certificate."));
    }
    let address = url.as_str().trim_end_matches('/');
    let target = Target::Server {
        url: address.to_owned(),
        authority: server.authority.trim().to_owned(),
        namespace: server.namespace.trim().to_owned(),
    };
    let token = Secret::new(server.token.trim().trim_start_matches("Bearer "));

    let name = Some(server.name.trim()).filter(|name| !name.is_empty()).or(url.host_str()).unwrap_or(address);
    connections.add_with_credential(Profile::new(name, address, target), Some(token)).await
}
