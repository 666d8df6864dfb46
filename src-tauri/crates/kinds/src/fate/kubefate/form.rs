//! The form of a Kubefate.

use qd_manifest::{FieldPath, Json};
use qd_model::fate::{API_VERSION, Kubefate, is_secret_name};
use qd_model::kubernetes::SERVICE_ACCOUNT;
use qd_spec::form::*;
use qd_spec::schema::{Schema, Type};
use serde_json::json;

use super::install;
use crate::fate::crds::OperatorResource;
use crate::kubernetes::forms::{identity, labels_and_annotations};

const SETTINGS: [&str; 7] = [
    "FATECLOUD_USER_USERNAME",
    "FATECLOUD_USER_PASSWORD",
    "FATECLOUD_DB_USERNAME",
    "FATECLOUD_DB_PASSWORD",
    "FATECLOUD_REPO_NAME",
    "FATECLOUD_REPO_URL",
    "FATECLOUD_LOG_LEVEL",
];

/// A form field for each field of a schema.
fn fields(schema: Schema) -> Vec<Field> {
    let is_text = |schema: Option<Schema>| schema.is_some_and(|schema| schema.kind() == Type::Text);
    let field = |(key, schema): (&str, Schema)| {
        let label = words(key);
        match schema.kind() {
            Type::Text => text(key, &label),
            Type::Integer => number(key, &label),
            Type::Boolean => toggle(key, &label),
            Type::List if is_text(schema.item()) => strings(key, &label),
            Type::List => list(key, &label, schema.item().into_iter().flat_map(fields)),
            Type::Object if is_text(schema.values()) => pairs(key, &label),
            Type::Object if schema.values().is_none() => optional(key, &label, fields(schema)),
            _ => json_value(key, &label),
        }
    };
    schema.fields().map(field).collect()
}

/// The alternatives at a path of the `spec`, of which one is set.
fn alternatives(path: &FieldPath) -> impl Iterator<Item = (&'static str, Schema<'static>)> + use<> {
    Schema::new(Kubefate::spec_schema()).at(path).into_iter().flat_map(Schema::fields)
}

pub(super) fn form() -> Form {
    let is_secret = |scope: &Scope| is_secret_name(scope.here.text("name"));
    let value =
        [password("value", "Value").when(is_secret), text("value", "Value").when(move |scope| !is_secret(scope))];
    let sources = alternatives(&FieldPath::of("config").index(0).key("valueFrom"))
        .map(|(key, source)| variant(&format!("valueFrom.{key}"), &words(key.trim_end_matches("Ref")), fields(source)));
    let setting = [
        text("name", "Name").required().options(SETTINGS),
        one_of("", "Taken from", [variant("", "A value", value)].into_iter().chain(sources)),
    ];
    let volumes =
        alternatives(&FieldPath::of("volumeSource")).map(|(key, source)| variant(key, &words(key), fields(source)));
    let volumes = [variant("", "None: records are lost with the pod", [])].into_iter().chain(volumes);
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

pub(super) fn blank() -> String {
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
