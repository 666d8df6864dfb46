//! A decision in the scheduler's own terms, as `qdeck preview fleet --json` prints it.

use std::collections::BTreeMap;

use qd_model::kubeadmiral::{Placement, Stage, Workload};
use serde::Serialize;

use super::{Decision, ErrorCode, FleetNote};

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
    pub warnings: Vec<FleetNote>,
}

/// The plugin that rejected a cluster, and its reasons.
#[derive(Debug, Serialize)]
pub struct Filtered {
    pub plugin: &'static str,
    pub reasons: Vec<String>,
}

impl Report {
    /// `decision` is the preview of `workload`.
    pub fn new(workload: &Workload, decision: Decision) -> Self {
        let error = decision.outcome.as_ref().err();
        let mut report = Self {
            kind: workload.kind.name().to_owned(),
            namespace: decision.subject.map_or(&*workload.namespace, |subject| subject.namespace).to_owned(),
            name: workload.name.clone(),
            error: error.map(|error| error.code),
            detail: error.map(|error| error.message.clone()),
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
