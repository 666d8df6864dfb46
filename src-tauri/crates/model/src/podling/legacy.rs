#![allow(unused_imports)]
use crate::{KnownType, ResourceType, Verb::*};
use qd_manifest::Json;
use serde_json::Value;

use super::*;
use crate::{Labels, Meta};

pub(crate) const TYPES: &[KnownType] = &[
    KnownType {
        meta: |it| meta(it, NODE, "hostname"),
        portable: |it| request::portable(NODE, &it),
        ..KnownType::legacy(ResourceType::new(NODE, "", "nodes", "Nodes").cluster_wide().verbs(&[]))
    },
    KnownType {
        meta: |it| meta(it, POD, "name"),
        portable: |it| request::portable(POD, &it),
        ..KnownType::legacy(ResourceType::new(POD, "", "pods", "Pods").verbs(&[Create, Delete]))
    },
    KnownType {
        meta: |it| meta(it, TASK, "name"),
        portable: |it| request::portable(TASK, &it),
        ..KnownType::legacy(ResourceType::new(TASK, "", "tasks", "Tasks").cluster_wide().verbs(&[Create]))
    },
    KnownType {
        meta: |it| meta(it, SERVICE, "name"),
        portable: |it| request::portable(SERVICE, &it),
        ..KnownType::legacy(ResourceType::new(SERVICE, "", "services", "Services").short_name("svc"))
    },
    KnownType {
        meta: |it| meta(it, ENDPOINTS, "serviceName"),
        portable: |it| request::portable(ENDPOINTS, &it),
        ..KnownType::legacy(ResourceType::new(ENDPOINTS, "", "endpoints", "Endpoints").verbs(&[]))
    },
];
fn meta(object: &Value, kind: &str, name: &str) -> Meta {
    Meta {
        name: object.text(name).into(),
        namespace: object.text("namespace").into(),
        uid: object.text(id_field(kind)).into(),
        labels: Labels::from_json(object.at("labels")),
        created: crate::from_value::<crate::Time>(object.at("createdAt")).into(),
        ..Meta::default()
    }
}
