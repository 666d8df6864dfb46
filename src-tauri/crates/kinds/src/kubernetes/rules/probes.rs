//! Probes and lifecycle hooks.

use qd_manifest::Json;
use qd_spec::validate::fixes::closest;

use super::pod_context::PodContext;
use super::syntax::{Syntax, decimal};
use super::{FORMAT, Field, RANGE, UNKNOWN_PORT};
use crate::kubernetes::rules::syntax::PORTS;

pub(crate) const PROBES: [&str; 3] = ["livenessProbe", "readinessProbe", "startupProbe"];

pub(crate) fn check(container: &Field, pod: &PodContext) {
    for (kind, probe) in PROBES.iter().filter_map(|kind| Some((*kind, container.given(kind)?))) {
        handler(&probe, "grpc", container, pod);
        probe.not_negative(&[
            "initialDelaySeconds",
            "timeoutSeconds",
            "periodSeconds",
            "successThreshold",
            "failureThreshold",
        ]);
        if kind == "readinessProbe" {
            probe.forbid("terminationGracePeriodSeconds", "on a readiness probe");
            continue;
        }
        probe.optional_number("terminationGracePeriodSeconds", 1..=i64::MAX);
        if probe.int("successThreshold").is_some_and(|count| count > 1) {
            probe.get("successThreshold").correct(RANGE, "Only a readiness probe can need several successes.", Some(1));
        }
    }
    for hook in ["lifecycle.postStart", "lifecycle.preStop"].iter().filter_map(|keys| container.given(keys)) {
        handler(&hook, "sleep", container, pod);
    }
    container.gated("lifecycle.stopSignal", "ContainerStopSignals");
}

/// `own` is the action that only probes, or only hooks, have.
fn handler<'a>(handler: &Field<'a>, own: &'a str, container: &Field, pod: &PodContext) {
    for (kind, action) in handler.one_of(&["exec", "httpGet", "tcpSocket", own]) {
        match kind {
            "exec" => action.require(&["command"]),
            "grpc" => action.get("port").within(PORTS),
            "sleep" => {
                let grace = pod.spec.int("terminationGracePeriodSeconds").unwrap_or(30);
                action.get("seconds").within(0..=if grace < 0 { 1 } else { grace });
            }
            _ => {
                let port = action.get("port");
                number_or_name(&port);
                declared(&port, container);
                action.items("httpHeaders").iter().for_each(|header| header.required_text("name", Syntax::HeaderName));
            }
        }
    }
}

pub(crate) fn number_or_name(port: &Field) {
    match port.as_str().map(decimal) {
        None => port.within(PORTS),
        Some(None) => port.is(Syntax::PortName),
        Some(number) => port.correct(FORMAT, "In quotes, a number counts as a port's name. Remove them.", number),
    }
}

fn declared(port: &Field, container: &Field) {
    let names = || container.list("ports").iter().map(|port| port.text("name"));
    if Syntax::PortName.holds(port.str()) && !names().any(|name| name == port.str()) {
        let message = format!("This container declares no port named `{}`, so the check can never pass.", port.str());
        port.correct(UNKNOWN_PORT, message, closest(port.str(), names()));
    }
}
