//! The one error type that reaches users.

use qd_model::{ConnectionId, Finding, Key, KindId};
use serde::{Deserialize, Serialize};
use specta::Type;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A code exists only where some caller reacts to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum ErrorCode {
    /// Nothing was sent, or a read got no answer.
    Unreachable,
    /// A write was sent and its answer lost: it may have happened.
    OutcomeUnknown,
    SignIn,
    Forbidden,
    NotFound,
    /// The object changed since it was read, or its name is taken.
    Conflict,
    /// A server-side apply would change fields that another manager owns.
    FieldConflict,
    /// The address now leads to another cluster than the one that was meant.
    OtherCluster,
    /// The input was refused; `findings` says where, if that is known.
    Invalid,
    /// Refused for now, as by a disruption budget or a rate limit.
    TryLater,
    ReadOnly,
    Unsupported,
    Failed,
}

/// What a server names as missing when it refuses a write.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Missing {
    Kind(KindId),
    Object(KindId, Key),
    /// A field that a kind's schema does not declare, as its keys without any list's indexes.
    Field(KindId, Vec<String>),
}

/// `message` names the cause and the next step, and never holds a secret.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type, thiserror::Error)]
#[error("{message}")]
#[serde(rename = "Failure")]
pub struct Error {
    pub code: ErrorCode,
    pub message: String,
    pub connection: Option<ConnectionId>,
    pub findings: Vec<Finding>,
    #[serde(skip)]
    pub missing: Option<Box<Missing>>,
}

impl Error {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), connection: None, findings: Vec::new(), missing: None }
    }

    pub fn failed(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::Failed, message)
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::Invalid, message)
    }

    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::NotFound, message)
    }

    pub fn unsupported(what: &str) -> Self {
        Self::new(ErrorCode::Unsupported, format!("This connection does not offer {what}."))
    }

    pub(crate) fn for_lack_of(self, missing: Missing) -> Self {
        Self { missing: Some(Box::new(missing)), ..self }
    }

    pub fn on(self, connection: &ConnectionId) -> Self {
        Self { connection: Some(connection.clone()), ..self }
    }
}
