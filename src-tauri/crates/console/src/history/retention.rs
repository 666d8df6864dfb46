//! How long history is kept.

use serde::{Deserialize, Serialize};
use specta::Type;

/// How long changes are kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Retention {
    /// `None` keeps history for ever.
    pub days: Option<u32>,
}

impl Default for Retention {
    fn default() -> Self {
        Self { days: Some(90) }
    }
}
