//! Deployments, StatefulSets, DaemonSets, ReplicaSets and ReplicationControllers.

use qd_manifest::{Edit, Json};
use qd_model::{Labels, Selector};

use super::selectors::label_selector;
use super::syntax::decimal;
use super::{CONFLICT, FORMAT, Field, RANGE, REQUIRED, SELECTOR_MISMATCH, pod};

pub(crate) fn long_running<'a>(spec: &Field<'a>, claims: &[&'a str]) {
    if Selector::from_json(spec.at("selector")).is_some_and(|selector| selector.is_empty()) {
        spec.get("selector").report(REQUIRED, "The selector needs at least one label, under `matchLabels`.");
    }
    selects_template(spec);
    restarting_pods(spec, claims);
}

/// Its selector is a plain map, and is the template's labels unless it is stated.
pub(crate) fn replication_controller(controller: &Field) {
    let spec = controller.get("spec");
    let (selector, labels) = (Selector::from_map(spec.at("selector")), spec.get("template.metadata.labels"));
    if selector.is_empty() && labels.entries("").next().is_none() {
        spec.get("selector").report(REQUIRED, "A selector is required, unless the pod template has labels.");
    } else if !selector.matches(&Labels::from_json(&labels)) {
        labels.report(SELECTOR_MISMATCH, mismatch(&selector));
    }
    restarting_pods(&spec, &[]);
}

fn mismatch(selector: &Selector) -> String {
    format!("The pods' labels do not match the selector `{selector}`, so they would not be counted.")
}

fn restarting_pods<'a>(spec: &Field<'a>, claims: &[&'a str]) {
    spec.not_negative(&["replicas", "minReadySeconds"]);
    pod::template(&spec.get("template"), claims);
    if let Some(policy) = spec.filled("template.spec.restartPolicy").filter(|policy| policy.str() != "Always") {
        policy.correct(CONFLICT, "These pods always restart. For pods that finish, use a Job.", Some("Always"));
    }
    spec.forbid("template.spec.activeDeadlineSeconds", "on pods that always restart");
}

pub(crate) fn selects_template(spec: &Field) {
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
        let mut finding = labels.report(SELECTOR_MISMATCH, mismatch(&selector));
        if field.list("matchExpressions").is_empty() {
            let edits =
                field.entries("matchLabels").map(|(key, value)| Edit::set(labels.path().key(key), value.clone()));
            finding.with_fix("Give the pods the selector's labels", edits);
        }
    }
}

/// A count or a percentage, as its number. `None` if it is absent or wrong.
pub(crate) fn share(field: &Field, at_most_all: bool) -> Option<i64> {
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
