//! Links a server certificate that is marked `CA:TRUE` to a trusted root, which webpki has no way to do.
//!
//! webpki still vets each certificate's form and verifies each signature, and `x509-cert` decodes the fields. The
//! rules for a link, the limits and the errors are webpki's, so that the mark changes no verdict.

use std::sync::Arc;

use rustls::pki_types::{CertificateDer, SignatureVerificationAlgorithm, TrustAnchor, UnixTime};
use rustls::{CertificateError, ExtendedKeyPurpose, OtherError};
use webpki::{EndEntityCert, RawPublicKeyEntity};
use x509_cert::certificate::{Raw, TbsCertificateInner};
use x509_cert::der::asn1::{AnyRef, BitStringRef};
use x509_cert::der::oid::db::rfc5280::{ID_KP_CLIENT_AUTH, ID_KP_SERVER_AUTH};
use x509_cert::der::oid::{AssociatedOid, ObjectIdentifier};
use x509_cert::der::{self, Decode, Encode, Tag};
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{BasicConstraints, ExtendedKeyUsage, NameConstraints, SubjectAltName};

use super::name_constraints;

const MAX_INTERMEDIATES: usize = 6;
/// Bounds the search, since the server chooses the intermediates.
const MAX_SIGNATURE_CHECKS: usize = 100;

type Result<T> = std::result::Result<T, CertificateError>;

/// A certificate that the server presented.
pub(super) struct Certificate<'a> {
    /// Its subject, key and name constraints, in the same form as a root's.
    as_issuer: TrustAnchor<'a>,
    issuer: Vec<u8>,
    fields: TbsCertificateInner<Raw>,
    /// The bytes that the signature covers.
    signed: Vec<u8>,
    algorithm: &'a [u8],
    signature: &'a [u8],
}

impl<'a> Certificate<'a> {
    pub fn parse(der: &'a CertificateDer<'a>) -> Result<Self> {
        // This refuses version 1, unknown critical extensions, and two signature algorithms that differ.
        let vetted = EndEntityCert::try_from(der).map_err(from_webpki)?;
        let [signed, algorithm, signature] = <[AnyRef; 3]>::from_der(der).map_err(from_der)?;
        let signature: BitStringRef = signature.decode_as().map_err(from_der)?;
        Ok(Self {
            as_issuer: webpki::anchor_from_trusted_cert(der).map_err(from_webpki)?,
            issuer: vetted.issuer().to_vec(),
            fields: signed.decode_as().map_err(from_der)?,
            signed: signed.to_der().map_err(from_der)?,
            algorithm: algorithm.value(),
            signature: signature.as_bytes().ok_or(CertificateError::BadEncoding)?,
        })
    }

    pub fn is_ca(&self) -> bool {
        matches!(self.extension(), Ok(Some(BasicConstraints { ca: true, .. })))
    }

    /// Checks that it is valid at `now`, and that any extended key usage includes server authentication.
    pub fn check_usable(&self, now: UnixTime) -> Result<()> {
        let validity = self.fields.validity;
        let [not_before, not_after] =
            [validity.not_before, validity.not_after].map(|time| UnixTime::since_unix_epoch(time.to_unix_duration()));
        if now < not_before {
            return Err(CertificateError::NotValidYetContext { time: now, not_before });
        }
        if now > not_after {
            return Err(CertificateError::ExpiredContext { time: now, not_after });
        }
        match self.extension()? {
            Some(ExtendedKeyUsage(purposes)) if !purposes.contains(&ID_KP_SERVER_AUTH) => {
                let presented = purposes.into_iter().map(purpose).collect();
                Err(CertificateError::InvalidPurposeContext { required: ExtendedKeyPurpose::ServerAuth, presented })
            }
            _ => Ok(()),
        }
    }

    /// Checks that it is an authority, and may have this many intermediates between itself and the leaf.
    fn check_may_issue(&self, intermediates_below: usize) -> Result<()> {
        let Some(BasicConstraints { ca: true, path_len_constraint }) = self.extension()? else {
            return Err(from_webpki(webpki::Error::EndEntityUsedAsCa));
        };
        if path_len_constraint.is_some_and(|limit| intermediates_below > limit.into()) {
            return Err(from_webpki(webpki::Error::PathLenConstraintViolated));
        }
        Ok(())
    }

    /// Its alternative names and its subject.
    fn names(&self) -> Result<Vec<GeneralName>> {
        let mut names = self.extension()?.map_or_else(Vec::new, |SubjectAltName(names)| names);
        names.push(GeneralName::DirectoryName(self.fields.subject.clone()));
        Ok(names)
    }

    fn extension<T: for<'b> Decode<'b> + AssociatedOid>(&self) -> Result<Option<T>> {
        Ok(self.fields.get().map_err(from_der)?.map(|(_critical, value)| value))
    }

    fn has_subject_and_key_of(&self, other: &Self) -> bool {
        let (own, other) = (&self.as_issuer, &other.as_issuer);
        own.subject == other.subject && own.subject_public_key_info == other.subject_public_key_info
    }
}

