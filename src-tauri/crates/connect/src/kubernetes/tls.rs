//! TLS as kubectl sets it up. Unlike rustls alone, it accepts a client certificate of X.509 version 1.

use std::fmt::Display;
use std::sync::Arc;

use super::entries::{ClusterEntry, UserEntry};
use super::verifier::Verifier;
use crate::{Error, Result};
use hyper_rustls::{FixedServerNameResolver, HttpsConnector, HttpsConnectorBuilder};
use kube::client::ConfigExt;
use qd_model::Stated;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{ClientConfig, InconsistentKeys};

pub(super) struct Connectors<Dialer> {
    pub http1: HttpsConnector<Dialer>,
    /// Offers HTTP/2 as well.
    pub negotiating: HttpsConnector<Dialer>,
}

pub(super) fn connectors<Dialer: Clone>(
    cluster: &ClusterEntry,
    user: &UserEntry,
    dialer: Dialer,
) -> Result<Connectors<Dialer>> {
    let config = config(cluster, user)?;
    let builder = || -> Result<_> {
        let builder = HttpsConnectorBuilder::new().with_tls_config(config.clone()).https_or_http();
        let Some(name) = cluster.tls_server_name.stated() else { return Ok(builder) };
        let unusable =
            |error| Error::failed(format!("The tls-server-name {name} is not a host name.")).with_source(error);
        Ok(builder
            .with_server_name_resolver(FixedServerNameResolver::new(name.to_owned().try_into().map_err(unusable)?)))
    };
    Ok(Connectors {
        http1: builder()?.enable_http1().wrap_connector(dialer.clone()),
        negotiating: builder()?.enable_all_versions().wrap_connector(dialer),
    })
}

pub(super) fn config(cluster: &ClusterEntry, user: &UserEntry) -> Result<ClientConfig> {
    let unusable = |error: &dyn Display| Error::invalid(format!("The certificate authority is unusable: {error}."));
    let authority = cluster.authority()?;
    let authorities = authority.map(|pem| certificates(&pem, "certificate authority")).transpose()?;
    let mut plain = kube::Config::new(http::Uri::default());
    plain.accept_invalid_certs = cluster.insecure_skip_tls_verify;
    // With no list at all, the system's authorities are loaded.
    let needs_system = authorities.is_none() && !plain.accept_invalid_certs && !cluster.server.starts_with("http:");
    plain.root_cert = (!needs_system).then(Vec::new);
    let mut config = plain.rustls_client_config().map_err(|error| unusable(&error).with_source(error))?;

    if let Some(authorities) = authorities.filter(|_| !plain.accept_invalid_certs) {
        let verifier = Verifier::new(authorities, config.crypto_provider());
        let verifier = verifier.ok_or_else(|| unusable(&"it holds no readable certificate"))?;
        config.dangerous().set_certificate_verifier(Arc::new(verifier));
    }
    if let Some(certificate) = user.certificate()? {
        let key = user.key()?.and_then(|pem| PrivateKeyDer::from_pem_slice(&pem).ok());
        let key =
            key.and_then(|key| config.crypto_provider().key_provider.load_private_key(key).ok()).ok_or_else(|| {
                Error::failed(
                    "The client key is missing, encrypted, or not RSA of 2048 bits or more, ECDSA or Ed25519.",
                )
            })?;
        let identity = CertifiedKey::new(certificates(&certificate, "client certificate")?, key);
        // Other errors, such as version 1, are ignored: the server decides whether it accepts the certificate.
        if identity.keys_match() == Err(InconsistentKeys::KeyMismatch.into()) {
            return Err(Error::failed("The client key does not belong to the client certificate."));
        }
        config.client_auth_cert_resolver = Arc::new(SingleCertAndKey::from(identity));
    }
    Ok(config)
}

fn certificates(pem: &[u8], what: &str) -> Result<Vec<CertificateDer<'static>>> {
    let found: Vec<_> = CertificateDer::pem_slice_iter(pem).map_while(Result::ok).collect();
    if found.is_empty() {
        return Err(Error::invalid(format!("The {what} is not PEM text, which begins -----BEGIN CERTIFICATE-----.")));
    }
    Ok(found)
}
