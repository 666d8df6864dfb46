//! TLS as kubectl does it, which accepts two things that rustls alone does not: a client certificate of X.509
//! version 1, and a self-signed server certificate that is its own authority.

use std::sync::Arc;

use hyper_rustls::{FixedServerNameResolver, HttpsConnector, HttpsConnectorBuilder};
use kube::client::ConfigExt;
use qd_spec::Json;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{ClientConfig, DigitallySignedStruct, InconsistentKeys, RootCertStore, SignatureScheme};
use serde_json::Value;

use super::client::pem_of;
use super::proxy::Dialler;
use crate::{Error, Result};

pub(super) fn connector(cluster: &Value, user: &Value, dialler: Dialler) -> Result<HttpsConnector<Dialler>> {
    let mut builder = HttpsConnectorBuilder::new().with_tls_config(config(cluster, user)?).https_or_http();
    if let Some(name) = cluster.stated("tls-server-name") {
        let unusable = |_| Error::failed(format!("The tls-server-name {name} is not a host name."));
        builder = builder
            .with_server_name_resolver(FixedServerNameResolver::new(name.to_owned().try_into().map_err(unusable)?));
    }
    Ok(builder.enable_http1().wrap_connector(dialler))
}

pub(super) fn config(cluster: &Value, user: &Value) -> Result<ClientConfig> {
    let unusable =
        |error: &dyn std::error::Error| Error::invalid(format!("The certificate authority is unusable: {error}."));
    let authority = pem_of(cluster, "certificate-authority")?;
    let authorities = authority.map(|pem| certificates(&pem, "certificate authority")).transpose()?;
    let mut plain = kube::Config::new(http::Uri::default());
    plain.accept_invalid_certs = cluster.flag("insecure-skip-tls-verify");
    // With no list at all, the system's authorities are loaded.
    let needs_system =
        authorities.is_none() && !plain.accept_invalid_certs && !cluster.text("server").starts_with("http:");
    plain.root_cert = (!needs_system).then(Vec::new);
    let mut config = plain.rustls_client_config().map_err(|error| unusable(&error))?;

    if let Some(authorities) = authorities.filter(|_| !plain.accept_invalid_certs) {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(authorities.iter().cloned());
        let usual = WebPkiServerVerifier::builder_with_provider(roots.into(), config.crypto_provider().clone());
        let usual = usual.build().map_err(|error| unusable(&error))?;
        config.dangerous().set_certificate_verifier(Arc::new(Verifier { usual, authorities }));
    }
    if let Some(certificate) = pem_of(user, "client-certificate")? {
        let key = pem_of(user, "client-key")?.and_then(|pem| PrivateKeyDer::from_pem_slice(&pem).ok());
        let key =
            key.and_then(|key| config.crypto_provider().key_provider.load_private_key(key).ok()).ok_or_else(|| {
                Error::failed(
                    "The client key is missing, encrypted, or not RSA of 2048 bits or more, ECDSA or Ed25519.",
                )
            })?;
        let identity = CertifiedKey::new(certificates(&certificate, "client certificate")?, key);
        // Judging the certificate is the server's business.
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

#[derive(Debug)]
struct Verifier {
    usual: Arc<WebPkiServerVerifier>,
    authorities: Vec<CertificateDer<'static>>,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        own: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        match self.usual.verify_server_cert(own, intermediates, name, ocsp, now) {
            // This complaint comes after the check of the dates, so only the name is left to check.
            Err(error) if self.authorities.contains(own) && error.to_string().contains("CaUsedAsEndEntity") => {
                verify_server_name(&ParsedCertificate::try_from(own)?, name).map(|()| ServerCertVerified::assertion())
            }
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.usual.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.usual.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.usual.supported_verify_schemes()
    }
}
