//! What a login gives, and whether the server has accepted it.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;

use super::entries::UserEntry;

/// A token, a client certificate with its key, or both. The fields are named as a login plugin prints them.
#[derive(Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Grant {
    pub token: String,
    pub client_certificate_data: String,
    pub client_key_data: String,
}

impl Grant {
    /// Puts what it holds in place of the user's own credentials.
    pub fn apply_to(&self, user: &mut UserEntry) {
        if !self.token.is_empty() {
            user.token = self.token.as_str().into();
        }
        if !self.client_certificate_data.is_empty() {
            user.client_certificate_data = BASE64_STANDARD.encode(&self.client_certificate_data);
        }
        if !self.client_key_data.is_empty() {
            user.client_key_data = BASE64_STANDARD.encode(&self.client_key_data);
        }
    }
}

pub(super) struct Credential {
    pub grant: Grant,
    expires: Option<i64>,
    accepted: AtomicBool,
    refused: AtomicBool,
}

impl Credential {
    pub fn new(grant: Grant, expires: Option<i64>) -> Self {
        // With clock skew a new credential can look expired. It is then used until the server answers 401.
        let expires = expires.filter(|time| *time > jiff::Timestamp::now().as_second());
        Self { grant, expires, accepted: AtomicBool::new(false), refused: AtomicBool::new(false) }
    }

    pub fn has_expired(&self) -> bool {
        self.expires.is_some_and(|time| time <= jiff::Timestamp::now().as_second())
    }

    pub fn record_response(&self, accepted: bool) {
        (if accepted { &self.accepted } else { &self.refused }).store(true, Relaxed);
    }

    pub fn was_refused(&self) -> bool {
        self.refused.load(Relaxed)
    }

    /// A credential that the server never accepted is not renewed: the next would fail too, and each login may open a
    /// browser.
    pub fn needs_renewal(&self) -> bool {
        if self.was_refused() { self.accepted.load(Relaxed) } else { self.has_expired() }
    }
}
