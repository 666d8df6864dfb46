//! Why a workload cannot be scheduled.

use serde::Serialize;

/// The cause of a [`SchedulingError`], as `qdeck` prints it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum ErrorCode {
    NoTypeConfig,
    PolicyNotFound,
    /// A policy that an API server would have refused.
    InvalidPolicy,
    ProfileNotFound,
    InvalidWorkload,
    SchedulingDisabled,
    InvalidProfile,
    PluginFailed,
}

/// A scheduling run that ends without a placement.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SchedulingError {
    pub code: ErrorCode,
    pub message: String,
}

impl SchedulingError {
    pub(super) fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    pub(super) fn plugin(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::PluginFailed, message)
    }

    pub(super) fn workload(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::InvalidWorkload, message)
    }
}
