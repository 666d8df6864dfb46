//! The fields that every Kubernetes object has.

use serde_json::Value;

use crate::form::*;
use crate::kubernetes::NAMESPACE;

/// The name, and the namespace of a kind that has one.
pub fn identity(namespaced: bool) -> Field {
    let namespace = namespaced.then(namespace);
    group("", "", [name()].into_iter().chain(namespace))
}

pub(super) fn name() -> Field {
    text("metadata.name", "Name").required().fixed().help("Cannot be changed once the object exists.")
}

pub(super) fn namespace() -> Field {
    reference("metadata.namespace", "Namespace", NAMESPACE).placeholder("default").fixed()
}

pub fn labels_and_annotations() -> Field {
    section("Labels", [labels("metadata.labels"), annotations("metadata.annotations")])
}

pub(super) fn labels(path: &str) -> Field {
    pairs(path, "Labels").noun("label").help("Selectors find the object by these.")
}

pub(super) fn annotations(path: &str) -> Field {
    map(path, "Annotations", [multiline("", "")]).noun("annotation").help("Notes for tools and people.").rare()
}

/// The text of a new object: its heading and an empty name, then `rest`. A cluster-wide kind passes no namespace.
pub fn blank(api_version: &str, kind: &str, namespace: &str, rest: &str) -> String {
    let plain = namespace.len() > 5 && namespace.bytes().all(|letter| letter.is_ascii_lowercase());
    let namespace = match namespace {
        "" => String::new(),
        _ if plain => format!("  namespace: {namespace}\n"),
        _ => format!("  namespace: {}\n", Value::from(namespace)),
    };
    format!("apiVersion: {api_version}\nkind: {kind}\nmetadata:\n  name: \"\"\n{namespace}{rest}")
}
