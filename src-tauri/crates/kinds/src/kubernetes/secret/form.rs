//! The form of a Secret, and the text that a new one starts as.

use qd_manifest::{Edit, FieldPath, Json};
use qd_spec::form::*;

use crate::kubernetes::forms::{identity, labels_and_annotations, metadata};
use crate::kubernetes::secret::form::metadata::immutable;

/// Each type of Secret, with the keys that it needs.
const SECRET_TYPES: [(&str, &str, &[&str]); 5] = [
    ("Opaque", "Opaque", &[]),
    ("kubernetes.io/tls", "TLS certificate", &["tls.crt", "tls.key"]),
    ("kubernetes.io/dockerconfigjson", "Registry login", &[".dockerconfigjson"]),
    ("kubernetes.io/basic-auth", "User name and password", &["username", "password"]),
    ("kubernetes.io/ssh-auth", "SSH key", &["ssh-privatekey"]),
];

pub(super) fn form() -> Form {
    let kind = choice("type", "Type", SECRET_TYPES.map(|(id, label, _)| (id, label)))
        .placeholder("Opaque")
        .then(swap_needed_keys);
    let data = [
        map("data", "", [base64("", "").masked()]).noun("key"),
        map("stringData", "Stored as plain text", [multiline("", "").masked()]).noun("plain key").rare(),
    ];
    Form::new([
        section("Basics", [identity(true), kind, immutable()]),
        section("Data", data).help("Type plain text. The manifest holds it in base64, which is not encryption."),
        labels_and_annotations(),
    ])
}

/// Adds the keys that the new type needs, and takes away those of the old type that were never filled.
fn swap_needed_keys(kind: &str, scope: &Scope) -> Vec<Edit> {
    let needs = |kind: &str| SECRET_TYPES.iter().find(|(id, ..)| *id == kind).map_or(&[][..], |(.., keys)| keys);
    let (secret, path) = (scope.document, |key: &str| FieldPath::of("data").key(key));
    let missing = needs(kind).iter().filter(|key| secret["data"][key].is_null() && secret["stringData"][key].is_null());
    let unused =
        needs(scope.value.text("")).iter().filter(|key| secret["data"][key] == "" && !needs(kind).contains(key));
    missing.map(|key| Edit::set(path(key), "")).chain(unused.map(|key| Edit::Remove { path: path(key) })).collect()
}

pub(super) fn blank(namespace: &str) -> String {
    metadata::blank("v1", "Secret", namespace, "type: Opaque\n")
}
