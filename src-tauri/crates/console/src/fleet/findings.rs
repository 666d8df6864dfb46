//! Overrides that would fail for a workload, as findings in the documents that bring that about.

use std::collections::HashSet;

use qd_kinds::kubeadmiral::rules::{MISSING, OVERRIDE_FAILS, OVERRIDE_INVALID, OVERRIDE_MAY_FAIL};
use qd_kinds::registry;
use qd_manifest::{FieldPath, Json};
use qd_model::kubeadmiral::annotations::{CLUSTER_OVERRIDE_LABEL, OVERRIDE_LABEL};
use qd_model::kubeadmiral::{
    self as ka, Delivery, OverrideFault, OverrideOrigin, Received, Workload, names_override_policy,
};
use qd_model::wording::abridged;
use qd_model::{Finding, Key, Labels, Object, Report, Rule, Severity, Snapshot};
use qd_scheduler::fleet::{Fleet, before_and_after};

use super::outlook;
use super::override_impact::{is_override_policy, names};
use super::validity::Baseline;

/// Something that goes wrong with one workload's overrides.
struct Flaw {
    rule: &'static Rule,
    origin: OverrideOrigin,
    message: String,
}

fn is_overridden(object: &Object) -> bool {
    object.kind.group() != ka::GROUP && names_override_policy(&Labels::from_json(object.value.at("metadata.labels")))
}

fn bears_on_overrides(object: &Object) -> bool {
    is_overridden(object) || is_override_policy(&object.kind) || outlook::affects_scheduling(&object.kind)
}

/// The kinds that [`add_findings`] looks up for these documents.
pub(crate) fn reads(objects: &[Object]) -> Vec<&'static str> {
    if objects.iter().any(bears_on_overrides) { outlook::reads() } else { Vec::new() }
}

/// Adds the findings about overrides among documents that stand alone.
pub fn add_offline_findings(findings: &mut Vec<Finding>, objects: &[Object]) {
    add_findings(findings, objects, None, false);
}

/// Adds a finding for each override that would fail once the documents are saved, unless its field has an error already.
pub(crate) fn add_findings(findings: &mut Vec<Finding>, objects: &[Object], stored: Option<&Snapshot>, live: bool) {
    if !objects.iter().any(bears_on_overrides) {
        return;
    }
    let nothing = Snapshot::closed([]);
    let snapshot = stored.unwrap_or(&nothing);
    // Manifests without the fleet's members may well leave out its policies too.
    let is_host = snapshot.serves(ka::CLUSTER) || objects.iter().any(|object| object.kind == ka::CLUSTER);
    let mut add = |document: usize, path: FieldPath, flaw: Flaw| {
        let is_known = |own: &Finding| {
            let is_as_bad = own.severity == Severity::Error || own.rule == flaw.rule.id;
            own.document as usize == document && is_as_bad && own.path.starts_with(&path)
        };
        if (is_host || flaw.rule.id != MISSING.id) && !findings.iter().any(is_known) {
            let mut report = Report { document: document as u32, findings: Vec::new() };
            report.add(flaw.rule, path, flaw.message);
            findings.append(&mut report.findings);
        }
    };
    let numbered = || objects.iter().enumerate();
    let written: Vec<_> =
        numbered().filter(|(_, it)| is_overridden(it)).map(|(at, it)| (at, Workload::read(&it.value))).collect();
    let causes: Vec<_> = numbered().filter(|(_, it)| it.kind.group() == ka::GROUP).collect();
    let holder = |origin: &OverrideOrigin| {
        causes.iter().find(|(_, it)| it.kind == origin.kind && it.key == origin.key()).map(|(at, _)| *at)
    };
    let settings = outlook::settings(snapshot, live);
    before_and_after(snapshot, settings, (objects, &[]), registry::entry, |before, after| {
        for (own, workload) in &written {
            for flaw in flaws(after, workload, &after.delivery(&after.preview(workload))) {
                let label =
                    if flaw.origin.kind == ka::OVERRIDE_POLICY { OVERRIDE_LABEL } else { CLUSTER_OVERRIDE_LABEL };
                match holder(&flaw.origin) {
                    Some(policy) => add(policy, flaw.origin.path.clone(), flaw),
                    None => add(*own, FieldPath::of("metadata.labels").key(label), flaw),
                }
            }
        }
        let written: HashSet<_> = written.iter().map(|(_, it)| (&it.kind, &it.namespace, &it.name)).collect();
        for workload in after.overridden().0 {
            let is_stored = !written.contains(&(&workload.kind, &workload.namespace, &workload.name));
            let Some((cause, _)) = causes.iter().find(|(_, it)| is_stored && concerns(it, workload)) else { continue };
            let all = |fleet: &Fleet| {
                let deliveries = [fleet.delivery_as_placed(workload), fleet.delivery(&fleet.preview(workload))];
                let distinct = if deliveries[0] == deliveries[1] { 1 } else { 2 };
                deliveries[..distinct].iter().flat_map(|delivery| flaws(fleet, workload, delivery)).collect::<Vec<_>>()
            };
            for flaw in all(after) {
                match holder(&flaw.origin) {
                    Some(policy) => add(policy, flaw.origin.path.clone(), flaw),
                    None if all(before).iter().any(|old| old.origin == flaw.origin && old.rule.id == flaw.rule.id) => {}
                    None => add(*cause, FieldPath::of("spec"), flaw),
                }
            }
        }
    });
}

