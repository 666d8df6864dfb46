//! The forms of a ResourceQuota and a LimitRange, and the text that new ones start as.

use qd_manifest::Json;
use qd_model::kubernetes::{PRIORITY_CLASS, STORAGE_CLASS};
use qd_spec::form::*;
use serde_json::json;

use super::{identity, labels_and_annotations, metadata};

/// What a quota's form has fields for. It lists the rest under "Other resources".
const NAMED: &[&str] = &[
    "requests.cpu",
    "limits.cpu",
    "requests.memory",
    "limits.memory",
    "requests.storage",
    "pods",
    "services",
    "persistentvolumeclaims",
];

pub(crate) fn resource_quota() -> Form {
    let compute = [
        cpu("", "CPU requests").at_key("requests.cpu"),
        cpu("", "CPU limits").at_key("limits.cpu"),
        bytes("", "Memory requests").at_key("requests.memory"),
        bytes("", "Memory limits").at_key("limits.memory"),
    ];
    let others = map("", "Other resources", [text("", "")]).noun("resource").except(NAMED).reads(STORAGE_CLASS);
    let objects = [
        number_as_string("pods", "Pods"),
        number_as_string("services", "Services"),
        number_as_string("persistentvolumeclaims", "Volume claims"),
        bytes("", "Storage").at_key("requests.storage"),
        others.options_from(other_resources),
    ];
    let scopes = [
        ("Terminating", "Pods with a deadline"),
        ("NotTerminating", "Pods without a deadline"),
        ("BestEffort", "Pods with no requests or limits"),
        ("NotBestEffort", "Pods with requests or limits"),
    ];
    let scopes = [multi_choice("scopes", "Counts only", scopes), scope_selector()];
    Form::new([
        section("Basics", [identity(true)]),
        section("Compute", compute).under("spec.hard").help(
            "For all pods of the namespace together. A pod that does not state an amount limited here is refused.",
        ),
        section("Objects", objects).under("spec.hard"),
        section("Scopes", scopes).under("spec").help("With none, everything in the namespace counts.").rare(),
        labels_and_annotations(),
    ])
}

fn other_resources(scope: &Scope) -> Vec<Choice> {
    let usual = [
        "configmaps",
        "secrets",
        "services.loadbalancers",
        "services.nodeports",
        "count/deployments.apps",
        "count/jobs.batch",
        "requests.ephemeral-storage",
        "requests.nvidia.com/gpu",
    ];
    let of_class = |name: &str| Choice::from(format!("{name}.storageclass.storage.k8s.io/requests.storage"));
    let by_class = offered(scope.snapshot.seen(STORAGE_CLASS).map(|class| of_class(&class.meta.name)));
    usual.into_iter().map(Choice::from).chain(by_class).collect()
}

fn scope_selector() -> Field {
    let operator = choice("operator", "Operator", ["In", "NotIn", "Exists", "DoesNotExist"]).required().narrow();
    let operator = operator.then(|operator, scope| match operator {
        "Exists" | "DoesNotExist" => vec![scope.remove("values")],
        _ => Vec::from_iter((!scope.here.has("values")).then(|| scope.set("values", json!([""])))),
    });
    let fields = [
        choice("scopeName", "Scope", [("PriorityClass", "Priority class")]).required(),
        operator,
        rows("values", "Classes", [reference("", "", PRIORITY_CLASS).required()])
            .noun("class")
            .when_is("operator", &["In", "NotIn"]),
    ];
    list("scopeSelector.matchExpressions", "Conditions", fields)
        .noun("condition")
        .titled_by("scopeName")
        .initial(json!({"scopeName": "PriorityClass", "operator": "In", "values": [""]}))
}

pub(crate) fn blank_resource_quota(namespace: &str) -> String {
    metadata::blank("v1", "ResourceQuota", namespace, "")
}

pub(crate) fn limit_range() -> Form {
    const CLAIM: &str = "PersistentVolumeClaim";
    const PODS: &[&str] = &["Container", "Pod"];
    let types = [("Container", "Each container"), ("Pod", "Each pod"), (CLAIM, "Each volume claim")];
    // The server refuses defaults for a whole pod, and a claim has only storage.
    let applies_to = choice("type", "Applies to", types).required().then(|kind, scope| {
        let mut dropped = if kind == "Container" { Vec::new() } else { vec!["default", "defaultRequest"] };
        if (kind == CLAIM) != (scope.here.text("type") == CLAIM) {
            dropped.extend(["min", "max", "maxLimitRequestRatio"]);
        }
        dropped.into_iter().map(|key| scope.remove(key)).collect()
    });
    let amounts = |key: &str, label: &str| {
        let (cores, memory) =
            (cpu("cpu", &label.replace("{}", "CPU")), bytes("memory", &label.replace("{}", "memory")));
        group(key, "", [cores.half(), memory.half()])
    };
    let ratios = [text("cpu", "CPU ratio"), text("memory", "Memory ratio")];
    let limit = [
        applies_to.wide(),
        amounts("defaultRequest", "Default {} request").when_is("type", &["Container"]),
        amounts("default", "Default {} limit").when_is("type", &["Container"]),
        amounts("min", "Minimum {}").when(|scope| PODS.contains(&scope.here.text("type"))),
        amounts("max", "Maximum {}").when(|scope| PODS.contains(&scope.here.text("type"))),
        bytes("min.storage", "Minimum storage").half().when_is("type", &[CLAIM]),
        bytes("max.storage", "Maximum storage").half().when_is("type", &[CLAIM]),
        group("maxLimitRequestRatio", "Largest ratio of limit to request", ratios).when_is("type", PODS).rare(),
    ];
    let limits = list("spec.limits", "", limit).noun("limit").titled_by("type").required().initial_from(move |scope| {
        let is_free = |kind: &&str| scope.value.list("").iter().all(|limit| limit.text("type") != *kind);
        json!({"type": types.map(|(kind, _)| kind).into_iter().find(is_free).unwrap_or("Container")})
    });
    Form::new([
        section("Basics", [identity(true)]),
        section("Limits", [limits]).help("They apply to new pods and claims. Those that exist stay as they are."),
        labels_and_annotations(),
    ])
}

pub(crate) fn blank_limit_range(namespace: &str) -> String {
    let limit = json!({"type": "Container", "defaultRequest": {"cpu": "100m", "memory": "128Mi"}});
    metadata::blank("v1", "LimitRange", namespace, &qd_manifest::write(&json!({"spec": {"limits": [limit]}})))
}
