//! Namespaces, and what an operator sets on a Node.

use serde_json::Value;

use super::{blank, identity, labels_and_annotations, taints};
use crate::form::*;

pub(super) fn namespace(_: &Value) -> Form {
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

pub(super) fn blank_namespace(_: &str) -> String {
    blank("v1", "Namespace", "", "")
}

pub(super) fn node(_: &Value) -> Form {
    let scheduling = [
        toggle("spec.unschedulable", "Cordoned").help("New pods stay away. Running pods stay."),
        taints("spec.taints").help("Only pods that tolerate a taint come here. NoExecute also evicts the others."),
    ];
    Form::new([section("Basics", [identity(false)]), labels_and_annotations(), section("Scheduling", scheduling)])
}

pub(super) fn blank_node(_: &str) -> String {
    blank("v1", "Node", "", "")
}
