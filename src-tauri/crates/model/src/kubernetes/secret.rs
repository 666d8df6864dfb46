//! Secrets.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use qd_manifest::{FieldPath, Json};
use serde::Deserialize;
use serde_json::Value;

use super::config_map::changed_keys;
use crate::kubernetes::{Certificate, DataKeys, ObjectMeta, SECRET};
use crate::{Meta, Model, Pairs, ResourceType};

/// The field that a connection adds to a Secret that it listed without data, if it cannot tell the keys' names.
pub const KEY_COUNT: &str = "keyCount";

/// The type of a Secret that holds a certificate and its key.
pub const TLS_TYPE: &str = "kubernetes.io/tls";

/// Where a Secret keeps its holder's certificate: Kubernetes' own key, then those of FATE's charts.
const CERTIFICATE_KEYS: [&str; 4] = ["tls.crt", "server.crt", "broker.cert.pem", "proxy.cert.pem"];

/// A Secret. It has no `Debug`, so that its values cannot be logged.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Secret {
    pub metadata: ObjectMeta,
    #[serde(rename = "type")]
    pub secret_type: String,
    /// See [`KEY_COUNT`].
    pub key_count: Option<i64>,
    data: Pairs,
    string_data: Pairs,
}

/// What a Secret tells of the certificate under one of its keys.
#[derive(Debug, PartialEq)]
pub enum HeldCertificate {
    Absent,
    /// The Secret was listed or saved without its values.
    Withheld,
    /// The value is something else, such as a placeholder or encrypted text.
    Unreadable,
    Read(Certificate),
}

/// What is kept of a Secret. A certificate is public; no other value is kept.
#[derive(Debug)]
pub struct SecretSummary {
    pub secret_type: Box<str>,
    /// `None` where only their number is known.
    pub keys: Option<DataKeys>,
    pub certificate: HeldCertificate,
}

impl Secret {
    /// The certificate that it holds, whatever its type.
    pub fn certificate(&self) -> HeldCertificate {
        let mut held = CERTIFICATE_KEYS.iter().map(|key| self.certificate_at(key));
        match held.find(|held| *held != HeldCertificate::Absent) {
            Some(held) => held,
            None if self.key_count.is_some() && self.secret_type == TLS_TYPE => HeldCertificate::Withheld,
            None => HeldCertificate::Absent,
        }
    }

    /// The certificate under this key.
    pub fn certificate_at(&self, key: &str) -> HeldCertificate {
        match self.string_data.get(key).or(self.data.get(key)) {
            None => HeldCertificate::Absent,
            Some("") => HeldCertificate::Withheld,
            Some(_) => (self.value(key).and_then(|pem| Certificate::first_in(&pem)))
                .map_or(HeldCertificate::Unreadable, HeldCertificate::Read),
        }
    }

    /// The decoded value of a key.
    pub fn value(&self, key: &str) -> Option<Vec<u8>> {
        match self.string_data.get(key) {
            Some(text) => Some(text.as_bytes().to_vec()),
            None => BASE64_STANDARD.decode(self.data.get(key)?.split_whitespace().collect::<String>()).ok(),
        }
    }

    /// The keys that `new` adds, removes or gives another value, however each side encodes it.
    pub fn changed_keys(&self, new: &Self) -> Vec<String> {
        let [old, new] = [self, new].map(|secret| {
            let encoded = secret.string_data.iter().map(|(key, text)| (key, BASE64_STANDARD.encode(&**text)));
            secret.data.iter().map(|(key, value)| (key, value.split_whitespace().collect())).chain(encoded).collect()
        });
        changed_keys(&old, &new)
    }

    /// The value under a key, if it is text. Never put it in a message.
    pub fn text(&self, key: &str) -> Option<String> {
        let decoded = || String::from_utf8(BASE64_STANDARD.decode(self.data.get(key)?).ok()?).ok();
        self.string_data.get(key).map(str::to_owned).or_else(decoded)
    }

    /// `None` where only their number is known.
    pub fn keys(&self) -> Option<DataKeys> {
        self.key_count.is_none().then(|| DataKeys::of([&self.data, &self.string_data]))
    }
}

impl Model for Secret {
    const TYPE: ResourceType = ResourceType::new(SECRET, "v1", "secrets", "Secrets");
    const IS_SECRET: bool = true;
    const BASE64_SECRETS: Option<&str> = Some("data");
    type Summary = SecretSummary;

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) -> SecretSummary {
        SecretSummary { keys: self.keys(), certificate: self.certificate(), secret_type: self.secret_type.into() }
    }

    /// All but the few fields that are known to be harmless, since a misspelt or misshapen `stringData` holds values too.
    fn secret_fields(secret: &Value) -> Vec<FieldPath> {
        let is_harmless =
            |field: &str| ["apiVersion", "kind", "metadata", "type", "immutable", KEY_COUNT].contains(&field);
        let values = |(field, value): (&str, &Value)| match value {
            Value::Object(keys) => keys.keys().map(|key| FieldPath::root().key(field).key(key)).collect(),
            Value::Null => Vec::new(),
            _ => vec![FieldPath::root().key(field)],
        };
        secret.entries("").filter(|(field, _)| !is_harmless(field)).flat_map(values).collect()
    }
}
