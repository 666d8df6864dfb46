//! Where a document keeps the keys of a cluster.yaml.

use qd_manifest::{Edit, FieldPath, Json};
use qd_model::fate::{PEERING_ANNOTATION, PEERING_KEY, Peering};
use serde_json::Value;

/// The two places where a cluster spec is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// A bare cluster.yaml.
    File,
    /// Under `spec.clusterSpec` of the operator's FateCluster.
    Resource,
}

impl Dialect {
    pub fn of(document: &Value) -> Self {
        if document.has("kind") { Self::Resource } else { Self::File }
    }

    pub(super) fn root(self) -> &'static str {
        match self {
            Self::File => "",
            Self::Resource => "spec.clusterSpec",
        }
    }

    /// The edit that stores a party's peering.
    pub fn set_peering(self, peering: &Peering) -> Edit {
        let value = serde_json::to_value(peering).unwrap_or_default();
        match self {
            Self::File => Edit::set(FieldPath::of(PEERING_KEY), value),
            Self::Resource => {
                Edit::set(FieldPath::of("metadata.annotations").key(PEERING_ANNOTATION), value.to_string())
            }
        }
    }

    /// Where the keys of a cluster.yaml are in this dialect.
    pub fn path(self, keys: &str) -> FieldPath {
        match (self, keys) {
            (Self::Resource, "name" | "namespace") => FieldPath::of("metadata").field(keys),
            _ => FieldPath::of(self.root()).field(keys),
        }
    }
}
