//! ResourceClaims and ResourceSlices: the devices that pods ask for and that drivers offer.

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::kubernetes::{LocalReference, ObjectMeta, RESOURCE_CLAIM, RESOURCE_SLICE};
use crate::{Meta, Model, ResourceType};

const API_VERSION: &str = "resource.k8s.io/v1";

/// A ResourceClaim.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ResourceClaim {
    pub metadata: ObjectMeta,
    pub status: ResourceClaimStatus,
}

/// Whether a claim has its devices, and who may use them.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ResourceClaimStatus {
    pub allocation: Option<IgnoredAny>,
    pub reserved_for: Vec<LocalReference>,
}

/// A ResourceSlice.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ResourceSlice {
    pub metadata: ObjectMeta,
    pub spec: ResourceSliceSpec,
}

/// Whose devices a slice lists.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ResourceSliceSpec {
    pub node_name: String,
    pub driver: String,
    pub pool: LocalReference,
}

impl Model for ResourceClaim {
    const TYPE: ResourceType = ResourceType::new(RESOURCE_CLAIM, API_VERSION, "resourceclaims", "Resource claims");
    type Summary = ();

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) {}
}

impl Model for ResourceSlice {
    const TYPE: ResourceType =
        ResourceType::new(RESOURCE_SLICE, API_VERSION, "resourceslices", "Resource slices").cluster_wide();
    type Summary = ();

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) {}
}
