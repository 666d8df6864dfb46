#![allow(unused_imports)]
use crate::{KnownType, ResourceType, Verb::*};
use qd_manifest::Json;
use serde_json::Value;

use super::*;
use crate::{Meta, Time, from_value};

pub(crate) const TYPES: &[KnownType] = &[
    KnownType {
        meta,
        secret_fields: passwords,
        ..KnownType::legacy(ResourceType::new(CLUSTER, "", "parties", "Parties"))
    },
    KnownType {
        meta: |job| {
            let action = job.text("method").trim_start_matches("Cluster").to_lowercase();
            let short: String = job.text("uuid").chars().take(8).collect();
            Meta {
                name: format!("{action}-{short}").into(),
                namespace: job.text("meta_data.namespace").into(),
                uid: job.text("uuid").into(),
                created: from_value::<Time>(job.at("CreatedAt")).0,
                ..Meta::default()
            }
        },
        ..KnownType::legacy(ResourceType::new(JOB, "", "deployjobs", "Deploy jobs").verbs(&[Delete]))
    },
    KnownType {
        meta: |chart| Meta {
            name: format!("{}-{}", chart.text("name"), chart.text("version")).into(),
            uid: chart.text("uuid").into(),
            created: from_value::<Time>(chart.at("CreatedAt")).0,
            ..Meta::default()
        },
        ..KnownType::legacy(ResourceType::new(CHART, "", "charts", "Charts").cluster_wide().verbs(&[Delete]))
    },
    KnownType {
        secret_fields: passwords,
        ..KnownType::legacy(ResourceType::new(FATE_CLUSTER, API_VERSION, "fateclusters", "FATE clusters"))
    },
    KnownType { ..KnownType::legacy(ResourceType::new(FATE_JOB, API_VERSION, "fatejobs", "FATE jobs")) },
    KnownType {
        secret_fields: passwords,
        ..KnownType::legacy(ResourceType::new(KUBEFATE, API_VERSION, "kubefates", "Kubefates"))
    },
];
fn meta(cluster: &Value) -> Meta {
    Meta {
        name: cluster.shown("name").into(),
        namespace: cluster.shown("namespace").into(),
        uid: cluster.text("status.uuid").into(),
        created: from_value::<Time>(cluster.at("status.created")).0,
        ..Meta::default()
    }
}
