//! The containers and volumes in the detail pane of a pod or a workload.

use qd_model::kubernetes::{CLAIM, CONFIG_MAP, Container, ContainerPort, ContainerStatus, Pod, PodVolume, SECRET};
use qd_model::{Cell, Health, Stated};
use qd_spec::detail::{Card, Detail};

use super::sizing::sized_containers;

/// The detail sections of a pod's containers. `pod` may be a template, which has no status.
pub(super) fn sections(pod: &Pod, namespace: &str, detail: &mut Detail) {
    let (spec, status, no_status) = (&pod.spec, &pod.status, ContainerStatus::default());
    for (title, containers, statuses) in [
        ("Init containers", &spec.init_containers, &status.init_container_statuses),
        ("Containers", &spec.containers, &status.container_statuses),
        ("Debug containers", &spec.ephemeral_containers, &status.ephemeral_container_statuses),
    ] {
        let status_of =
            |container: &Container| statuses.iter().find(|it| it.name == container.name).unwrap_or(&no_status);
        detail.cards(title, containers.iter().map(|container| card(container, status_of(container))));
    }
    detail.table("Asked against actual", ["Container", "Resource", "Asked", "Actual"], unmet_sizes(pod));
    detail.table(
        "Volumes",
        ["Name", "Type", "Source"],
        spec.volumes.iter().map(|volume| volume_row(volume, namespace)),
    );
}

/// Each request and limit that a container does not run with, as during a resize.
fn unmet_sizes(Pod { spec, status, .. }: &Pod) -> Vec<[Cell; 4]> {
    let mut rows = Vec::new();
    for (_, _, container) in sized_containers(spec) {
        let Some(actual) = status.actual_resources(container) else { continue };
        let asked = &container.resources;
        for (word, asked, actual) in
            [("request", &asked.requests, &actual.requests), ("limit", &asked.limits, &actual.limits)]
        {
            for resource in ["cpu", "memory"].into_iter().filter(|it| asked.quantity(it) != actual.quantity(it)) {
                let [asked, actual] = [asked, actual].map(|list| list.get(resource).unwrap_or("None"));
                let [name, resource] = [container.name.clone(), format!("{resource} {word}")].map(Cell::text);
                rows.push([name, resource, Cell::text(asked), Cell::status(Health::Warning, actual)]);
            }
        }
    }
    rows
}

fn card(container: &Container, status: &ContainerStatus) -> Card {
    let port = |port: &ContainerPort| {
        let number = port.container_port.map(|number| number.to_string()).unwrap_or_default();
        format!("{} {number}/{}", port.name, port.protocol.stated().unwrap_or("TCP")).trim_start().to_owned()
    };
    let probes = [
        ("startup", container.startup_probe.as_ref()),
        ("readiness", container.readiness_probe.as_ref()),
        ("liveness", container.liveness_probe.as_ref()),
    ];
    let facts = [
        ("Image", Cell::text(&*container.image)),
        ("Waiting", Cell::text(&*status.state.waiting.message)),
        ("Last exit", Cell::text(last_exit(status).unwrap_or_default())),
        ("Restarts", Cell::number(Some(status.restart_count).filter(|count| *count > 0))),
        ("Started", Cell::time(status.state.running.as_ref().and_then(|running| running.started_at.0))),
        ("Command", Cell::text([&container.command[..], &container.args].concat().join(" "))),
        ("Ports", Cell::joined(container.ports.iter().map(port))),
        ("Requests", Cell::joined(container.resources.requests.assignments())),
        ("Limits", Cell::joined(container.resources.limits.assignments())),
        ("Probes", Cell::joined(probes.iter().filter(|(_, probe)| probe.is_some()).map(|(name, _)| name))),
    ];
    Card::new(&*container.name, state(status), facts)
}

fn state(status: &ContainerStatus) -> Cell {
    match (status.state.waiting.reason.stated(), &status.state.terminated) {
        (Some(reason @ ("ContainerCreating" | "PodInitializing")), _) => Cell::status(Health::Working, reason),
        (Some(reason), _) => Cell::status(Health::Failing, reason),
        (None, Some(ended)) if ended.exit_code == 0 => Cell::status(Health::Neutral, ended.printed_reason()),
        (None, Some(ended)) => Cell::status(Health::Failing, ended.printed_reason()),
        (None, None) if status.ready => Cell::status(Health::Healthy, "Ready"),
        (None, None) if status.state.running.is_some() => Cell::status(Health::Warning, "Not ready"),
        (None, None) => Cell::Empty,
    }
}

/// How the container last ended, unless that was an ordinary completion.
pub(super) fn last_exit(status: &ContainerStatus) -> Option<String> {
    let ended = status.state.terminated.as_ref().or(status.last_state.terminated.as_ref())?;
    let parts = [&*ended.reason, &format!("exit code {}", ended.exit_code), ended.message.trim()];
    let completed = ended.exit_code == 0 && status.state.terminated.is_some();
    (!completed).then(|| Cell::joined(parts).as_text().into_owned())
}

fn volume_row(volume: &PodVolume, namespace: &str) -> [Cell; 3] {
    let name = Cell::text(&*volume.name);
    let Some((source, settings)) = volume.sources.first_key_value() else {
        return [name, Cell::text("emptyDir"), Cell::Empty];
    };
    let from = match source.as_str() {
        "persistentVolumeClaim" => Cell::named(CLAIM, namespace, &settings.claim_name),
        "configMap" => Cell::named(CONFIG_MAP, namespace, &settings.name),
        "secret" => Cell::named(SECRET, namespace, &settings.secret_name),
        _ => Cell::text(&*settings.path),
    };
    [name, Cell::text(&**source), from]
}
