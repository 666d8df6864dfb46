//! The metadata, references and conditions that all Kubernetes kinds have in common.

use serde::Deserialize;
use serde_json::Value;

use crate::scalars::Stated;
use crate::{KindId, Labels, Meta, Owner, Pairs, Scalar, Time, from_value};

/// An object's `metadata`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ObjectMeta {
    pub name: String,
    pub namespace: String,
    pub uid: String,
    pub generation: Option<i64>,
    pub creation_timestamp: Time,
    pub deletion_timestamp: Option<Scalar>,
    pub labels: Pairs,
    pub annotations: Pairs,
    pub owner_references: Vec<ObjectReference>,
    pub finalizers: Vec<String>,
}

impl ObjectMeta {
    /// Reads a document's metadata and nothing else.
    pub fn of(document: &Value) -> Self {
        from_value(&document["metadata"])
    }
    /// The owner that controls the object.
    pub fn controller(&self) -> Option<&ObjectReference> {
        self.owner_references.iter().find(|owner| owner.controller)
    }

    /// Whether it has been deleted, and waits for its finalizers or its grace period.
    pub fn is_deleting(&self) -> bool {
        self.deletion_timestamp.is_some()
    }

    /// Whether cert-manager is asked to make the TLS Secrets that it names, and to make them again when they go.
    pub(crate) fn has_certificates_issued(&self) -> bool {
        let asks = ["cert-manager.io/issuer", "cert-manager.io/cluster-issuer", "kubernetes.io/tls-acme"];
        asks.iter().any(|annotation| self.annotations.get(annotation).is_some())
    }

    /// The stated namespace, or else `default`.
    pub fn namespace_or_default(&self) -> &str {
        self.namespace.stated().unwrap_or("default")
    }

    /// Whether this is a manifest that no server has seen, and so has no status to judge.
    pub fn is_saved_only<S: Default + PartialEq>(&self, status: &S) -> bool {
        self.uid.is_empty() && *status == S::default()
    }
}

impl From<&ObjectMeta> for Meta {
    fn from(metadata: &ObjectMeta) -> Self {
        let owner = metadata.controller().or(metadata.owner_references.first());
        Self {
            name: metadata.name.as_str().into(),
            namespace: metadata.namespace.as_str().into(),
            uid: metadata.uid.as_str().into(),
            labels: Labels::from(&metadata.labels),
            owner: owner.and_then(ObjectReference::owner).map(Owner::shared),
            created: metadata.creation_timestamp.0,
            deleting: metadata.is_deleting(),
        }
    }
}

/// A reference to another object. Each use fills in only some of the fields.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ObjectReference {
    pub api_version: String,
    pub kind: String,
    pub namespace: String,
    pub name: String,
    pub uid: String,
    pub controller: bool,
}

/// A reference to an object in the same namespace, whose kind follows from the field.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct LocalReference {
    pub name: Scalar,
}

impl ObjectReference {
    /// `None` if it states no kind.
    pub fn owner(&self) -> Option<Owner> {
        let kind = KindId::kubernetes(&self.api_version, self.kind.stated()?);
        Some(Owner { kind, name: self.name.as_str().into(), uid: self.uid.as_str().into() })
    }
}

/// One entry of `status.conditions`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Condition {
    #[serde(rename = "type")]
    pub name: String,
    /// `True`, `False` or `Unknown`.
    pub status: String,
    pub reason: String,
    pub message: String,
    pub last_transition_time: Time,
    /// Quartermaster's name for the transition time.
    pub time: Time,
}

impl Condition {
    /// False for `Unknown` too.
    pub fn is_true(&self) -> bool {
        self.status == "True"
    }
}

/// An object's `status.conditions`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Conditions(pub Vec<Condition>);

impl Conditions {
    /// The condition of this type.
    pub fn get(&self, name: &str) -> Option<&Condition> {
        self.0.iter().find(|condition| condition.name == name)
    }

    /// The condition of this type, if its status is `True`.
    pub fn holding(&self, name: &str) -> Option<&Condition> {
        self.get(name).filter(|condition| condition.is_true())
    }

    /// The condition of this type, if its status is `False`.
    pub fn failing(&self, name: &str) -> Option<&Condition> {
        self.get(name).filter(|condition| condition.status == "False")
    }
}

/// Removes keys from the map that a JSON pointer leads to, if there is one.
pub(crate) fn remove_fields(document: &mut Value, pointer: &str, keys: &[&str]) {
    if let Some(map) = document.pointer_mut(pointer).and_then(Value::as_object_mut) {
        map.retain(|key, _| !keys.contains(&key.as_str()));
    }
}
