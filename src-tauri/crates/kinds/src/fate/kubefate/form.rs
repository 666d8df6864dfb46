//! The forms of Kubefate and FateJob.

use qd_manifest::Json;
use qd_model::fate::{API_VERSION, FATE_CLUSTER, is_secret_name};
use qd_model::kubernetes::{NAMESPACE, SERVICE_ACCOUNT};
use qd_spec::form::*;
use serde_json::{Value, json};

use crate::fate::{install, shape};
use crate::kubernetes::forms::{blank, identity, labels_and_annotations};

const SETTINGS: [&str; 7] = [
    "FATECLOUD_USER_USERNAME",
    "FATECLOUD_USER_PASSWORD",
    "FATECLOUD_DB_USERNAME",
    "FATECLOUD_DB_PASSWORD",
    "FATECLOUD_REPO_NAME",
    "FATECLOUD_REPO_URL",
    "FATECLOUD_LOG_LEVEL",
];

/// A field for each key of a shape.
fn shaped(shape: &Value) -> Vec<Field> {
    let field = |(key, shape): (&str, &Value)| {
        let label = words(key);
        match shape.text("") {
            "string" => text(key, &label),
            "integer" => number(key, &label),
            "boolean" => toggle(key, &label),
            _ if shape[0] == "string" => strings(key, &label),
            _ if shape.is_array() => list(key, &label, shaped(&shape[0])),
            _ if shape["*"] == "string" => pairs(key, &label),
            _ if shape.is_object() && !shape.has("*") => optional(key, &label, shaped(shape)),
            _ => json_value(key, &label),
        }
    };
    shape.entries("").map(field).collect()
}

fn variants(shape: &Value) -> impl Iterator<Item = Field> {
    shape.entries("").map(|(key, inner)| variant(key, &words(key), shaped(inner)))
}

pub(super) fn kubefate(_: &Value) -> Form {
    let shape = shape::of("Kubefate");
    let is_secret = |scope: &Scope| is_secret_name(scope.here.text("name"));
    let value =
        [password("value", "Value").when(is_secret), text("value", "Value").when(move |scope| !is_secret(scope))];
    let sources = shape["config"][0]
        .entries("valueFrom")
        .map(|(key, inner)| variant(&format!("valueFrom.{key}"), &words(key.trim_end_matches("Ref")), shaped(inner)));
    let setting = [
        text("name", "Name").required().options(SETTINGS),
        one_of("", "Taken from", [variant("", "A value", value)].into_iter().chain(sources)),
    ];
    let volumes =
        [variant("", "None: records are lost with the pod", [])].into_iter().chain(variants(&shape["volumeSource"]));
    Form::new([
        section(
            "KubeFATE",
            [
                identity(true),
                text("spec.image", "Image").placeholder(install::IMAGE),
                text("spec.ingressDomain", "Host name")
                    .placeholder("kubefate.example.com")
                    .help("Where its Ingress serves it."),
                reference("spec.serviceAccountName", "Service account", SERVICE_ACCOUNT),
            ],
        ),
        section(
            "Login and settings",
            [list("spec.config", "Settings", setting).noun("setting").initial(json!({"name": ""}))],
        ),
        section("Database", [one_of("spec.volumeSource", "Volume", volumes)]),
        labels_and_annotations(),
    ])
}

pub(super) fn blank_kubefate(_: &str) -> String {
    qd_manifest::write(&json!({
        "apiVersion": API_VERSION,
        "kind": "Kubefate",
        "metadata": {"name": "kubefate", "namespace": "kube-fate"},
        "spec": {
            "image": install::IMAGE,
            "serviceAccountName": "kubefate-admin",
            "config": [{"name": SETTINGS[0], "value": "admin"}, {"name": SETTINGS[1], "value": ""}],
        },
    }))
}

pub(super) fn job(_: &Value) -> Form {
    let name = text("name", "FateCluster").required().reads(FATE_CLUSTER);
    let name = name.options_from(|scope| {
        let all = scope.snapshot.entries(FATE_CLUSTER).iter();
        all.map(|it| Choice::from(&*it.meta.name).detail(&*it.meta.namespace)).collect()
    });
    let name = name.then(|name, scope| {
        let found = scope.snapshot.entries(FATE_CLUSTER).iter().find(|it| *it.meta.name == *name);
        Vec::from_iter(found.map(|it| scope.set("namespace", &*it.meta.namespace)))
    });
    let rest = ["kind", "apiVersion", "uid", "resourceVersion", "fieldPath"].map(|key| text(key, &words(key)).rare());
    let cluster = [name, reference("namespace", "Its namespace", NAMESPACE).required()].into_iter().chain(rest);
    Form::new([
        section(
            "Job",
            [identity(true), text("spec.image", "Image").required().wide(), group("spec.fateClusterRef", "", cluster)],
        ),
        section(
            "Training",
            [
                json_text("spec.jobConf.pipeline", "Pipeline").required().help("The components and how they connect."),
                json_text("spec.jobConf.modulesConf", "Module settings").required().help("Roles and parameters."),
            ],
        ),
        labels_and_annotations(),
    ])
}

pub(super) fn blank_job(namespace: &str) -> String {
    let spec = "spec:\n  image: \"\"\n  fateClusterRef:\n    name: \"\"\n    namespace: \"\"\n  jobConf:\n    \
                pipeline: |-\n      {\"components\": {}}\n    modulesConf: |-\n      {\"initiator\": {}, \"role\": {}}\n";
    blank(API_VERSION, "FateJob", namespace, spec)
}
