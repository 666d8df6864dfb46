//! The fields that several forms share.

use qd_spec::form::*;
use serde_json::json;

use super::enums::{PROTOCOLS, RESTART_POLICIES};
use super::plan::STATUS_WARNING;

/// The text of a new namespaced object: an empty name, the namespace, and `rest`.
pub(super) fn blank(namespace: &str, rest: &str) -> String {
    format!("name: \"\"\n{}{rest}", qd_manifest::write(&json!({"namespace": namespace})))
}

pub(super) fn name() -> Field {
    text("name", "Name").required().fixed().help("Podling lets names repeat, and goes by the id that it assigns.")
}

pub(super) fn namespace() -> Field {
    text("namespace", "Namespace").placeholder("default").fixed()
}

pub(super) fn set_status(statuses: &[&str], own: impl IntoIterator<Item = Field>) -> Form {
    let status = choice("status", "Status", statuses.iter().copied()).required();
    Form::new([section("Advanced: set the status", [notice(STATUS_WARNING), name(), status].into_iter().chain(own))])
}

pub(super) fn image() -> Field {
    text("image", "Image").required().placeholder("nginx:1.27").help("Pulled on every run, with no registry login.")
}

pub(super) fn restart_policy() -> Field {
    choice("restartPolicy", "Restart policy", RESTART_POLICIES).placeholder("Never")
}

pub(super) fn process() -> Field {
    let port = [
        number("containerPort", "Port").required(),
        number("hostPort", "Host port").placeholder("Random"),
        choice("protocol", "Protocol", PROTOCOLS).placeholder("TCP").narrow(),
        text("name", "Port name").narrow(),
    ];
    let fields = [
        pairs("env", "Environment").noun("variable"),
        rows("ports", "Ports", port).noun("port").initial(json!({"containerPort": 80})),
        probe("livenessProbe", "Liveness probe").rare(),
        probe("readinessProbe", "Readiness probe").rare(),
    ];
    group("", "", fields)
}

fn probe(path: &str, label: &str) -> Field {
    let fields = [
        choice("type", "Type", [("http", "HTTP request"), ("tcp", "TCP connection"), ("exec", "Command")]).required(),
        number("port", "Probe port").when_is("type", &["http", "tcp"]),
        text("httpPath", "Path").when_is("type", &["http"]),
        strings("command", "Probe command").noun("word").when_is("type", &["exec"]),
        number("initialDelaySeconds", "First after (s)").placeholder("0"),
        number("periodSeconds", "Every (s)").placeholder("10"),
        number("timeoutSeconds", "Time-out (s)").placeholder("1"),
        number("successThreshold", "Passes needed").placeholder("1"),
        number("failureThreshold", "Failures allowed").placeholder("3"),
    ];
    optional(path, label, fields).initial(json!({"type": "http", "httpPath": "/", "port": 80}))
}
