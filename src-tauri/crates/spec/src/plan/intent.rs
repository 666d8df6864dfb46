//! What the user asks for, before anything is known of the live objects.

use qd_manifest::{Edit, FieldPath};
use qd_model::step::Body;
use qd_model::{ClusterIdentity, ConnectionId, Key, KindId, Object, Reference};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// One thing that the user or a kind asks for. The planner turns it into steps.
#[derive(Clone, Debug, PartialEq)]
pub enum Intent {
    /// Each document is merged with the live object that it was opened from, or else created.
    /// `kind` is for documents that do not state theirs.
    Save {
        connection: ConnectionId,
        text: String,
        bases: Vec<Base>,
        kind: Option<KindId>,
        /// The cluster that the text was written for, where that is known.
        cluster: Option<ClusterIdentity>,
    },
    /// A document of a file, which has no base. A cluster applies it on the server; a folder takes it whole.
    Apply {
        connection: ConnectionId,
        kind: KindId,
        body: Body,
    },
    /// Creates a generated object, or lays it over the one of that name. A null removes a field.
    Put {
        connection: ConnectionId,
        kind: KindId,
        value: Value,
    },
    /// Edits the object as it is at the time of the review.
    Edit {
        reference: Reference,
        edits: Vec<Edit>,
    },
    /// Sets the number of replicas at `path`. A cluster is sent it through the `scale` subresource.
    Scale {
        reference: Reference,
        path: FieldPath,
        replicas: u32,
    },
    Delete {
        reference: Reference,
    },
    /// Deletes an object that an earlier apply made, unless another has taken its name.
    Prune {
        reference: Reference,
        uid: String,
        /// For a document, which has no uid: what we last wrote.
        written: Option<Body>,
    },
    /// Something that only the connection knows how to do, such as `evict` or `prune`.
    Action {
        connection: ConnectionId,
        kind: KindId,
        key: Option<Key>,
        name: String,
        arguments: Value,
    },
}

/// An object that a draft was opened from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Base {
    pub kind: KindId,
    pub key: Key,
    /// The one document that the editor first showed. What it leaves out, such as the status, stays as it is live.
    pub text: String,
    /// Empty where the object has none, and in drafts of format 1.
    #[serde(default)]
    pub uid: String,
}

impl Intent {
    /// Creates the documents of a text, which each state their kind.
    pub fn create(connection: ConnectionId, text: String) -> Self {
        Self::Save { connection, text, bases: Vec::new(), kind: None, cluster: None }
    }
    /// See [`Self::Put`].
    pub fn put(connection: &ConnectionId, object: Object) -> Self {
        Self::Put { connection: connection.clone(), kind: object.kind, value: object.value }
    }

    /// The connection that it is for.
    pub fn connection(&self) -> &ConnectionId {
        match self {
            Self::Save { connection, .. }
            | Self::Apply { connection, .. }
            | Self::Put { connection, .. }
            | Self::Action { connection, .. } => connection,
            Self::Edit { reference, .. }
            | Self::Scale { reference, .. }
            | Self::Delete { reference }
            | Self::Prune { reference, .. } => &reference.connection,
        }
    }
}
