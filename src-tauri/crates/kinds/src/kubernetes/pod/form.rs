//! The form of a Pod, and the text that a new one starts as.

use qd_spec::form::*;

use crate::kubernetes::forms::pod::{blank_spec, restart_policy, sections};
use crate::kubernetes::forms::{identity, labels_and_annotations, metadata};

pub(super) fn form() -> Form {
    let restart = restart_policy("spec.restartPolicy", &["Always", "OnFailure", "Never"]).placeholder("Always");
    let basics = section("Basics", [identity(true), restart]);
    Form::new([basics].into_iter().chain(sections("spec")).chain([labels_and_annotations()]))
}

pub(super) fn blank(namespace: &str) -> String {
    metadata::blank("v1", "Pod", namespace, &blank_spec(0))
}
