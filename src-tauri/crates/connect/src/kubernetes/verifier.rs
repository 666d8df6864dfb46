//! Verifies a server's certificate against the kubeconfig's authorities, as kubectl does.
//!
//! rustls decides, except for two certificates that it refuses and Go's `crypto/x509` accepts: one that is marked
//! `CA:TRUE`, and one that is itself listed as an authority. OpenSSL verifies the chain of those.

use std::sync::Arc;

use openssl::error::ErrorStack;
use openssl::stack::Stack;
use openssl::x509::store::X509StoreBuilder;
use openssl::x509::verify::{X509VerifyFlags, X509VerifyParam};
use openssl::x509::{X509, X509StoreContext, X509VerifyResult};
use openssl_sys as codes;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{CryptoProvider, WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, OtherError, RootCertStore, SignatureScheme};
use x509_cert::certificate::{CertificateInner, Raw};
use x509_cert::der::oid::AssociatedOid;
use x509_cert::der::oid::db::rfc5280::ID_KP_SERVER_AUTH;
use x509_cert::der::{Decode, Encode};
use x509_cert::ext::pkix::{BasicConstraints, ExtendedKeyUsage};
use x509_cert::spki::AlgorithmIdentifierOwned;

#[derive(Debug)]
pub(super) struct Verifier {
    authorities: Vec<CertificateDer<'static>>,
    roots: RootCertStore,
    algorithms: WebPkiSupportedAlgorithms,
}

impl Verifier {
    /// Returns `None` if none of the authorities can be parsed.
    pub fn new(authorities: Vec<CertificateDer<'static>>, provider: &Arc<CryptoProvider>) -> Option<Self> {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(authorities.iter().cloned());
        let algorithms = provider.signature_verification_algorithms;
        (!roots.is_empty()).then_some(Self { authorities, roots, algorithms })
    }

    /// The chain from `leaf` to an authority, or the reason why there is none.
    fn find_chain(
        &self,
        leaf: &[u8],
        intermediates: &[CertificateDer<'_>],
        now: UnixTime,
    ) -> Result<Result<Vec<Vec<u8>>, X509VerifyResult>, ErrorStack> {
        let mut settings = X509VerifyParam::new()?;
        // Any listed certificate ends a chain, whether or not it signed itself.
        settings.set_flags(X509VerifyFlags::PARTIAL_CHAIN)?;
        // Level 2 demands 112 bits of security, which rules out SHA-1 and 1,024-bit RSA keys.
        settings.set_auth_level(2);
        settings.set_time(now.as_secs() as _);
        let (mut trusted, mut presented) = (X509StoreBuilder::new()?, Stack::new()?);
        trusted.set_param(&settings)?;
        self.authorities.iter().flat_map(|der| X509::from_der(der)).try_for_each(|it| trusted.add_cert(it))?;
        intermediates.iter().flat_map(|der| X509::from_der(der)).try_for_each(|it| presented.push(it))?;
        X509StoreContext::new()?.init(&trusted.build(), X509::from_der(leaf)?.as_ref(), &presented, |search| {
            if !search.verify_cert()? {
                return Ok(Err(search.error()));
            }
            search.chain().into_iter().flatten().map(|link| link.to_der()).collect::<Result<_, _>>().map(Ok)
        })
    }

    fn verify_with_openssl(
        &self,
        leaf: &[u8],
        intermediates: &[CertificateDer<'_>],
        now: UnixTime,
    ) -> Result<(), CertificateError> {
        let chain =
            self.find_chain(leaf, intermediates, now).map_err(other)?.map_err(|reason| match reason.as_raw() {
                codes::X509_V_ERR_CERT_HAS_EXPIRED => CertificateError::Expired,
                codes::X509_V_ERR_CERT_SIGNATURE_FAILURE => CertificateError::BadSignature,
                codes::X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY
                | codes::X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT
                | codes::X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN => CertificateError::UnknownIssuer,
                _ => other(reason),
            })?;
        let signed = chain.iter().take_while(|link| !self.authorities.iter().any(|listed| **listed == ***link));
        signed.zip(chain.iter().skip(1)).try_for_each(|(link, issuer)| self.check_algorithm(link, issuer))?;
        // OpenSSL's own check of the purpose also demands a key usage, which Go and rustls do not.
        for link in chain {
            if extension(&link)?.is_some_and(|ExtendedKeyUsage(purposes)| !purposes.contains(&ID_KP_SERVER_AUTH)) {
                return Err(CertificateError::InvalidPurpose);
            }
        }
        Ok(())
    }

    /// OpenSSL verifies signatures that Go and rustls refuse, such as those with SHA-224, SHA-3 or Ed448.
    fn check_algorithm(&self, certificate: &[u8], issuer: &[u8]) -> Result<(), CertificateError> {
        let signature = algorithm_id(&parse(certificate)?.signature_algorithm)?;
        let key = algorithm_id(&parse(issuer)?.tbs_certificate.subject_public_key_info.algorithm)?;
        let mut known = self.algorithms.all.iter();
        if known.any(|known| *known.signature_alg_id() == *signature && *known.public_key_alg_id() == *key) {
            return Ok(());
        }
        Err(CertificateError::UnsupportedSignatureAlgorithmForPublicKeyContext {
            signature_algorithm_id: signature,
            public_key_algorithm_id: key,
        })
    }
}

fn parse(certificate: &[u8]) -> Result<CertificateInner<Raw>, CertificateError> {
    CertificateInner::from_der(certificate).map_err(bad_encoding)
}

/// An algorithm as rustls names it: the DER of its identifier, then that of its parameters.
fn algorithm_id(algorithm: &AlgorithmIdentifierOwned) -> Result<Vec<u8>, CertificateError> {
    Ok([algorithm.oid.to_der().map_err(bad_encoding)?, algorithm.parameters.to_der().map_err(bad_encoding)?].concat())
}

fn extension<T: for<'a> Decode<'a> + AssociatedOid>(certificate: &[u8]) -> Result<Option<T>, CertificateError> {
    let found = parse(certificate)?.tbs_certificate.get().map_err(bad_encoding)?;
    Ok(found.map(|(_critical, value)| value))
}

fn bad_encoding(_: x509_cert::der::Error) -> CertificateError {
    CertificateError::BadEncoding
}

fn other(error: impl std::error::Error + Send + Sync + 'static) -> CertificateError {
    CertificateError::Other(OtherError(Arc::new(error)))
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let (parsed, algorithms) = (ParsedCertificate::try_from(leaf)?, self.algorithms.all);
        if self.authorities.contains(leaf) || matches!(extension(leaf), Ok(Some(BasicConstraints { ca: true, .. }))) {
            self.verify_with_openssl(leaf, intermediates, now)?;
        } else {
            verify_server_cert_signed_by_trust_anchor(&parsed, &self.roots, intermediates, now, algorithms)?;
        }
        verify_server_name(&parsed, name).map(|()| ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
