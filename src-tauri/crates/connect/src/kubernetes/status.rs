//! The `Status` object, in which an API server says why a request failed.

use serde::Deserialize;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Status {
    /// `Success` or `Failure`.
    pub status: String,
    pub reason: String,
    pub message: String,
    pub details: Details,
}

/// The object that the status is about.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Details {
    /// The plural, despite its name: `namespaces`.
    pub kind: String,
    pub name: String,
    pub causes: Vec<Cause>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Cause {
    pub reason: String,
    pub field: String,
    pub message: String,
}

impl Status {
    pub fn cause(&self, reason: &str) -> Option<&Cause> {
        self.details.causes.iter().find(|cause| cause.reason == reason)
    }
}
