//! The form of an override policy.

use std::collections::BTreeSet;

use qd_manifest::Json;
use qd_model::Seen;
use qd_model::kubeadmiral::{API_VERSION, CLUSTER, pod_spec_path};
use qd_model::kubernetes::{CRON_JOB, DAEMON_SET, DEPLOYMENT, STATEFUL_SET};
use qd_spec::form::*;
use serde_json::{Value, json};

use crate::kubernetes::forms::container::variable;
use crate::kubernetes::forms::{self, identity, labels_and_annotations};
use crate::kubernetes::propagation::fields::terms;

/// The kinds whose containers are suggested.
const WORKLOADS: [&str; 4] = [DEPLOYMENT, STATEFUL_SET, DAEMON_SET, CRON_JOB];

const BY_KEY: [(&str, &str, &str); 3] = [
    ("addIfAbsent", "Add", "Fails where it is there already"),
    ("overwrite", "Overwrite", "Only where it is there already"),
    ("delete", "Delete", "Whatever its value"),
];

pub(super) fn form(namespaced: bool) -> Form {
    let targets = [
        rows("clusters", "Named", [reference("", "Cluster", CLUSTER)]).noun("cluster"),
        selector("clusterSelector", "With labels", CLUSTER),
        terms("clusterAffinity", "Affinity").rare(),
    ];
    let changes = [
        images(),
        entrypoint("command", "Command", "word").rare(),
        entrypoint("args", "Arguments", "argument"),
        variables(),
        metadata("annotations", "Annotations", "annotation").rare(),
        metadata("labels", "Labels", "label").rare(),
        patches(),
    ];
    let rule = [
        group("targetClusters", "Clusters", targets)
            .help("A cluster must meet all of these. With none, every cluster does."),
        group("overriders", "Changes", changes),
    ];
    let rules = list("spec.overrideRules", "", rule).noun("rule").keep_empty();
    Form::new([
        section("Basics", [identity(namespaced)]),
        section("Rules", [rules]).help("They run in order, after scheduling, on each workload that names this policy."),
        labels_and_annotations(),
    ])
}

/// Suggests the containers of the federated workloads that could name the policy.
fn container(path: &str) -> Field {
    let field = WORKLOADS.iter().fold(text(path, "Container"), |field, kind| field.reads(kind));
    field.options_from(|scope| {
        let is_namespaced = scope.document.text("kind") == "OverridePolicy";
        let entries = Seen::across(WORKLOADS.map(|kind| scope.snapshot.seen(kind)));
        let near = entries.filter(|entry| !is_namespaced || *entry.meta.namespace == *scope.namespace());
        let names = near.filter_map(|entry| entry.federated.as_deref()).flat_map(|workload| {
            let template = workload.template();
            let pod = template.at(&pod_spec_path(&workload.kind).unwrap_or_default());
            let all = pod.list("containers").iter().chain(pod.list("initContainers"));
            all.map(|own| own.text("name").to_owned()).collect::<Vec<_>>()
        });
        offered(names.collect::<BTreeSet<_>>().map(Choice::from))
    })
}

fn images() -> Field {
    let operators = [
        ("overwrite", "Set", "Whether or not the image has one"),
        ("addIfAbsent", "Add", "Fails where the image has one"),
        ("delete", "Delete", "Leaves the part out"),
    ];
    let operation = [
        choice("imageComponent", "Part", ["Registry", "Repository", "Tag", "Digest"]).required().narrow(),
        choice("operator", "Operator", operators).placeholder("Set").narrow(),
        text("value", "New value"),
    ];
    let tag = json!({"imageComponent": "Tag", "operator": "overwrite"});
    let fields = [
        rows("operations", "", operation).noun("part").keep_empty().initial(tag.clone()),
        rows("containerNames", "Only in containers", [container("")]).noun("container"),
        text("imagePath", "Image path")
            .placeholder("e.g. /spec/image")
            .help("For a kind whose containers KubeAdmiral does not know.")
            .rare(),
    ];
    list("image", "Images", fields).noun("image change").initial(json!({"operations": [tag]}))
}

fn entrypoint(path: &str, label: &str, item: &str) -> Field {
    let operators = [
        ("append", "Append", "After those that are there"),
        ("overwrite", "Overwrite", "Replaces the whole list"),
        ("delete", "Delete", "Drops every equal item"),
    ];
    let fields = [
        container("containerName").required(),
        choice("operator", "Operator", operators).required(),
        strings("value", "").noun(item).keep_empty(),
    ];
    list(path, label, fields)
        .noun(format!("{} change", label.to_lowercase()))
        .titled_by("containerName")
        .initial(json!({"containerName": "", "operator": "append", "value": []}))
}

fn variables() -> Field {
    let fields = [
        container("containerName").required(),
        choice("operator", "Operator", BY_KEY).placeholder("Overwrite"),
        list("value", "", variable()).noun("variable").keep_empty().initial(json!({"name": ""})),
    ];
    list("envs", "Environment", fields)
        .noun("environment change")
        .titled_by("containerName")
        .initial(json!({"containerName": "", "operator": "addIfAbsent", "value": [{"name": ""}]}))
}

fn metadata(path: &str, label: &str, noun: &str) -> Field {
    let fields =
        [choice("operator", "Operator", BY_KEY).placeholder("Overwrite"), pairs("value", "").noun(noun).keep_empty()];
    list(path, label, fields)
        .noun(format!("{noun} change"))
        .help("Of the workload itself, and not of its pods.")
        .initial(json!({"operator": "addIfAbsent", "value": {}}))
}

fn patches() -> Field {
    let operators = [
        ("replace", "Replace", "Also adds a missing key"),
        ("add", "Add", "Inserts into a list; /- is its end"),
        ("remove", "Remove", "Fails where it is missing"),
        ("test", "Test", "Fails unless the value is equal"),
    ];
    let paths = ["/spec/replicas", "/spec/template/spec/nodeSelector", "/spec/template/spec/containers/0/resources"];
    let fields = [
        choice("operator", "Operator", operators).placeholder("Replace").narrow(),
        text("path", "Path").required().options(paths),
        text("value", "Value").stored(show_value, parse_value).narrow(),
    ];
    rows("jsonpatch", "Any other field", fields)
        .noun("patch")
        .help("A value is JSON, or else plain text.")
        .initial(json!({"operator": "replace", "path": ""}))
}

/// A text keeps its quotes only where it would otherwise be read as something else.
fn show_value(value: &Value) -> Option<String> {
    let plain = value.as_str().filter(|text| !text.is_empty() && parse_value(text).as_ref() == Ok(value));
    Some(plain.map_or_else(|| value.to_string(), str::to_owned))
}

fn parse_value(text: &str) -> Result<Value, String> {
    match serde_json::from_str(text) {
        Err(error) if text.starts_with(['{', '[', '"']) => Err(format!("This is not JSON: {error}.")),
        read => Ok(read.unwrap_or_else(|_| text.into())),
    }
}

pub(super) fn blank(kind: &str, namespace: &str) -> String {
    forms::blank(API_VERSION, kind, namespace, "spec:\n  overrideRules:\n    - {}\n")
}
