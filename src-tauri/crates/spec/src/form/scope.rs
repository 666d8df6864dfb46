//! What a field's closures may look at.

use qd_manifest::{Edit, FieldPath, Json};
use qd_model::Snapshot;
use serde_json::Value;

/// The document that a form is laid over.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub document: &'a Value,
    pub snapshot: &'a Snapshot,
    /// Whether the document edits an object that is already stored.
    pub existing: bool,
    /// Where the document lands if it states no namespace.
    pub default_namespace: &'a str,
}

impl<'a> Context<'a> {
    /// For a new document, on a connection whose namespace is `default`.
    pub fn new(document: &'a Value, snapshot: &'a Snapshot) -> Self {
        Self { document, snapshot, existing: false, default_namespace: "default" }
    }
}

/// A field's place in its document.
pub struct Scope<'a> {
    pub document: &'a Value,
    pub snapshot: &'a Snapshot,
    pub existing: bool,
    pub default_namespace: &'a str,
    /// The group, list item or map entry that holds the field, so `here.text("type")` reads a sibling.
    pub here: &'a Value,
    pub here_path: &'a FieldPath,
    /// The field's own value; null where it is absent.
    pub value: &'a Value,
    pub path: &'a FieldPath,
}

impl<'a> Scope<'a> {
    pub(super) fn new(context: &Context<'a>, here_path: &'a FieldPath, path: &'a FieldPath) -> Self {
        let Context { document, snapshot, existing, default_namespace } = *context;
        let read = |path: &FieldPath| path.get(document).unwrap_or(&Value::Null);
        Self {
            document,
            snapshot,
            existing,
            default_namespace,
            here: read(here_path),
            here_path,
            value: read(path),
            path,
        }
    }

    /// The namespace that the document states, or else the one that it would land in.
    pub fn namespace(&self) -> &'a str {
        self.document
            .stated("metadata.namespace")
            .or(self.document.stated("namespace"))
            .unwrap_or(self.default_namespace)
    }

    /// The value so many steps above `here`: from an item of `ports`, `above(2)` is what holds `ports`.
    pub fn above(&self, steps: usize) -> &'a Value {
        let segments = self.here_path.segments();
        let path: FieldPath = segments[..segments.len().saturating_sub(steps)].iter().cloned().collect();
        path.get(self.document).unwrap_or(&Value::Null)
    }

    /// Sets a sibling of the field.
    pub fn set(&self, keys: &str, value: impl Into<Value>) -> Edit {
        Edit::set(self.here_path.field(keys), value)
    }

    /// Removes a sibling of the field.
    pub fn remove(&self, keys: &str) -> Edit {
        Edit::Remove { path: self.here_path.field(keys) }
    }
}
