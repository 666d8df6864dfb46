//! Mistakes in a propagation policy.

use std::collections::HashSet;

use qd_manifest::{Edit, FieldPath, Json};
use qd_model::kubeadmiral::{CLUSTER, Expression, Mode, PROFILE, PolicySpec, Strategy};
use qd_model::{Report, from_value_strict};
use qd_spec::RuleContext;
use serde_json::{Value, json};

use crate::kubeadmiral::rules::*;

pub(super) fn check(document: &Value, context: &RuleContext, report: &mut Report) {
    // A field of the wrong type is the schema's to report.
    let Ok(policy) = from_value_strict::<PolicySpec>(document.at("spec")) else { return };
    let spec = FieldPath::of("spec");
    affinity(&policy, report);
    shares(&policy, context, report);
    if policy.max_clusters.is_some_and(|count| count < 0) {
        report.add(BAD_MAX_CLUSTERS, spec.field("maxClusters"), "The most clusters to use cannot be negative.");
    }
    let profile = &policy.scheduling_profile;
    if !profile.is_empty() && is_missing(context, PROFILE, "", profile) {
        let message = format!("There is no scheduling profile named {profile}, so nothing will be scheduled.");
        report.add(MISSING, spec.field("schedulingProfile"), message);
    }
    if policy.triggers().is_none() && !policy.is_sticky() {
        let path = spec.field("reschedulePolicy");
        let message = "Without rescheduleWhen, KubeAdmiral stops reacting to taints, departing clusters and edits of this policy.";
        let restore = Edit::set(path.field("rescheduleWhen"), json!({"policyContentChanged": true}));
        report.add(TRIGGERS_OFF, path, message).with_fix("Keep reacting to them", [restore]);
    }
}

fn affinity(policy: &PolicySpec, report: &mut Report) {
    for (index, term) in policy.cluster_affinity.iter().enumerate() {
        let at = FieldPath::of("spec.clusterAffinity").index(index);
        let labels = term.match_expressions.iter().map(Expression::on_labels).enumerate();
        let fields = term.match_fields.iter().map(Expression::on_fields).enumerate();
        let all = labels.map(|found| ("matchExpressions", found)).chain(fields.map(|found| ("matchFields", found)));
        for (list, (position, checked)) in all {
            if let Err(why) = checked {
                let message = format!("{why}. The scheduler rejects every cluster that reaches this term.");
                report.add(BAD_TERM, at.field(list).index(position), message);
            }
        }
    }
}

fn shares(policy: &PolicySpec, context: &RuleContext, report: &mut Report) {
    let divides = policy.scheduling_mode == Mode::Divide;
    let spreads = divides && policy.replicas_strategy == Strategy::Spread;
    let weighted = policy.placement.iter().any(|placement| placement.preferences.weight.is_some());
    let mut seen = HashSet::new();
    for (index, placement) in policy.placement.iter().enumerate() {
        let (at, name, own) = (FieldPath::of("spec.placement").index(index), &placement.cluster, placement.preferences);
        let weight = at.field("preferences.weight");
        if !seen.insert(name) {
            report.add(REPEATED_CLUSTER, at.field("cluster"), format!("{name} is listed twice; the later values win."));
        } else if !name.is_empty() && is_missing(context, CLUSTER, "", name) {
            report.add(MISSING, at.field("cluster"), format!("The fleet has no member named {name}."));
        }
        if spreads && weighted && own.weight.is_none() {
            let message = format!("Other clusters have a weight, so {name} weighs 0 and gets only its minimum.");
            report.add(PARTIAL_WEIGHTS, weight.clone(), message).with_fix("Give it weight 1", [Edit::set(weight, 1)]);
        } else if !spreads && own.weight.is_some() {
            report.add(NO_EFFECT, weight, "Weights count only when replicas are divided and spread.");
        }
        if let (Some(min), Some(max)) = (own.min_replicas, own.max_replicas)
            && min > max
        {
            let message = format!("The minimum of {min} is above the maximum of {max}, and either may win.");
            report.add(MIN_ABOVE_MAX, at.field("preferences.minReplicas"), message);
        }
    }
}
