//! The form of a DaemonSet, and the text that a new one starts as.

use qd_model::kubernetes::DaemonSet;
use qd_spec::form::*;

use crate::kubernetes::forms::workloads::{ON_DELETE, blank_controller, history, strategy, workload};

pub(super) fn form() -> Form {
    let rolling = [
        int_or_string("maxSurge", "Max surge").placeholder("0"),
        int_or_string("maxUnavailable", "Max unavailable").placeholder("1"),
    ];
    let rollout = [strategy("spec.updateStrategy", ON_DELETE, rolling), history()];
    workload::<DaemonSet>([], [section("Rollout", rollout)])
}

pub(super) fn blank(namespace: &str) -> String {
    blank_controller("DaemonSet", namespace, "")
}