/// Succeeds if `leaf` is usable and some chain of `intermediates` leads from it to one of `roots`.
pub(super) fn verify(
    leaf: &Certificate<'_>,
    intermediates: &[CertificateDer<'_>],
    roots: &[TrustAnchor<'_>],
    algorithms: &[&dyn SignatureVerificationAlgorithm],
    now: UnixTime,
) -> Result<()> {
    leaf.check_usable(now)?;
    let intermediates: Vec<_> = intermediates.iter().filter_map(|der| Certificate::parse(der).ok()).collect();
    Search { intermediates: &intermediates, roots, algorithms, now, signature_checks: 0 }.find_issuer(leaf, &[])
}

/// A depth-first search for a chain.
struct Search<'a> {
    intermediates: &'a [Certificate<'a>],
    roots: &'a [TrustAnchor<'a>],
    algorithms: &'a [&'a dyn SignatureVerificationAlgorithm],
    now: UnixTime,
    signature_checks: usize,
}

impl<'a> Search<'a> {
    /// Completes the chain above `certificate`. `below` is the chain so far, from the leaf up.
    fn find_issuer(&mut self, certificate: &'a Certificate<'a>, below: &[&'a Certificate<'a>]) -> Result<()> {
        let chain = [below, &[certificate]].concat();
        let is_named = |issuer: &TrustAnchor<'_>| *issuer.subject == *certificate.issuer;
        let mut error = CertificateError::UnknownIssuer;
        for root in self.roots.iter().filter(|root| is_named(root)) {
            match self.check_signature(certificate, root).and_then(|()| check_name_constraints(root, &chain)) {
                Ok(()) => return Ok(()),
                Err(cause) => error = cause,
            }
        }
        let is_new = |issuer: &Certificate<'_>| !chain.iter().any(|link| link.has_subject_and_key_of(issuer));
        for issuer in self.intermediates.iter().filter(|issuer| is_named(&issuer.as_issuer) && is_new(issuer)) {
            match self.try_intermediate(issuer, certificate, &chain) {
                Ok(()) => return Ok(()),
                Err(CertificateError::UnknownIssuer) => {}
                Err(cause) => error = cause,
            }
        }
        Err(error)
    }

    /// Completes `chain`, which ends in `certificate`, through `issuer`.
    fn try_intermediate(
        &mut self,
        issuer: &'a Certificate<'a>,
        certificate: &Certificate<'_>,
        chain: &[&'a Certificate<'a>],
    ) -> Result<()> {
        if chain.len() > MAX_INTERMEDIATES {
            return Err(from_webpki(webpki::Error::MaximumPathDepthExceeded));
        }
        issuer.check_usable(self.now)?;
        issuer.check_may_issue(chain.len() - 1)?;
        self.check_signature(certificate, &issuer.as_issuer)?;
        self.find_issuer(issuer, chain)?;
        // Comparing names can be slow, so it waits until the issuer is known to be trusted.
        check_name_constraints(&issuer.as_issuer, chain)
    }

    fn check_signature(&mut self, certificate: &Certificate<'_>, issuer: &TrustAnchor<'_>) -> Result<()> {
        self.signature_checks += 1;
        if self.signature_checks > MAX_SIGNATURE_CHECKS {
            return Err(from_webpki(webpki::Error::MaximumSignatureChecksExceeded));
        }
        let key = webpki::spki_for_anchor(issuer);
        let key = RawPublicKeyEntity::try_from(&key).map_err(from_webpki)?;
        // Several algorithms share an id, one for each type of key.
        let mut named = self.algorithms.iter().filter(|each| *each.signature_alg_id() == *certificate.algorithm);
        let verifies =
            named.any(|each| key.verify_signature(*each, &certificate.signed, certificate.signature).is_ok());
        if verifies { Ok(()) } else { Err(CertificateError::BadSignature) }
    }
}

/// An issuer's constraints bind every certificate below it.
fn check_name_constraints(issuer: &TrustAnchor<'_>, chain: &[&Certificate<'_>]) -> Result<()> {
    let Some(content) = &issuer.name_constraints else { return Ok(()) };
    let constraints: NameConstraints =
        AnyRef::new(Tag::Sequence, content).and_then(AnyRef::decode_as).map_err(from_der)?;
    for certificate in chain {
        if !certificate.names()?.iter().all(|name| name_constraints::allow(&constraints, name)) {
            return Err(from_webpki(webpki::Error::NameConstraintViolation));
        }
    }
    Ok(())
}

fn purpose(id: ObjectIdentifier) -> ExtendedKeyPurpose {
    match id {
        ID_KP_CLIENT_AUTH => ExtendedKeyPurpose::ClientAuth,
        _ => ExtendedKeyPurpose::Other(id.arcs().map(|arc| arc as usize).collect()),
    }
}

fn from_webpki(error: webpki::Error) -> CertificateError {
    CertificateError::Other(OtherError(Arc::new(error)))
}

fn from_der(_: der::Error) -> CertificateError {
    CertificateError::BadEncoding
}
