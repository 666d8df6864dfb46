//! Namespaces.

use serde::Deserialize;
use serde_json::Value;

use crate::kubernetes::{Conditions, NAMESPACE, ObjectMeta, remove_fields};
use crate::{Meta, Model, ResourceType};

/// A Namespace.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Namespace {
    pub metadata: ObjectMeta,
    pub spec: NamespaceSpec,
    pub status: NamespaceStatus,
}

/// A namespace has finalizers here as well as in its metadata. Only `/finalize` changes these.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NamespaceSpec {
    pub finalizers: Vec<String>,
}

/// A namespace is `Active` or `Terminating`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NamespaceStatus {
    pub phase: String,
    /// Those that are true say what keeps a deleted namespace from going.
    pub conditions: Conditions,
}

impl Model for Namespace {
    const TYPE: ResourceType =
        ResourceType::new(NAMESPACE, "v1", "namespaces", "Namespaces").cluster_wide().short_name("ns");
    type Summary = ();

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) {}

    fn portable(mut namespace: Value) -> Value {
        remove_fields(&mut namespace, "/spec", &["finalizers"]);
        namespace
    }
}
