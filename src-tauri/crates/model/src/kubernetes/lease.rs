//! Leases, by which nodes report that they live and controllers elect a leader.

use serde::Deserialize;

use crate::kubernetes::{LEASE, ObjectMeta};
use crate::{Meta, Model, ResourceType};

/// A Lease.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Lease {
    pub metadata: ObjectMeta,
    pub spec: LeaseSpec,
}

/// Who holds a lease.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LeaseSpec {
    pub holder_identity: String,
}

impl Model for Lease {
    const TYPE: ResourceType = ResourceType::new(LEASE, "coordination.k8s.io/v1", "leases", "Leases");
    type Summary = ();

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) {}
}
