//! The form of a Node, and the text that a new one starts as.

use qd_spec::form::*;

use crate::kubernetes::forms::{identity, labels_and_annotations, metadata, taints};

pub(super) fn form() -> Form {
    let scheduling = [
        toggle("spec.unschedulable", "Cordoned").help("New pods stay away. Running pods stay."),
        taints("spec.taints").help("Only pods that tolerate a taint come here. NoExecute also evicts the others."),
    ];
    Form::new([section("Basics", [identity(false)]), labels_and_annotations(), section("Scheduling", scheduling)])
}

pub(super) fn blank(_: &str) -> String {
    metadata::blank("v1", "Node", "", "")
}
