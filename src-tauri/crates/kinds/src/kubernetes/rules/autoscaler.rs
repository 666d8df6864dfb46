//! HorizontalPodAutoscalers, of `autoscaling/v1` and `v2`.

use qd_manifest::Json;

use super::syntax::Syntax;
use super::{FORMAT, Field, GATED, RANGE, REQUIRED, resources};

/// Each type of metric, and the field that describes it.
const SOURCES: [(&str, &str); 5] = [
    ("Resource", "resource"),
    ("ContainerResource", "containerResource"),
    ("Pods", "pods"),
    ("Object", "object"),
    ("External", "external"),
];

pub(crate) fn check(autoscaler: &Field) {
    let spec = autoscaler.get("spec");
    spec.positive(&["targetCPUUtilizationPercentage"]);
    // With no pod left, only a metric from elsewhere can bring one back.
    let can_wake = spec.list("metrics").iter().any(|metric| matches!(metric.text("type"), "Object" | "External"));
    if can_wake && spec.int("minReplicas") == Some(0) {
        let message = "A minimum of 0 is refused unless the cluster has turned on the feature gate HPAScaleToZero.";
        spec.get("minReplicas").report(GATED, message);
    } else {
        spec.positive(&["minReplicas"]);
    }
    let (least, most) = (spec.int("minReplicas").unwrap_or(1), spec.get("maxReplicas"));
    match most.as_i64() {
        Some(count @ 1..) if count < least => {
            most.report(RANGE, format!("`maxReplicas` cannot be less than `minReplicas`, which is {least}."));
        }
        _ => most.within(1..=i64::MAX),
    }
    if let Some(target) = spec.required("scaleTargetRef") {
        reference(&target);
        let (kind, version) = (target.text("kind"), target.get("apiVersion"));
        if kind != "ReplicationController" && version.str().split_once('/').is_none_or(|(group, _)| group.is_empty()) {
            let meant = matches!(kind, "Deployment" | "StatefulSet" | "ReplicaSet").then_some("apps/v1");
            version.correct(FORMAT, "The target's `apiVersion` must name its group, as in apps/v1.", meant);
        }
    }
    spec.items("metrics").iter().for_each(metric);
    for rules in ["behavior.scaleUp", "behavior.scaleDown"].iter().filter_map(|keys| spec.given(keys)) {
        scaling_rules(&rules);
    }
}

fn reference(reference: &Field) {
    reference.required_text("kind", Syntax::PathSegment);
    reference.required_text("name", Syntax::PathSegment);
    if reference.text("apiVersion").matches('/').count() > 1 {
        reference.get("apiVersion").report(FORMAT, "Write `apiVersion` like v1 or apps/v1.");
    }
}

fn metric(metric: &Field) {
    metric.require(&["type"]);
    let Some((kind, key)) = SOURCES.into_iter().find(|(kind, _)| *kind == metric.text("type")) else { return };
    for (_, other) in SOURCES.iter().filter(|(_, other)| *other != key) {
        metric.forbid(other, &format!("in a metric of type `{kind}`"));
    }
    let Some(source) = metric.required(key) else { return };
    match kind {
        "Resource" => source.require(&["name"]),
        "ContainerResource" => {
            source.required("name").inspect(|name| resources::container_resource(name.str(), name));
            source.required_text("container", Syntax::Label);
        }
        _ => source.required_text("metric.name", Syntax::PathSegment),
    }
    if kind == "Object" {
        source.required("describedObject").inspect(reference);
    }
    let Some(target) = source.required("target") else { return };
    target.require(&["type"]);
    target.positive(&["averageUtilization"]);
    ["value", "averageValue"].iter().filter_map(|key| target.given(key)).for_each(|it| resources::above_zero(&it));
    match kind {
        "Pods" => target.require(&["averageValue"]),
        "External" => drop(target.one_of(&["value", "averageValue"])),
        "Object" if target.has("value") || target.has("averageValue") => {}
        "Object" => drop(target.report(REQUIRED, "`target` needs a `value` or an `averageValue`.")),
        _ => drop(target.one_of(&["averageUtilization", "averageValue"])),
    }
}

fn scaling_rules(rules: &Field) {
    rules.optional_number("stabilizationWindowSeconds", 0..=3600);
    rules.given_choice("selectPolicy", &["Max", "Min", "Disabled"]);
    rules.gated("tolerance", "HPAConfigurableTolerance");
    // Policies that are left out get defaults, but an empty list does not.
    if rules.has("policies") {
        rules.require(&["policies"]);
    }
    for policy in rules.items("policies") {
        policy.required_choice("type", &["Pods", "Percent"]);
        policy.get("value").within(1..=i64::MAX);
        policy.get("periodSeconds").within(1..=1800);
    }
}
