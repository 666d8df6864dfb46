//! ResourceQuotas and LimitRanges, which bound what a namespace may use.

use serde::Deserialize;

use crate::kubernetes::{LIMIT_RANGE, ObjectMeta, RESOURCE_QUOTA};
use crate::{Meta, Model, Pairs, ResourceType};

/// A ResourceQuota.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ResourceQuota {
    pub metadata: ObjectMeta,
    pub spec: QuotaSpec,
    pub status: QuotaStatus,
}

/// A quota's limits.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct QuotaSpec {
    pub hard: Pairs,
}

/// How much of each limit is taken.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct QuotaStatus {
    pub used: Pairs,
}

impl Model for ResourceQuota {
    const TYPE: ResourceType =
        ResourceType::new(RESOURCE_QUOTA, "v1", "resourcequotas", "Resource quotas").short_name("quota");
    type Summary = ();

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) {}
}

/// A LimitRange.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LimitRange {
    pub metadata: ObjectMeta,
}

impl Model for LimitRange {
    const TYPE: ResourceType = ResourceType::new(LIMIT_RANGE, "v1", "limitranges", "Limit ranges").short_name("limits");
    type Summary = ();

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) {}
}
