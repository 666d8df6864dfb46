#![allow(unused_imports)]
use super::*;
use crate::{KnownType, ResourceType, Verb::*};

pub(crate) const TYPES: &[KnownType] = &[
    KnownType {
        ..KnownType::legacy(ResourceType::new(STORAGE_CLUSTER, API_VERSION, "storageclusters", "Storage clusters"))
    },
    KnownType { ..KnownType::legacy(ResourceType::new(STORAGE_NODE, API_VERSION, "storagenodes", "Storage nodes")) },
];
