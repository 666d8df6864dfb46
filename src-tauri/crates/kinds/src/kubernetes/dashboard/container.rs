//! Containers and volumes, for pods and for the templates of workloads.

use serde_json::Value;

use super::common::pairs;
use super::pod_status::{exit_code, exit_reason};
use crate::detail::{Card, Detail};
use crate::kubernetes::{CLAIM, CONFIG_MAP, SECRET};
use crate::{Cell, Health, Json};

/// `status` is null for a template.
pub(super) fn container_cards(detail: &mut Detail, spec: &Value, status: &Value) {
    let groups = [
        ("Init containers", "initContainers", "initContainerStatuses"),
        ("Containers", "containers", "containerStatuses"),
        ("Debug containers", "ephemeralContainers", "ephemeralContainerStatuses"),
    ];
    for (title, containers, statuses) in groups {
        let status_of = |container: &Value| {
            status
                .list(statuses)
                .iter()
                .find(|status| status.text("name") == container.text("name"))
                .unwrap_or(&Value::Null)
        };
        detail.cards(title, spec.list(containers).iter().map(|container| card(container, status_of(container))));
    }
}

fn card(container: &Value, status: &Value) -> Card {
    let port = |port: &Value| {
        let number = format!("{}/{}", port.shown("containerPort"), port.stated("protocol").unwrap_or("TCP"));
        port.stated("name").map_or(number.clone(), |name| format!("{name} {number}"))
    };
    let command: Vec<_> = container.texts("command").chain(container.texts("args")).collect();
    let probes =
        ["startup", "readiness", "liveness"].into_iter().filter(|probe| container.has(&format!("{probe}Probe")));
    let facts = [
        ("Image", Cell::text(container.text("image"))),
        ("Waiting", Cell::text(status.text("state.waiting.message"))),
        ("Last exit", Cell::text(last_exit(status).unwrap_or_default())),
        ("Restarts", Cell::number(status.int("restartCount").filter(|count| *count > 0))),
        ("Started", Cell::time(status.time("state.running.startedAt"))),
        ("Command", Cell::text(command.join(" "))),
        ("Ports", Cell::joined(container.list("ports").iter().map(port))),
        ("Requests", Cell::joined(pairs(container.at("resources.requests")))),
        ("Limits", Cell::joined(pairs(container.at("resources.limits")))),
        ("Probes", Cell::joined(probes)),
    ];
    Card::new(container.text("name"), state(status), facts)
}

fn state(status: &Value) -> Cell {
    let ended = status.at("state.terminated");
    match status.stated("state.waiting.reason") {
        Some(reason @ ("ContainerCreating" | "PodInitializing")) => Cell::status(Health::Working, reason),
        Some(reason) => Cell::status(Health::Failing, reason),
        None if !ended.is_null() && exit_code(ended) == 0 => Cell::status(Health::Neutral, exit_reason(ended)),
        None if !ended.is_null() => Cell::status(Health::Failing, exit_reason(ended)),
        None if status.flag("ready") => Cell::status(Health::Healthy, "Ready"),
        None if status.has("state.running") => Cell::status(Health::Warning, "Not ready"),
        None => Cell::Empty,
    }
}

/// How the container last ended, unless that was an ordinary completion.
pub(super) fn last_exit(status: &Value) -> Option<String> {
    let ended = [status.at("state.terminated"), status.at("lastState.terminated")]
        .into_iter()
        .find(|ended| !ended.is_null())?;
    let said = [ended.text("reason"), &format!("exit code {}", exit_code(ended)), ended.text("message").trim()];
    let completed = exit_code(ended) == 0 && status.has("state.terminated");
    (!completed).then(|| Cell::joined(said).as_text().into_owned())
}

pub(super) fn volume_table(detail: &mut Detail, spec: &Value, namespace: &str) {
    let row = |volume: &Value| {
        let (source, settings) =
            volume.entries("").find(|(key, _)| *key != "name").unwrap_or(("emptyDir", &Value::Null));
        let from = match source {
            "persistentVolumeClaim" => Cell::named(CLAIM, namespace, settings.text("claimName")),
            "configMap" => Cell::named(CONFIG_MAP, namespace, settings.text("name")),
            "secret" => Cell::named(SECRET, namespace, settings.text("secretName")),
            _ => Cell::text(settings.text("path")),
        };
        [Cell::text(volume.text("name")), Cell::text(source), from]
    };
    detail.table("Volumes", ["Name", "Type", "Source"], spec.list("volumes").iter().map(row));
}
