//! How much of a kind is known, and why a list cannot be taken as whole.

use std::fmt;

use serde::Serialize;
use specta::Type;

use crate::{KindId, catalog};

/// How much of a kind a snapshot holds. Only with `Complete` does a missing object not exist.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum Availability {
    Complete,
    /// The user may read only some namespaces, and those are here.
    Partial,
    Loading,
    /// As last seen, before the connection was interrupted.
    Stale,
    Forbidden,
    Failed,
    /// The connection does not serve the kind, or nobody asked for it.
    #[default]
    Absent,
}

/// Why no total and no absence can be stated of a kind. It reads as a clause: "pods are still loading".
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Incomplete {
    pub kind: KindId,
    pub availability: Availability,
}

impl fmt::Display for Incomplete {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let things = catalog::find(&self.kind)
            .map_or_else(|| format!("{} objects", self.kind.name()), |known| known.title.to_lowercase());
        match self.availability {
            Availability::Partial => write!(out, "you may list {things} in some namespaces only"),
            Availability::Loading => write!(out, "{things} are still loading"),
            Availability::Stale => write!(out, "{things} may be out of date"),
            Availability::Forbidden => write!(out, "you may not list {things}"),
            Availability::Failed => write!(out, "{things} could not be read"),
            Availability::Absent | Availability::Complete => write!(out, "{things} were not read"),
        }
    }
}

impl std::error::Error for Incomplete {}
