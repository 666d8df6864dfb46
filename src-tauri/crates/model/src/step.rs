//! A step is one write to one connection. A change is an ordered list of them, planned by pure code.

use qd_manifest::FieldPath;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{ConnectionId, Key, KindId};

/// One write to one connection.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub connection: ConnectionId,
    pub kind: KindId,
    pub operation: Operation,
    /// Fields of this step's body that an earlier step's result fills in.
    pub assigned: Vec<Assignment>,
    /// Present for a server-side apply: this is sent, and the operation says what it is expected to come to.
    #[serde(default)]
    pub manifest: Option<Manifest>,
    /// Present where the step puts back something that was there before.
    #[serde(default)]
    pub restores: Option<Restoration>,
    /// Present where an update is sent to the `scale` subresource: the one field that it sets.
    #[serde(default)]
    pub scales: Option<FieldPath>,
}

/// The fields that a file states of an object.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub value: Value,
    /// Whether to take over fields that another manager owns.
    pub force: bool,
}

/// What a connection needs, besides the body, to put an object back as it was.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Restoration {
    /// The key that the object had. In a folder it names the file.
    pub key: Option<Key>,
    /// The uid that the object had; empty where it had none.
    pub uid: String,
    /// What the connection noted when it made the write that is being reversed. Only it can read this.
    pub receipt: Option<Value>,
    /// The receipts of other deletes from the same file, which tell the order of documents that were gone together.
    #[serde(skip)]
    pub other_receipts: Vec<Value>,
    /// The object's `managedFields` before that write.
    pub managed_fields: Vec<Value>,
    /// Whether that write was a server-side apply.
    pub was_applied: bool,
}

/// An object as it is to be.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Body {
    pub value: Value,
    /// The user's own text of `value`, comments and all, for connections that store text.
    pub text: Option<String>,
}

/// What a step does to its object.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Operation {
    Create {
        body: Body,
    },
    /// Refused as a conflict unless the object is still `before`, which is what the connection last gave.
    Update {
        key: Key,
        before: Body,
        body: Body,
    },
    /// Refused as a conflict unless the object is still `before`, so that history keeps what was really deleted.
    Delete {
        key: Key,
        before: Body,
        /// Whether the objects that it owns stay.
        #[serde(default)]
        orphan: bool,
    },
    /// Something that only the connection knows how to do, such as `evict` or `prune`.
    Action {
        name: String,
        key: Option<Key>,
        arguments: Value,
    },
}

/// The receipt of an action that another action takes back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReverseAction {
    pub name: String,
    pub arguments: Value,
}

/// Copies a field of an earlier step's result, such as an owner's uid or a Service's IP.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assignment {
    pub from_step: usize,
    pub from: FieldPath,
    pub to: FieldPath,
}

impl Step {
    /// A step that takes no field from another.
    pub fn new(connection: ConnectionId, kind: KindId, operation: Operation) -> Self {
        Self { connection, kind, operation, assigned: Vec::new(), manifest: None, restores: None, scales: None }
    }
}

impl Operation {
    /// A delete that takes the object's dependents with it.
    pub fn delete(key: Key, before: Body) -> Self {
        Self::Delete { key, before, orphan: false }
    }
    /// `None` for a create, and for an action on a whole kind.
    pub fn key(&self) -> Option<&Key> {
        match self {
            Self::Create { .. } => None,
            Self::Update { key, .. } | Self::Delete { key, .. } => Some(key),
            Self::Action { key, .. } => key.as_ref(),
        }
    }

    /// The object that an update or a delete expects to find.
    pub fn before(&self) -> Option<&Body> {
        if let Self::Update { before, .. } | Self::Delete { before, .. } = self { Some(before) } else { None }
    }

    /// The object that a create or an update sends.
    pub fn body(&self) -> Option<&Body> {
        if let Self::Create { body } | Self::Update { body, .. } = self { Some(body) } else { None }
    }

    /// As [`Self::body`], for filling in assigned fields.
    pub fn body_mut(&mut self) -> Option<&mut Body> {
        if let Self::Create { body } | Self::Update { body, .. } = self { Some(body) } else { None }
    }
}

impl From<Value> for Body {
    fn from(value: Value) -> Self {
        Self { value, text: None }
    }
}
