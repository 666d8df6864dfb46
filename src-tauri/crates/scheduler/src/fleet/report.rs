//! A decision in the scheduler's own terms, as `qdeck preview fleet --json` prints it.

use std::collections::BTreeMap;

use qd_manifest::Json;
use qd_model::kubeadmiral::{Placement, Received, Stage, Workload};
use serde::Serialize;
use serde_json::Value;

use super::{ErrorCode, Fleet, FleetNote};

/// One workload's placement or error, with what each stage found.
#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub kind: String,
    pub namespace: String,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub placement: Option<Placement>,
    pub filtered: BTreeMap<String, Filtered>,
    pub scores: BTreeMap<String, BTreeMap<&'static str, i64>>,
    pub selected: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unschedulable: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<ErrorCode>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// The placement with the counts after overrides, where that differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sent: Option<Placement>,
    /// Absent where scheduling or an override fails.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub received: Option<BTreeMap<String, ReportedCopy>>,
    /// Its cause is among the warnings.
    #[serde(rename = "overrideError", skip_serializing_if = "std::ops::Not::not")]
    pub override_error: bool,
    pub warnings: Vec<FleetNote>,
}

/// What one cluster receives, less KubeAdmiral's own labels and annotations.
#[derive(Debug, Serialize)]
pub struct ReportedCopy {
    pub labels: Value,
    pub annotations: Value,
    pub spec: Value,
}

impl From<&Received> for ReportedCopy {
    fn from(Received { object, .. }: &Received) -> Self {
        let others = |field: &str| -> Value {
            let all = object.at("metadata").entries(field);
            all.filter(|(key, _)| !key.contains("kubeadmiral.io/")).map(|(key, value)| (key, value.clone())).collect()
        };
        Self { labels: others("labels"), annotations: others("annotations"), spec: object.at("spec").clone() }
    }
}

/// The plugin that rejected a cluster, and its reasons.
#[derive(Debug, Serialize)]
pub struct Filtered {
    pub plugin: &'static str,
    pub reasons: Vec<String>,
}

impl Report {
    /// Previews the workload.
    pub fn new(fleet: &Fleet, workload: &Workload) -> Self {
        let decision = fleet.preview(workload);
        let (delivery, sent) = (fleet.delivery(&decision), decision.sent());
        let is_delivered = decision.outcome.is_ok() && delivery.failures.is_empty();
        let copies = delivery.copies.iter().map(|(cluster, copy)| (cluster.clone(), ReportedCopy::from(&**copy)));
        let error = decision.outcome.as_ref().err();
        let mut report = Self {
            kind: workload.kind.name().to_owned(),
            namespace: decision.subject.map_or(&*workload.namespace, |subject| subject.namespace).to_owned(),
            name: workload.name.clone(),
            error: error.map(|error| error.code),
            detail: error.map(|error| error.message.clone()),
            sent: Some(sent).filter(|sent| is_delivered && decision.outcome.as_ref() != Ok(sent)),
            received: is_delivered.then(|| copies.collect()),
            override_error: !delivery.failures.is_empty(),
            placement: decision.outcome.ok(),
            warnings: decision.warnings,
            ..Self::default()
        };
        let Some((unit, trace)) = &decision.run else { return report };
        for (candidate, plugin, rejection) in &trace.rejected {
            let filtered = Filtered { plugin: plugin.name(), reasons: rejection.reasons(unit, candidate) };
            report.filtered.insert(candidate.cluster.name.clone(), filtered);
        }
        if trace.scores.len() == unit.pipeline.scores.len() {
            for (index, candidate) in trace.passed.iter().enumerate() {
                let scores =
                    unit.pipeline.scores.iter().zip(&trace.scores).map(|(plugin, all)| (plugin.name(), all[index]));
                report.scores.insert(candidate.cluster.name.clone(), scores.collect());
            }
        }
        report.selected = trace.selected.iter().map(|candidate| candidate.cluster.name.clone()).collect();
        report.unschedulable = trace.unschedulable(unit);
        report
    }
}
