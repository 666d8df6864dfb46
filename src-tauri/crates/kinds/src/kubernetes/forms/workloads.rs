//! The kinds that run pods from a template.

use qd_manifest::{Edit, FieldPath, Json};
use qd_model::Model;
use qd_model::kubeadmiral::CLUSTER;
use qd_model::kubernetes::POD;
use qd_spec::form::*;
use serde_json::Value;

use super::metadata::{annotations, labels, name, namespace};
use super::{blank, pod};
use crate::kubernetes::propagation::form::{JSON_ANNOTATIONS, fleet_section};

/// The labels that by custom repeat a workload's name.
const NAMING_LABELS: [&str; 3] = ["app", "app.kubernetes.io/name", "app.kubernetes.io/instance"];

pub(crate) fn workload<M: Model>(
    basics: impl IntoIterator<Item = Field>,
    own_sections: impl IntoIterator<Item = Field>,
) -> Form {
    let template = M::POD_TEMPLATE.unwrap_or_default();
    let named = name().then(|name, scope| relabel(scope.document, &FieldPath::root(), scope.value.text(""), name));
    let basics = section("Basics", [named, namespace()].into_iter().chain(basics)).reads(CLUSTER);
    let selector = label_selector("spec.selector", "Selector", POD)
        .help("The pods that this workload owns. It must match the pod labels, and cannot be changed later.")
        .when(|scope| !scope.document.text("kind").ends_with("Job"));
    let of_pods = [
        labels("labels", "Pod labels").help("Services and other selectors find the pods by these."),
        map("annotations", "Pod annotations", [multiline("", "")]).noun("annotation").rare(),
    ];
    let labels = [
        labels("metadata.labels", "Workload labels"),
        annotations("metadata.annotations").except(JSON_ANNOTATIONS),
        group("metadata", "", of_pods).under(template),
        selector,
    ];
    let pod = pod::sections(&format!("{template}.spec"));
    Form::new([basics, fleet_section()].into_iter().chain(pod).chain(own_sections).chain([section("Labels", labels)]))
        .with_embedded_json(JSON_ANNOTATIONS.iter().map(|key| FieldPath::of("metadata.annotations").key(*key)))
}

/// Labels and selectors that repeat the name follow it, so that a new or cloned workload selects its own pods.
fn relabel(value: &Value, path: &FieldPath, old: &str, new: &str) -> Vec<Edit> {
    let items = value.list("").iter().enumerate().flat_map(|(index, item)| relabel(item, &path.index(index), old, new));
    let entries = value.entries("").flat_map(|(key, held)| match key {
        "labels" | "matchLabels" => {
            let following = NAMING_LABELS.into_iter().filter(|label| held[label] == old);
            following.map(|label| Edit::set(path.key(key).key(label), new)).collect()
        }
        _ => relabel(held, &path.key(key), old, new),
    });
    items.chain(entries).collect()
}

pub(crate) fn replicas() -> Field {
    number("spec.replicas", "Replicas").placeholder("1")
}

pub(crate) const ON_DELETE: (&str, &str, &str) = ("OnDelete", "On delete", "Updates a pod only when you delete it");

pub(crate) fn strategy(path: &str, other: (&str, &str, &str), rolling: impl IntoIterator<Item = Field>) -> Field {
    let kind =
        choice("type", "Strategy", [("RollingUpdate", "Rolling update", "Replaces pods a few at a time"), other])
            .placeholder("Rolling update")
            .then(|kind, scope| {
                Vec::from_iter((!matches!(kind, "" | "RollingUpdate")).then(|| scope.remove("rollingUpdate")))
            });
    group(path, "", [kind, group("rollingUpdate", "", rolling).when_is("type", &["", "RollingUpdate"])])
}

pub(crate) fn history() -> Field {
    let fields = [
        number("minReadySeconds", "Min ready seconds").placeholder("0").help("Before a new pod counts as available."),
        number("revisionHistoryLimit", "Revision history limit").placeholder("10"),
    ];
    group("spec", "", fields).rare()
}

pub(crate) fn runs(path: &str) -> Field {
    let fields = [
        number("completions", "Completions").placeholder("1").help("Pods that must succeed."),
        number("parallelism", "Parallelism").placeholder("1"),
        number("backoffLimit", "Backoff limit").placeholder("6"),
        pod::restart_policy("template.spec.restartPolicy", &["Never", "OnFailure"]).required().narrow(),
        choice("completionMode", "Completion mode", ["NonIndexed", "Indexed"]).placeholder("NonIndexed").rare(),
        number("activeDeadlineSeconds", "Active deadline (s)").rare(),
        number("ttlSecondsAfterFinished", "TTL after finished (s)")
            .help("The job is deleted this long after it finishes.")
            .rare(),
    ];
    group(path, "", fields)
}

pub(crate) fn blank_controller(kind: &str, namespace: &str, own: &str) -> String {
    let selector = "  selector:\n    matchLabels:\n      app: \"\"\n";
    let template = "  template:\n    metadata:\n      labels:\n        app: \"\"\n";
    let rest = format!("  labels:\n    app: \"\"\nspec:\n{own}{selector}{template}{}", pod::blank_spec(4));
    blank("apps/v1", kind, namespace, &rest)
}

pub(crate) fn blank_job_spec(indent: usize) -> String {
    let (margin, pod) = (" ".repeat(indent), pod::blank_spec(indent + 4));
    format!("{margin}spec:\n{margin}  template:\n{pod}{margin}      restartPolicy: Never\n")
}
