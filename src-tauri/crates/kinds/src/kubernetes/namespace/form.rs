//! The form of a Namespace, and the text that a new one starts as.

use qd_spec::form::*;

use crate::kubernetes::forms::{identity, labels_and_annotations, metadata};

pub(super) fn form() -> Form {
    let levels = [
        ("privileged", "Privileged", "Allows everything"),
        ("baseline", "Baseline", "No host access or privileged containers"),
        ("restricted", "Restricted", "Also no root, and no capabilities"),
    ];
    let level = |mode: &str, label| {
        let path = format!("metadata.labels[\"pod-security.kubernetes.io/{mode}\"]");
        choice(&path, label, levels).placeholder("The cluster's default")
    };
    let security = [
        level("enforce", "Enforce").help("Pods beyond this level are refused."),
        level("warn", "Warn").help("Whoever applies such a pod gets a warning."),
        level("audit", "Audit").rare(),
    ];
    Form::new([section("Basics", [identity(false)]), section("Pod security", security), labels_and_annotations()])
}

pub(super) fn blank(_: &str) -> String {
    metadata::blank("v1", "Namespace", "", "")
}
