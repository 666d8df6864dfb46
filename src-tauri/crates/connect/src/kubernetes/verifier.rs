//! Judges a server's certificate as kubectl does. Unlike rustls, it lets the certificate be marked `CA:TRUE`, and lets
//! it stand as its own authority, whoever signed it.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{CryptoProvider, WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{
    AlgorithmIdentifier, CertificateDer, InvalidSignature, ServerName, SignatureVerificationAlgorithm, UnixTime,
};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, RootCertStore, SignatureScheme};

#[derive(Debug)]
pub(super) struct Verifier {
    authorities: Vec<CertificateDer<'static>>,
    roots: RootCertStore,
    algorithms: WebPkiSupportedAlgorithms,
}

impl Verifier {
    /// `None` where none of the authorities can be read.
    pub fn new(authorities: Vec<CertificateDer<'static>>, provider: &Arc<CryptoProvider>) -> Option<Self> {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(authorities.iter().cloned());
        let algorithms = provider.signature_verification_algorithms;
        (!roots.is_empty()).then_some(Self { authorities, roots, algorithms })
    }

    /// rustls makes every check on a copy without the mark, except that of the signature, which covers the original.
    fn verify_chain(
        &self,
        own: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        now: UnixTime,
    ) -> Result<(), rustls::Error> {
        let copy = CertificateDer::from(without_authority_mark(own));
        let parsed = ParsedCertificate::try_from(&copy)?;
        if self.authorities.contains(own) {
            // The signer is looked for last, after the dates and the purposes have passed.
            return match verify_server_cert_signed_by_trust_anchor(&parsed, &RootCertStore::empty(), &[], now, &[]) {
                Err(rustls::Error::InvalidCertificate(CertificateError::UnknownIssuer)) => Ok(()),
                verdict => verdict,
            };
        }
        let over_original = |&algorithm| OverOriginal { algorithm, copy: &copy, original: own };
        let algorithms: Vec<_> = self.algorithms.all.iter().map(over_original).collect();
        let algorithms: Vec<_> = algorithms.iter().map(|each| each as &dyn SignatureVerificationAlgorithm).collect();
        verify_server_cert_signed_by_trust_anchor(&parsed, &self.roots, intermediates, now, &algorithms)
    }
}

/// The certificate with the one byte of its basic constraints that says `CA:TRUE` set to false.
fn without_authority_mark(certificate: &[u8]) -> Vec<u8> {
    const BASIC_CONSTRAINTS: &[u8] = &[0x06, 0x03, 0x55, 0x1d, 0x13];
    const TRUE: &[u8] = &[0x01, 0x01, 0xff];
    let mark = (0..certificate.len()).find_map(|start| {
        let extension = certificate[start..].strip_prefix(BASIC_CONSTRAINTS)?;
        let after_criticality = extension.strip_prefix(TRUE).unwrap_or(extension);
        let [0x04, _, 0x30, _, value @ ..] = after_criticality else { return None };
        Some(certificate.len() - value.strip_prefix(TRUE)?.len() - 1)
    });
    let mut copy = certificate.to_vec();
    if let Some(mark) = mark {
        copy[mark] = 0;
    }
    copy
}

/// Where asked about a part of `copy`, checks the signature over the same part of `original`.
#[derive(Debug)]
struct OverOriginal<'a> {
    algorithm: &'a dyn SignatureVerificationAlgorithm,
    copy: &'a [u8],
    original: &'a [u8],
}

impl SignatureVerificationAlgorithm for OverOriginal<'_> {
    fn verify_signature(&self, key: &[u8], message: &[u8], signature: &[u8]) -> Result<(), InvalidSignature> {
        let start = (0..self.copy.len()).find(|&start| self.copy[start..].starts_with(message));
        let signed = start.map_or(message, |start| &self.original[start..start + message.len()]);
        self.algorithm.verify_signature(key, signed, signature)
    }

    fn public_key_alg_id(&self) -> AlgorithmIdentifier {
        self.algorithm.public_key_alg_id()
    }

    fn signature_alg_id(&self) -> AlgorithmIdentifier {
        self.algorithm.signature_alg_id()
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        own: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        self.verify_chain(own, intermediates, now)?;
        verify_server_name(&ParsedCertificate::try_from(own)?, name).map(|()| ServerCertVerified::assertion())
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
