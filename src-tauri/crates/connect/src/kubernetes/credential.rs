//! What a login gives, and whether the server has accepted it.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use serde_json::Value;

pub(super) struct Credential {
    /// The fields of a kubeconfig user that carry it.
    pub fields: Value,
    expires: Option<i64>,
    accepted: AtomicBool,
    refused: AtomicBool,
}

impl Credential {
    pub fn new(fields: Value, expires: Option<i64>) -> Self {
        // With clock skew a new credential can look expired. It is then used until the server answers 401.
        let expires = expires.filter(|time| *time > jiff::Timestamp::now().as_second());
        Self { fields, expires, accepted: AtomicBool::new(false), refused: AtomicBool::new(false) }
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
