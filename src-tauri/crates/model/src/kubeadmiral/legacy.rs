#![allow(unused_imports)]
use super::*;
use crate::{KnownType, ResourceType, Verb::*};

pub(crate) const TYPES: &[KnownType] = &[
    KnownType {
        ..KnownType::legacy(
            ResourceType::new(CLUSTER, API_VERSION, "federatedclusters", "Member clusters")
                .cluster_wide()
                .short_name("fcluster"),
        )
    },
    KnownType {
        ..KnownType::legacy(ResourceType::new(POLICY, API_VERSION, "propagationpolicies", "Policies").short_name("pp"))
    },
    KnownType {
        ..KnownType::legacy(
            ResourceType::new(CLUSTER_POLICY, API_VERSION, "clusterpropagationpolicies", "Cluster policies")
                .cluster_wide()
                .short_name("cpp"),
        )
    },
    KnownType {
        ..KnownType::legacy(
            ResourceType::new(OVERRIDE_POLICY, API_VERSION, "overridepolicies", "Override policies").short_name("op"),
        )
    },
    KnownType {
        ..KnownType::legacy(
            ResourceType::new(PROFILE, API_VERSION, "schedulingprofiles", "Scheduling profiles")
                .cluster_wide()
                .short_name("sp"),
        )
    },
    KnownType {
        template: Some("spec.template"),
        ..KnownType::legacy(
            ResourceType::new(OBJECT, API_VERSION, "federatedobjects", "Federated objects").short_name("fo"),
        )
    },
    KnownType {
        ..KnownType::legacy(
            ResourceType::new(
                CLUSTER_OVERRIDE_POLICY,
                API_VERSION,
                "clusteroverridepolicies",
                "Cluster override policies",
            )
            .cluster_wide()
            .short_name("cop"),
        )
    },
    KnownType {
        template: Some("spec.template"),
        ..KnownType::legacy(
            ResourceType::new(CLUSTER_OBJECT, API_VERSION, "clusterfederatedobjects", "Cluster federated objects")
                .cluster_wide()
                .short_name("cfo"),
        )
    },
    KnownType {
        ..KnownType::legacy(
            ResourceType::new(COLLECTED, API_VERSION, "collectedstatuses", "Collected statuses").short_name("cs"),
        )
    },
    KnownType {
        ..KnownType::legacy(
            ResourceType::new(CLUSTER_COLLECTED, API_VERSION, "clustercollectedstatuses", "Cluster collected statuses")
                .cluster_wide()
                .short_name("ccs"),
        )
    },
    KnownType {
        ..KnownType::legacy(
            ResourceType::new(TYPE_CONFIG, API_VERSION, "federatedtypeconfigs", "Federated type configs")
                .cluster_wide()
                .short_name("ftc"),
        )
    },
    KnownType {
        secret_fields: |_| vec![qd_manifest::FieldPath::of("spec.tlsConfig.keyData")],
        ..KnownType::legacy(
            ResourceType::new(WEBHOOK, API_VERSION, "schedulerpluginwebhookconfigurations", "Scheduler webhooks")
                .cluster_wide(),
        )
    },
];
