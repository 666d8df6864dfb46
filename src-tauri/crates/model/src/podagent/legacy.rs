#![allow(unused_imports)]
use crate::{KnownType, ResourceType, Verb::*};
use qd_manifest::Json;

use super::*;
use crate::Meta;

pub(crate) const TYPES: &[KnownType] = &[KnownType {
    meta: |agent| Meta {
        name: agent.stated("attributes.metadata.pod_id").unwrap_or(agent.text("endpoint")).into(),
        labels: flattened(agent.at("attributes.metadata.labels")).into_iter().collect(),
        ..Meta::default()
    },
    ..KnownType::legacy(ResourceType::new(POD, "", "pods", "Pods").cluster_wide().verbs(&[]))
}];
