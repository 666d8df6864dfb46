//! A step is one write to one connection. A change is an ordered list of them, planned by pure code.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{ConnectionId, FieldPath, Key, KindId};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub connection: ConnectionId,
    pub kind: KindId,
    pub operation: Operation,
    /// Fields of this step's body that an earlier step's result fills in.
    pub assigned: Vec<Assignment>,
}

/// An object as it is to be.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Body {
    pub value: Value,
    /// The user's own text of `value`, comments and all, for connections that store text.
    pub text: Option<String>,
}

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
    /// Refused as a conflict where another object has taken the key since `before` was read.
    Delete {
        key: Key,
        before: Body,
    },
    /// Something that only the connection knows how to do, such as `evict` or `prune`.
    Action {
        name: String,
        key: Option<Key>,
        arguments: Value,
    },
}

/// Copies a field of an earlier step's result, such as an owner's uid or a Service's IP.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assignment {
    pub from_step: usize,
    pub from: FieldPath,
    pub to: FieldPath,
}

impl Step {
    pub fn new(connection: ConnectionId, kind: KindId, operation: Operation) -> Self {
        Self { connection, kind, operation, assigned: Vec::new() }
    }
}

impl Operation {
    pub fn key(&self) -> Option<&Key> {
        match self {
            Self::Create { .. } => None,
            Self::Update { key, .. } | Self::Delete { key, .. } => Some(key),
            Self::Action { key, .. } => key.as_ref(),
        }
    }

    pub fn before(&self) -> Option<&Body> {
        if let Self::Update { before, .. } | Self::Delete { before, .. } = self { Some(before) } else { None }
    }

    pub fn body(&self) -> Option<&Body> {
        if let Self::Create { body } | Self::Update { body, .. } = self { Some(body) } else { None }
    }

    pub fn body_mut(&mut self) -> Option<&mut Body> {
        if let Self::Create { body } | Self::Update { body, .. } = self { Some(body) } else { None }
    }
}

impl From<Value> for Body {
    fn from(value: Value) -> Self {
        Self { value, text: None }
    }
}
