//! An edit is a path and what happens there. Forms, fixes and `qdeck set` all speak it.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use specta::Type;

use crate::FieldPath;

/// Values travel as JSON text, so that a 64-bit integer never becomes a JavaScript number.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(tag = "op", rename_all = "camelCase")]
pub enum Edit {
    /// Creates missing parents. An index one past a list's end appends.
    Set { path: FieldPath, json: String },
    /// Does nothing where the field is absent.
    Remove { path: FieldPath },
    /// Renames the last key of `path`, keeping its value and its place.
    Rename { path: FieldPath, key: String },
}

impl Edit {
    pub fn set(path: FieldPath, value: impl Into<Value>) -> Self {
        Self::Set { path, json: value.into().to_string() }
    }

    pub fn path(&self) -> &FieldPath {
        match self {
            Self::Set { path, .. } | Self::Remove { path } | Self::Rename { path, .. } => path,
        }
    }
}
