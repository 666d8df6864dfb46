//! LimitRanges, which give defaults and bounds to each container, pod and claim of a namespace.

use serde::Deserialize;

use crate::kubernetes::{LIMIT_RANGE, ObjectMeta};
use crate::{Meta, Model, Pairs, ResourceType};

/// A LimitRange.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LimitRange {
    pub metadata: ObjectMeta,
    pub spec: LimitRangeSpec,
}

/// A limit range's rules.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LimitRangeSpec {
    pub limits: Vec<LimitRangeItem>,
}

/// The defaults and bounds for one type of thing.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LimitRangeItem {
    /// `Container`, `Pod` or `PersistentVolumeClaim`.
    #[serde(rename = "type")]
    pub applies_to: String,
    pub min: Pairs,
    pub max: Pairs,
    /// The default limits.
    pub default: Pairs,
    pub default_request: Pairs,
    pub max_limit_request_ratio: Pairs,
}

impl Model for LimitRange {
    const TYPE: ResourceType = ResourceType::new(LIMIT_RANGE, "v1", "limitranges", "Limit ranges").short_name("limits");
    type Summary = LimitRangeSpec;

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    /// The rules as the server stores them, with the defaults that it derives from the bounds.
    fn summary(mut self) -> LimitRangeSpec {
        for item in self.spec.limits.iter_mut().filter(|item| item.applies_to == "Container") {
            item.default.fill_from(&item.max);
            item.default_request.fill_from(&item.default);
            item.default_request.fill_from(&item.min);
        }
        self.spec
    }
}