/// Whether saving this object of KubeAdmiral's can change what a workload's clusters receive.
fn concerns(object: &Object, workload: &Workload) -> bool {
    let is_its_policy = workload.policy(true).is_some_and(|(kind, name)| {
        let namespace = if kind == ka::POLICY { workload.namespace.as_str() } else { "" };
        object.kind == kind && object.key == Key::named(namespace, name)
    });
    is_its_policy || names(workload, object) || [ka::CLUSTER, ka::PROFILE].contains(&&*object.kind)
}

fn flaws(fleet: &Fleet, workload: &Workload, delivery: &Delivery) -> Vec<Flaw> {
    let title = format!("{} {}", workload.kind.name(), workload.name);
    let rules = fleet.override_rules(workload);
    let mut baseline = None;
    let mut invalid = |rule: &'static Rule, copy: &Received, clusters: &str| -> Vec<Flaw> {
        if copy.steps.iter().all(|step| step.origin.is_none()) {
            return Vec::new();
        }
        let defects = baseline.get_or_insert_with(|| Baseline::new(&workload.kind, rules.template())).defects(copy);
        let own = defects.into_iter().filter(|defect| defect.is_error()).filter_map(|defect| {
            let origin = defect.origin.clone()?;
            Some(Flaw {
                rule,
                message: format!("{origin} makes {title} invalid for {clusters}. {}", defect.describe()),
                origin,
            })
        });
        own.collect()
    };
    let mut all = Vec::new();
    for failure in delivery.failures.iter().filter(|failure| failure.fault != OverrideFault::Unknown) {
        let rule = if failure.fault == OverrideFault::Missing { MISSING } else { OVERRIDE_FAILS };
        all.push(Flaw { rule, origin: failure.origin.clone(), message: format!("{title}: {failure}") });
    }
    for (clusters, copy) in delivery.groups() {
        all.extend(invalid(OVERRIDE_INVALID, copy, &abridged(clusters, 4)));
    }
    if delivery.copies.is_empty() && delivery.failures.is_empty() {
        // Manifests seldom come with their fleet's clusters.
        for (outcome, is_certain) in rules.in_supposed_clusters() {
            let or_doubt = |rule| if is_certain && !fleet.has_members() { rule } else { OVERRIDE_MAY_FAIL };
            match outcome {
                Ok(copy) => all.extend(invalid(or_doubt(OVERRIDE_INVALID), &copy, "the clusters that it reaches")),
                Err(failure) => all.push(Flaw {
                    rule: or_doubt(OVERRIDE_FAILS),
                    message: format!("{title}: {failure}"),
                    origin: failure.origin,
                }),
            }
        }
    }
    all
}
