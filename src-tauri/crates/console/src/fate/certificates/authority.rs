//! A federation's certificate authority. Its key is in a Secret, so that anyone who runs the federation can add a
//! party later. No type here has `Debug`, and no error quotes a key.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use qd_kinds::fate::{TlsRole, TlsSecret};
use qd_model::kubernetes::{HeldCertificate, Secret};
use rcgen::{
    BasicConstraints, CertificateParams, DistinguishedName, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair,
    KeyUsagePurpose, PKCS_RSA_SHA256,
};
use serde_json::{Value, json};

use crate::{Error, Result};

/// The name of the authority's Secret, and of its namespace. A party's own namespace would expose the key to whoever
/// runs that party, and deleting a FateCluster can empty it.
pub(crate) const AUTHORITY: &str = "fate-authority";

const NAME_PREFIX: &str = "FATE federation authority";
const AUTHORITY_DAYS: i64 = 7300;
const CERTIFICATE_DAYS: i64 = 730;

pub(super) struct Authority {
    /// In PEM.
    certificate: String,
    issuer: Issuer<'static, KeyPair>,
}

impl Authority {
    /// A new authority. Its name has a random part, by which two are told apart.
    pub fn create(now: Timestamp) -> Result<Self> {
        let name = format!("{NAME_PREFIX} {}", &uuid::Uuid::new_v4().simple().to_string()[..8]);
        let (params, key) = (authority_params(&name, now), new_key()?);
        let certificate = params.self_signed(&key).map_err(not_made)?.pem();
        Ok(Self { certificate, issuer: Issuer::new(params, key) })
    }

    /// Reads back what [`Self::to_secret`] wrote.
    pub fn from_secret(secret: &Secret, now: Timestamp) -> Result<Self> {
        let unusable = |cause: &str| {
            Error::invalid(format!(
                "The Secret {AUTHORITY}/{AUTHORITY} {cause}. Restore it, or delete it and generate all certificates anew."
            ))
        };
        let text = |key| secret.value(key).and_then(|bytes| String::from_utf8(bytes).ok());
        let (HeldCertificate::Read(held), Some(certificate)) = (secret.certificate(), text("tls.crt")) else {
            return Err(unusable("holds no readable certificate"));
        };
        // The issuer's name is written anew, so it must be one that comes out the same.
        let name = held.subject.strip_prefix("CN=").filter(|name| name.starts_with(NAME_PREFIX));
        let name = name.ok_or_else(|| unusable("holds an authority that Quarterdeck did not make"))?;
        if held.ends <= now.as_second() {
            return Err(unusable("holds an authority that has expired"));
        }
        let key = text("tls.key").and_then(|pem| KeyPair::from_pem(&pem).ok());
        let key = key.ok_or_else(|| unusable("holds no readable key"))?;
        Ok(Self { certificate, issuer: Issuer::new(authority_params(name, now), key) })
    }

    pub fn to_secret(&self) -> Value {
        let values = [("tls.crt", self.certificate.clone()), ("tls.key", self.issuer.key().serialize_pem())];
        let mut secret = secret(AUTHORITY, AUTHORITY, values);
        secret["type"] = "kubernetes.io/tls".into();
        secret
    }

    /// The Secret, with a new key for each of its certificates.
    pub fn sign(&self, wanted: &TlsSecret, now: Timestamp) -> Result<Value> {
        use ExtendedKeyUsagePurpose::{ClientAuth, ServerAuth};

        let mut values = vec![(wanted.authority_key, self.certificate.clone())];
        for certificate in &wanted.certificates {
            let mut params = dated(&certificate.common_name, now, CERTIFICATE_DAYS);
            let names: Vec<_> = [&certificate.common_name].into_iter().chain(&wanted.hosts).cloned().collect();
            params.subject_alt_names = CertificateParams::new(names).map_err(not_made)?.subject_alt_names;
            params.is_ca = IsCa::ExplicitNoCa;
            params.use_authority_key_identifier_extension = true;
            params.key_usages = vec![KeyUsagePurpose::DigitalSignature, KeyUsagePurpose::KeyEncipherment];
            params.extended_key_usages = match certificate.role {
                TlsRole::Server => vec![ServerAuth],
                TlsRole::Client => vec![ClientAuth],
                TlsRole::Both => vec![ServerAuth, ClientAuth],
            };
            let key = new_key()?;
            values.push((certificate.certificate_key, params.signed_by(&key, &self.issuer).map_err(not_made)?.pem()));
            values.push((certificate.private_key, key.serialize_pem()));
        }
        Ok(secret(&wanted.namespace, wanted.name, values))
    }
}

/// RSA of 2048 bits in PKCS #8, as in KubeFATE's guides.
fn new_key() -> Result<KeyPair> {
    KeyPair::generate_for(&PKCS_RSA_SHA256).map_err(not_made)
}

fn authority_params(name: &str, now: Timestamp) -> CertificateParams {
    let mut params = dated(name, now, AUTHORITY_DAYS);
    params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
    params.key_usages = vec![KeyUsagePurpose::KeyCertSign, KeyUsagePurpose::CrlSign];
    params
}

/// It starts the day before, for machines whose clocks are behind.
fn dated(common_name: &str, now: Timestamp, days: i64) -> CertificateParams {
    let day = |days: i64| {
        let date = (now + SignedDuration::from_hours(24 * days)).to_zoned(TimeZone::UTC).date();
        rcgen::date_time_ymd(date.year().into(), date.month().unsigned_abs(), date.day().unsigned_abs())
    };
    let mut params = CertificateParams::default();
    (params.not_before, params.not_after) = (day(-1), day(days));
    params.distinguished_name = DistinguishedName::new();
    params.distinguished_name.push(DnType::CommonName, common_name);
    params
}

fn secret(namespace: &str, name: &str, values: impl IntoIterator<Item = (&'static str, String)>) -> Value {
    let data: BTreeMap<_, _> = values.into_iter().map(|(key, pem)| (key, BASE64_STANDARD.encode(pem))).collect();
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name, "namespace": namespace}, "data": data})
}

fn not_made(cause: rcgen::Error) -> Error {
    Error::failed(format!("A certificate could not be made: {cause}."))
}
