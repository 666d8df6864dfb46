//! Deployments, StatefulSets, DaemonSets and ReplicaSets.

use super::selectors::label_selector;
use super::syntax::{Syntax, decimal};
use super::{CONFLICT, FORMAT, Field, RANGE, REQUIRED, SELECTOR_MISMATCH, claim, pod};
use crate::{Edit, Json, Labels, Selector};

pub(super) fn replica_set(workload: &Field) {
    long_running(&workload.get("spec"), &[]);
}

pub(super) fn deployment(workload: &Field) {
    let spec = workload.get("spec");
    long_running(&spec, &[]);
    spec.not_negative(&["revisionHistoryLimit"]);
    let deadline = spec.int("progressDeadlineSeconds").unwrap_or(600);
    if deadline <= spec.int("minReadySeconds").unwrap_or(0).max(0) {
        let field = spec.given("progressDeadlineSeconds").unwrap_or_else(|| spec.get("minReadySeconds"));
        field
            .report(RANGE, format!("`progressDeadlineSeconds`, here {deadline}, must be more than `minReadySeconds`."));
    }
    if spec.text("strategy.type") == "Recreate" {
        return spec.forbid("strategy.rollingUpdate", "with the strategy `Recreate`");
    }
    let (unavailable, surge) =
        (spec.get("strategy.rollingUpdate.maxUnavailable"), spec.get("strategy.rollingUpdate.maxSurge"));
    if (share(&unavailable, true), share(&surge, false)) == (Some(0), Some(0)) {
        unavailable.report(CONFLICT, "With `maxUnavailable` and `maxSurge` both 0, no pod could ever be replaced.");
    }
}

pub(super) fn daemon_set(workload: &Field) {
    let spec = workload.get("spec");
    long_running(&spec, &[]);
    spec.not_negative(&["revisionHistoryLimit"]);
    if spec.text("updateStrategy.type") != "OnDelete" {
        let rolling = spec.get("updateStrategy.rollingUpdate");
        let (unavailable, surge) = (rolling.get("maxUnavailable"), rolling.get("maxSurge"));
        if (share(&unavailable, true).unwrap_or(1) == 0) == (share(&surge, true).unwrap_or(0) == 0) {
            let message = "Exactly one of `maxUnavailable` (1 by default) and `maxSurge` (0 by default) must be 0.";
            unavailable.report(CONFLICT, message);
        }
    }
}

pub(super) fn stateful_set(workload: &Field) {
    let spec = workload.get("spec");
    let claims = spec.items("volumeClaimTemplates");
    long_running(&spec, &claims.iter().map(|claim| claim.value.text("metadata.name")).collect::<Vec<_>>());
    for claim in &claims {
        claim.required_text("metadata.name", Syntax::Label);
        claim::spec(&claim.get("spec"));
    }
    spec.optional_text("serviceName", Syntax::Label);
    spec.not_negative(&["ordinals.start", "updateStrategy.rollingUpdate.partition"]);
    spec.gated("updateStrategy.rollingUpdate.maxUnavailable", "MaxUnavailableStatefulSet");
    if spec.text("updateStrategy.type") == "OnDelete" {
        spec.forbid("updateStrategy.rollingUpdate", "with the strategy `OnDelete`");
    }
}

fn long_running<'a>(spec: &Field<'a>, claims: &[&'a str]) {
    spec.not_negative(&["replicas", "minReadySeconds"]);
    if Selector::from_json(spec.at("selector")).is_some_and(|selector| selector.is_empty()) {
        spec.get("selector").report(REQUIRED, "The selector needs at least one label, under `matchLabels`.");
    }
    selects_template(spec);
    pod::template(&spec.get("template"), claims);
    if let Some(policy) = spec.filled("template.spec.restartPolicy").filter(|policy| policy.str() != "Always") {
        policy.correct(CONFLICT, "These pods always restart. For pods that finish, use a Job.", Some("Always"));
    }
    spec.forbid("template.spec.activeDeadlineSeconds", "on pods that always restart");
}

pub(super) fn selects_template(spec: &Field) {
    let (field, labels) = (spec.get("selector"), spec.get("template.metadata.labels"));
    let Some(selector) = Selector::from_json(&field) else {
        let mut finding = field.report(REQUIRED, "A selector is required, to say which pods belong to this workload.");
        if labels.is_object() {
            finding.with_fix(
                "Select the template's labels",
                [Edit::set(field.path().key("matchLabels"), labels.value.clone())],
            );
        }
        return;
    };
    label_selector(spec, "selector");
    if !selector.matches(&Labels::from_json(&labels)) {
        let message = format!("The pods' labels do not match the selector `{selector}`, so they would not be counted.");
        let mut finding = labels.report(SELECTOR_MISMATCH, message);
        if field.list("matchExpressions").is_empty() {
            let edits =
                field.entries("matchLabels").map(|(key, value)| Edit::set(labels.path().key(key), value.clone()));
            finding.with_fix("Give the pods the selector's labels", edits);
        }
    }
}

/// A count or a percentage, as its number. `None` if it is absent or wrong.
fn share(field: &Field, at_most_all: bool) -> Option<i64> {
    let Some(text) = field.as_str() else {
        field.within(0..=i64::MAX);
        return field.as_i64();
    };
    let percent = text.strip_suffix('%').and_then(decimal);
    match percent {
        None => field.correct(FORMAT, "Write a number without quotes, or a percentage such as 25%.", decimal(text)),
        Some(101..) if at_most_all => drop(field.report(RANGE, "This cannot be more than 100%.")),
        Some(_) => {}
    }
    percent
}
