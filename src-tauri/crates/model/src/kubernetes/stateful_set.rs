//! StatefulSets.

use std::ops::Range;

use serde::Deserialize;

use crate::kubernetes::{
    Claim, ClaimSummary, ObjectMeta, PodTemplate, ReplicaStatus, SERVICE, STATEFUL_SET, UpdateStrategy, WorkloadSummary,
};
use crate::{Dependency, Meta, Model, Purpose, ResourceType, Selector};

/// A StatefulSet.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct StatefulSet {
    pub metadata: ObjectMeta,
    pub spec: StatefulSetSpec,
    pub status: ReplicaStatus,
}

/// The numbered pods that a StatefulSet runs, and their claims.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct StatefulSetSpec {
    pub replicas: Option<i64>,
    pub ordinals: Ordinals,
    pub pod_management_policy: String,
    pub selector: Option<Selector>,
    pub service_name: String,
    pub template: PodTemplate,
    pub update_strategy: UpdateStrategy,
    pub volume_claim_templates: Vec<Claim>,
    #[serde(rename = "persistentVolumeClaimRetentionPolicy")]
    pub claim_retention: ClaimRetention,
}

/// The number of a StatefulSet's first pod.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Ordinals {
    pub start: i64,
}

/// Each is `Delete` or `Retain`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClaimRetention {
    pub when_deleted: String,
    pub when_scaled: String,
}

impl StatefulSetSpec {
    /// The numbers of its pods.
    pub fn pod_ordinals(&self) -> Range<i64> {
        self.ordinals.start..self.ordinals.start.saturating_add(self.replicas.unwrap_or(1))
    }

    /// Whether deleting the set deletes claims too.
    pub fn deletes_claims_when_deleted(&self) -> bool {
        self.claim_retention.when_deleted == "Delete" && !self.volume_claim_templates.is_empty()
    }

    /// Whether scaling the set down deletes claims too.
    pub fn deletes_claims_when_scaled(&self) -> bool {
        self.claim_retention.when_scaled == "Delete" && !self.volume_claim_templates.is_empty()
    }
}

impl Model for StatefulSet {
    const TYPE: ResourceType =
        ResourceType::new(STATEFUL_SET, "apps/v1", "statefulsets", "Stateful sets").short_name("sts");
    const POD_TEMPLATE: Option<&str> = Some("spec.template");
    type Summary = WorkloadSummary;

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn dependencies(&self) -> Vec<Dependency> {
        let mut all = self.spec.template.pod.dependencies();
        all.extend(Dependency::on(SERVICE, &self.spec.service_name, Purpose::PodNames));
        all.extend(self.spec.volume_claim_templates.iter().filter_map(Claim::class));
        all
    }

    fn summary(self) -> WorkloadSummary {
        let Self { spec, status, .. } = self;
        WorkloadSummary::new(spec.selector, &spec.template, spec.replicas.unwrap_or(1), status.ready_replicas)
            .with_template(|template| {
                let claims = spec.volume_claim_templates.iter();
                template.claims = claims.map(|claim| (claim.metadata.name.clone(), ClaimSummary::new(claim))).collect();
                template.first_ordinal = spec.ordinals.start;
            })
            .rolling_unless(spec.update_strategy.is_manual())
    }
}
