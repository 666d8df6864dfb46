//! The form of a ConfigMap, and the text that a new one starts as.

use qd_spec::form::*;

use crate::kubernetes::config_map::form::metadata::immutable;
use crate::kubernetes::forms::{identity, labels_and_annotations, metadata};

pub(super) fn form() -> Form {
    let data = [
        map("data", "", [multiline("", "")]).noun("key"),
        pairs("binaryData", "Binary data").noun("binary key").help("Values in base64.").rare(),
    ];
    Form::new([section("Basics", [identity(true), immutable()]), section("Data", data), labels_and_annotations()])
}

pub(super) fn blank(namespace: &str) -> String {
    metadata::blank("v1", "ConfigMap", namespace, "")
}
