//! One object of a comparison.

use qd_connect::Manifest;
use qd_model::{Key, KindId, Note, NoteLevel};
use serde_json::Value;

use super::view::Drift;

pub(super) struct Item {
    pub kind: KindId,
    pub namespace: String,
    pub name: String,
    pub drift: Drift,
    pub summary: String,
    pub notes: Vec<Note>,
    /// `None` for an object that is only in the cluster.
    pub document: Option<Manifest>,
    /// The uid of the object in the cluster, if one was found.
    pub uid: Option<String>,
    /// Kept only where the two differ.
    pub versions: Option<Versions>,
    /// Between two connections, the source's object and the target's. The three fields above are then empty.
    pub held: [Option<Held>; 2],
}

/// An object as one of two compared connections holds it.
pub(super) struct Held {
    pub key: Key,
    pub uid: String,
    /// Whether a controller or the cluster keeps it.
    pub is_controlled: bool,
    /// Without what belongs to its cluster.
    pub value: Value,
}

/// A live object, and what applying its document would make of it.
pub(super) struct Versions {
    pub live: Value,
    pub applied: Value,
}

impl Item {
    pub fn new(kind: KindId, namespace: String, name: String, drift: Drift) -> Self {
        let (summary, notes) = (String::new(), Vec::new());
        Self {
            kind,
            namespace,
            name,
            drift,
            summary,
            notes,
            document: None,
            uid: None,
            versions: None,
            held: [None, None],
        }
    }

    /// The item as one that could not be compared, for this reason.
    pub fn unknown(mut self, reason: impl Into<String>) -> Self {
        (self.drift, self.summary) = (Drift::Unknown, reason.into());
        self.notes.insert(0, Note::new(NoteLevel::Unchecked, &self.summary));
        self
    }

    /// Its key in the cluster.
    pub fn key(&self) -> Key {
        Key::named(&self.namespace, &self.name)
    }

    pub fn can_apply(&self) -> bool {
        matches!(self.drift, Drift::Differs | Drift::Missing | Drift::OnlyThere)
    }
}
