//! Namespaces.

use serde::Deserialize;
use serde_json::Value;

use crate::kubernetes::{Conditions, NAMESPACE, ObjectMeta, remove_fields};
use crate::{Meta, Model, ResourceType};

/// On KubeAdmiral's namespace in a member: the uid of the FederatedCluster that it was created for.
pub const JOINED_AS: &str = "kubeadmiral.io/federated-cluster-uid";

/// What the store keeps of a namespace.
#[derive(Debug)]
pub struct NamespaceSummary {
    /// The uid of the FederatedCluster that stands for this cluster on a fleet's host.
    pub fleet_member: Option<Box<str>>,
}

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
    type Summary = NamespaceSummary;

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) -> NamespaceSummary {
        NamespaceSummary { fleet_member: self.metadata.annotations.get(JOINED_AS).map(Into::into) }
    }

    fn portable(mut namespace: Value) -> Value {
        remove_fields(&mut namespace, "/spec", &["finalizers"]);
        namespace
    }
}
