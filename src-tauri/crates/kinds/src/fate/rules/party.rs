//! Upstream validates almost nothing, so these rules catch what would install and then fail.

mod engines;
mod environment;
mod fields;
pub mod ids;
mod resources;
mod routes;
#[cfg(test)]
mod tests;
mod unread;

use qd_manifest::{Edit, Json};
use qd_model::fate::{CLUSTER, FATE_CLUSTER};
use qd_model::{Finding, Report};
use qd_spec::RuleContext;
pub(super) use resources::{check_job, check_kubefate};
pub(super) use routes::check as check_routes;
use serde_json::Value;

use super::Party;
use super::cluster::{ClusterSpec, Dialect, Slot};
use super::federation::Federation;

/// The rules of a cluster.yaml or a FateCluster.
pub(super) fn check_cluster(document: &Value, context: &RuleContext, report: &mut Report) {
    let party = ClusterSpec::read(document);
    let mut own = Report { document: report.document, findings: Vec::new() };
    if party.dialect == Dialect::Resource {
        resources::check_cluster(&party, &mut own);
    }
    if party.dialect == Dialect::File || party.spec().is_object() {
        fields::check(&party, &mut own);
        engines::check(&party, &mut own);
        routes::check(&party, &mut own);
        unread::check(&party, &mut own);
        environment::check(&party, context, &mut own);
        across_parties(&party, context, &mut own);
    }
    if party.dialect == Dialect::Resource {
        resources::check_types(document, &mut own);
    }
    report.findings.append(&mut own.findings);
}

/// The connection's other parties come before those of the input, so that the input is what gets blamed.
fn across_parties(party: &ClusterSpec, context: &RuleContext, report: &mut Report) {
    let given: Vec<_> = (0..)
        .zip(context.documents)
        .filter(|(_, object)| object.kind == CLUSTER || object.kind == FATE_CLUSTER)
        .map(|(position, object)| (position, ClusterSpec::read(&object.value)))
        .collect();
    let is_given = |stored: &ClusterSpec| {
        given.iter().any(|(_, spec)| spec.name == stored.name && spec.namespace == stored.namespace)
    };
    let stored = [CLUSTER, FATE_CLUSTER].into_iter().flat_map(|kind| context.snapshot.legacy_summaries::<Party>(kind));
    let mut specs: Vec<_> = stored.map(|(_, stored)| &stored.spec).filter(|spec| !is_given(spec)).collect();
    let mut own = None;
    for (position, spec) in &given {
        if *position == report.document {
            own = Some(specs.len());
        }
        specs.push(spec);
    }
    let own = own.unwrap_or_else(|| {
        specs.push(party);
        specs.len() - 1
    });
    for fault in Federation::new(specs).faults().into_iter().filter(|fault| fault.finding.document as usize == own) {
        let finding = Finding { document: report.document, ..fault.finding };
        if !report.findings.contains(&finding) {
            report.findings.push(finding);
        }
    }
}

/// Offers the allowed value that the field most resembles.
fn suggest(finding: &mut Finding, slot: &Slot, allowed: &[&str]) {
    let typed = slot.value.shown("").to_lowercase();
    let likeness = |value: &&&str| (strsim::jaro_winkler(&typed, &value.to_lowercase()) * 100.0) as u32;
    if let Some(closest) = allowed.iter().rev().max_by_key(likeness) {
        finding.with_fix(format!("Use {closest}"), [Edit::set(slot.path.clone(), *closest)]);
    }
}
