//! The fields that every Kubernetes object has.

use qd_model::kubernetes::NAMESPACE;
use qd_spec::form::*;
use serde_json::json;

/// The name, and the namespace of a kind that has one.
pub fn identity(namespaced: bool) -> Field {
    let namespace = namespaced.then(namespace);
    group("", "", [name()].into_iter().chain(namespace))
}

pub(crate) fn name() -> Field {
    text("metadata.name", "Name").required().fixed().help("Cannot be changed once the object exists.")
}

pub(crate) fn namespace() -> Field {
    reference("metadata.namespace", "Namespace", NAMESPACE)
        .fixed()
        .note(|scope| scope.value.is_null().then(|| format!("Left empty, it goes to {}.", scope.default_namespace)))
}

pub(crate) fn labels_and_annotations() -> Field {
    section("Labels", [labels("metadata.labels", ""), annotations("metadata.annotations")])
        .help("Selectors find the object by these.")
}

pub(crate) fn labels(path: &str, label: &str) -> Field {
    pairs(path, label).noun("label")
}

pub(crate) fn annotations(path: &str) -> Field {
    map(path, "Annotations", [multiline("", "")]).noun("annotation").help("Notes for tools and people.").rare()
}

/// The text of a new object: its heading and an empty name, then `rest`. A cluster-wide kind passes no namespace.
pub fn blank(api_version: &str, kind: &str, namespace: &str, rest: &str) -> String {
    let namespace = if namespace.is_empty() {
        String::new()
    } else {
        format!("  {}", qd_manifest::write(&json!({"namespace": namespace})))
    };
    format!("apiVersion: {api_version}\nkind: {kind}\nmetadata:\n  name: \"\"\n{namespace}{rest}")
}

pub(crate) fn immutable() -> Field {
    toggle("immutable", "Immutable").help("Once this is on, the data can be changed only by recreating.").rare()
}
