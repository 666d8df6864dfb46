//! The form of a Deployment, and the text that a new one starts as.

use qd_model::kubernetes::Deployment;
use qd_spec::form::*;

use crate::kubernetes::forms::workloads::{blank_controller, history, replicas, strategy, workload};

pub(super) fn form() -> Form {
    let rolling = [
        int_or_string("maxSurge", "Max surge")
            .placeholder("25%")
            .help("Extra pods during a rollout, as a number or a percentage."),
        int_or_string("maxUnavailable", "Max unavailable").placeholder("25%"),
    ];
    let rollout = [
        strategy("spec.strategy", ("Recreate", "Recreate", "Stops all old pods first"), rolling),
        number("spec.progressDeadlineSeconds", "Progress deadline (s)").placeholder("600").rare(),
        toggle("spec.paused", "Paused").help("Changes to the pods wait until this is off.").rare(),
        history(),
    ];
    workload::<Deployment>([replicas()], [section("Rollout", rollout)])
}

pub(super) fn blank(namespace: &str) -> String {
    blank_controller("Deployment", namespace, "  replicas: 1\n")
}
