//! A kubeconfig's entries for a cluster and for a user. They hold secrets, so none has a `Debug`.

use std::fs;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use qd_model::{Scalar, Stated};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Error, Result};

/// Where a server is, and how to trust it.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(super) struct ClusterEntry {
    pub server: String,
    pub tls_server_name: String,
    pub insecure_skip_tls_verify: bool,
    pub proxy_url: String,
    pub disable_compression: bool,
    certificate_authority: String,
    certificate_authority_data: String,
    pub extensions: Vec<Extension>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Extension {
    pub name: String,
    pub extension: Value,
}

/// Credentials, or the way to get them.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(super) struct UserEntry {
    pub token: Scalar,
    #[serde(rename = "tokenFile")]
    pub token_file: String,
    client_certificate: String,
    pub client_certificate_data: String,
    client_key: String,
    pub client_key_data: String,
    pub exec: Option<Exec>,
    pub auth_provider: AuthProvider,
    /// A password, and whom to impersonate. `kube` reads these, and refuses a misshapen one rather than drop it.
    #[serde(flatten)]
    pub others: Map<String, Value>,
}

impl UserEntry {
    /// Whether the kubeconfig itself gives a token, a user name, or a certificate with its key.
    pub fn has_own_credential(&self) -> bool {
        let has_either = |file: &str, data: &str| !file.is_empty() || !data.is_empty();
        has_either(&self.token_file, &self.token)
            || self.others.get("username").and_then(Value::as_str).is_some_and(|name| !name.is_empty())
            || (has_either(&self.client_certificate, &self.client_certificate_data)
                && has_either(&self.client_key, &self.client_key_data))
    }
}

/// A program that prints a credential.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Exec {
    pub api_version: String,
    pub command: String,
    pub args: Vec<Scalar>,
    pub env: Vec<Variable>,
    pub install_hint: String,
    pub provide_cluster_info: bool,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Variable {
    pub name: Scalar,
    pub value: Scalar,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct AuthProvider {
    pub name: String,
    pub config: OidcConfig,
}

/// The settings and tokens of the `oidc` provider, the only one that kubectl still has.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "kebab-case")]
pub(super) struct OidcConfig {
    pub id_token: String,
    pub refresh_token: String,
    pub idp_issuer_url: String,
    pub client_id: String,
    pub client_secret: String,
    idp_certificate_authority: String,
    idp_certificate_authority_data: String,
}

impl ClusterEntry {
    /// `authority` is PEM, or base64 of it as copied from a kubeconfig.
    pub fn new(server: &str, authority: &str) -> Self {
        let is_encoded = decode_base64(authority).is_some();
        let encoded = if is_encoded { authority.trim().to_owned() } else { BASE64_STANDARD.encode(authority) };
        Self { server: server.to_owned(), certificate_authority_data: encoded, ..Self::default() }
    }

    /// The entry as read from a file in `folder`, against which its paths are resolved.
    pub fn in_folder(mut self, folder: &Path) -> Self {
        resolve(&mut self.certificate_authority, folder);
        self
    }

    pub fn authority(&self) -> Result<Option<Vec<u8>>> {
        pem("certificate-authority", &self.certificate_authority_data, &self.certificate_authority)
    }
}

impl UserEntry {
    pub fn with_token(token: &str) -> Self {
        Self { token: token.into(), ..Self::default() }
    }

    /// As [`ClusterEntry::in_folder`]. A bare command is left to be found on the PATH.
    pub fn in_folder(mut self, folder: &Path) -> Self {
        let command =
            self.exec.as_mut().map(|exec| &mut exec.command).filter(|it| it.contains(std::path::is_separator));
        for path in
            [&mut self.client_certificate, &mut self.client_key, &mut self.token_file].into_iter().chain(command)
        {
            resolve(path, folder);
        }
        self
    }

    pub fn certificate(&self) -> Result<Option<Vec<u8>>> {
        pem("client-certificate", &self.client_certificate_data, &self.client_certificate)
    }

    pub fn key(&self) -> Result<Option<Vec<u8>>> {
        pem("client-key", &self.client_key_data, &self.client_key)
    }
}

impl OidcConfig {
    pub fn authority(&self) -> Result<Option<Vec<u8>>> {
        pem("idp-certificate-authority", &self.idp_certificate_authority_data, &self.idp_certificate_authority)
    }
}

fn resolve(path: &mut String, folder: &Path) {
    if !path.is_empty() {
        *path = folder.join(&*path).to_string_lossy().into_owned();
    }
}

/// The content of `field`, given in place as `data` or else as a `file`.
fn pem(field: &str, data: &str, file: &str) -> Result<Option<Vec<u8>>> {
    match data.stated() {
        Some(data) => decode_base64(data)
            .map(Some)
            .ok_or_else(|| Error::failed(format!("The kubeconfig's {field}-data is not base64."))),
        None => file.stated().map(read_file).transpose(),
    }
}

/// Ignores white space, which comes with wrapped or pasted text.
fn decode_base64(text: &str) -> Option<Vec<u8>> {
    BASE64_STANDARD.decode(text.split_whitespace().collect::<String>()).ok()
}

pub(super) fn read_file(file: &str) -> Result<Vec<u8>> {
    fs::read(file).map_err(|error| {
        Error::failed(format!("{file}, which the kubeconfig names, cannot be read: {error}.")).with_source(error)
    })
}
