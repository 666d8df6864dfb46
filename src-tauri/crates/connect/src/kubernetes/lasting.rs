//! A context's credentials in a form that another system can keep, as a fleet's host does of its members.

use std::path::{Path, PathBuf};

use qd_model::Stated;

use super::client::user;
use super::kubeconfig;
use crate::{Error, Result};

/// A client certificate with its key, or else a token, and the server they are for. It has no `Debug`, to keep them out
/// of logs.
pub struct LastingCredentials {
    pub server: String,
    pub insecure: bool,
    pub authority: Option<Vec<u8>>,
    /// Whether the context names no authority, so that `authority` holds this computer's.
    pub trusts_system: bool,
    pub certificate: Option<Vec<u8>>,
    pub key: Option<Vec<u8>>,
    pub token: Option<Vec<u8>>,
}

/// Reads the credentials of the context `name` in `file`. Fails if it has only a login plugin.
pub fn lasting_credentials(file: &Path, name: &str, others: &[PathBuf]) -> Result<LastingCredentials> {
    let context = kubeconfig::resolve(file, name, others)?;
    let user = user(&context, None)?;
    let (certificate, key) = user.certificate()?.zip(user.key()?).unzip();
    let token = user.token.stated().filter(|_| key.is_none()).map(|token| token.as_bytes().to_vec());
    if key.is_none() && token.is_none() {
        return Err(Error::invalid(format!(
            "The context {name} has neither a client certificate nor a token, and a login plugin cannot be handed on. \
             Make a service account token in that cluster, and a context that uses it."
        )));
    }
    let (server, insecure) = (context.server(), context.cluster.insecure_skip_tls_verify);
    let authority = context.cluster.authority()?;
    let trusts_system = authority.is_none() && !insecure;
    Ok(LastingCredentials {
        server,
        insecure,
        authority: if trusts_system { Some(system_authorities(name)?) } else { authority },
        trusts_system,
        certificate,
        key,
        token,
    })
}

/// The authorities that this computer trusts, as PEM.
fn system_authorities(context: &str) -> Result<Vec<u8>> {
    let found = rustls_native_certs::load_native_certs().certs;
    if found.is_empty() {
        return Err(Error::invalid(format!(
            "The context {context} names no certificate authority, and this computer's could not be read. Give the \
             context a certificate-authority."
        )));
    }
    let blocks: Vec<_> = found.iter().map(|certificate| pem::Pem::new("CERTIFICATE", certificate.to_vec())).collect();
    Ok(pem::encode_many(&blocks).into_bytes())
}
