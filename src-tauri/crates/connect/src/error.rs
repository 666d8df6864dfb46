//! The one error type that reaches users.

use std::error::Error as StdError;
use std::sync::Arc;
use std::{fmt, io, iter};

use qd_model::{ConnectionId, Finding, Key, KindId};
use serde::{Deserialize, Serialize};
use specta::Type;

/// The result of an operation that can fail with an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The class of an error. A code exists only where some caller reacts to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum ErrorCode {
    /// Nothing was sent, or a read got no answer.
    Unreachable,
    /// A write was sent and its answer lost: it may have happened.
    OutcomeUnknown,
    /// The credentials are missing, expired or refused.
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
    /// The user has locked the connection against writes.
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

/// Why a server refused a write, where [`ErrorCode`] does not tell and a caller reacts to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// The update changes a field that cannot change once it is set.
    ImmutableField,
    /// Another Service holds the cluster IP or the node port.
    AlreadyAllocated,
    /// A ResourceQuota refused it. Quotas are asked last, so every webhook and policy has let it pass.
    Quota,
    /// An action failed after it had begun to write.
    PartlyApplied,
}

/// A failed operation. `message` names the cause and the next step, and never holds a secret.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename = "Failure")]
pub struct Error {
    pub code: ErrorCode,
    pub message: String,
    pub connection: Option<ConnectionId>,
    pub findings: Vec<Finding>,
    /// What the server lacked, if that is why it refused a write.
    #[serde(skip)]
    pub missing: Option<Box<Missing>>,
    /// Why the server refused a write, if it is a reason that callers react to.
    #[serde(skip)]
    pub reason: Option<Reason>,
    #[serde(skip)]
    pub(crate) source: Option<Arc<Source>>,
}

/// The lower-level error behind an [`Error`].
#[derive(Debug)]
pub(crate) struct Source(Box<dyn StdError + Send + Sync>);

/// Most errors cannot be compared, and a status must not count as changed whenever the same request fails again.
impl PartialEq for Source {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl StdError for Error {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        Some(&*self.source.as_ref()?.0)
    }
}

/// `error` and the errors behind it, outermost first.
pub(crate) fn causes<'a>(error: &'a (dyn StdError + 'static)) -> impl Iterator<Item = &'a (dyn StdError + 'static)> {
    // `io::Error::source` skips the error that it wraps, which is where TLS errors are.
    iter::successors(Some(error), |&error| match error.downcast_ref::<io::Error>() {
        Some(error) => error.get_ref().map(|inner| inner as _),
        None => error.source(),
    })
}

/// The message of the innermost cause, or of the first [`Error`] on the way, since that is written for users.
pub(crate) fn root_cause(error: &(dyn StdError + 'static)) -> String {
    let ours = causes(error).find(|cause| cause.is::<Error>());
    ours.or_else(|| causes(error).last()).unwrap_or(error).to_string()
}

impl Error {
    /// An error with no findings, connection or source.
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            connection: None,
            findings: Vec::new(),
            missing: None,
            reason: None,
            source: None,
        }
    }

    /// An error of [`ErrorCode::Failed`].
    pub fn failed(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::Failed, message)
    }

    /// An error of [`ErrorCode::Invalid`].
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::Invalid, message)
    }

    /// An error of [`ErrorCode::NotFound`].
    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::NotFound, message)
    }

    /// Says that the connection does not offer `what`, such as "logs".
    pub fn unsupported(what: &str) -> Self {
        Self::new(ErrorCode::Unsupported, format!("This connection does not offer {what}."))
    }

    /// Keeps the underlying error as [`source`](StdError::source). `Debug` prints it, so it must hold no secret.
    pub fn with_source(self, source: impl Into<Box<dyn StdError + Send + Sync>>) -> Self {
        Self { source: Some(Arc::new(Source(source.into()))), ..self }
    }

    pub(crate) fn with_missing(self, missing: Missing) -> Self {
        Self { missing: Some(Box::new(missing)), ..self }
    }

    /// Names the connection on which the error happened.
    pub fn on(self, connection: &ConnectionId) -> Self {
        Self { connection: Some(connection.clone()), ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_source_is_kept_but_neither_shown_nor_serialised_nor_compared() {
        let plain = Error::failed("It cannot be read.");
        let caused = |kind: io::ErrorKind| plain.clone().with_source(io::Error::from(kind));
        let error = caused(io::ErrorKind::PermissionDenied);
        assert_eq!(
            error.source().unwrap().downcast_ref::<io::Error>().unwrap().kind(),
            io::ErrorKind::PermissionDenied
        );
        assert_eq!(error.to_string(), plain.message);
        assert_eq!(serde_json::to_value(&error).unwrap(), serde_json::to_value(&plain).unwrap());
        assert_eq!(error, caused(io::ErrorKind::NotFound));
    }
}
