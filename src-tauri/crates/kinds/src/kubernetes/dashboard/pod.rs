//! Pods.

use serde_json::Value;

use super::common::saved_only;
use super::container::{container_cards, last_exit, volume_table};
use super::pod_status::PodStatus;
use super::{condition, network};
use crate::detail::Detail;
use crate::kubernetes::{NODE, POD, SERVICE, SERVICE_ACCOUNT};
use crate::registry::KindDef;
use crate::{Action, Cell, Column, Entry, Health, Json, Row, Snapshot};

pub(super) fn attach(kind: &mut KindDef) {
    if kind.info.id != POD {
        return;
    }
    kind.on_overview = true;
    kind.columns = vec![
        Column::number("Ready"),
        Column::text("Status"),
        Column::number("Restarts"),
        Column::text("Node"),
        Column::text("IP").optional(),
    ];
    kind.row = row;
    kind.actions = |_| &[Action::Logs, Action::Terminal, Action::ForwardPort, Action::PublishWithService];
    kind.also_reads(&[SERVICE]);
    kind.detail = detail;
}

fn row(pod: &Value) -> Row {
    let status = PodStatus::new(pod);
    let health = health(pod, &status);
    let problem = (health <= Health::Warning).then(|| problem(pod, &status.word));
    Row::new([
        Cell::Ratio(status.ready, status.containers),
        saved_only(pod).unwrap_or_else(|| Cell::status(health, status.word)),
        Cell::Number(status.restarts),
        Cell::named(NODE, "", pod.text("spec.nodeName")),
        Cell::text(pod.text("status.podIP")),
    ])
    .with_problem(problem)
}

fn health(pod: &Value, status: &PodStatus) -> Health {
    let unschedulable = condition(pod, "PodScheduled").is_some_and(|scheduled| scheduled.text("status") == "False");
    let word = status.word.as_str();
    match word {
        "" | "Completed" | "Succeeded" => Health::Neutral,
        "Running" if status.ready == status.containers => Health::Healthy,
        "Running" | "NotReady" | "SchedulingGated" | "Unknown" => Health::Warning,
        "Pending" if unschedulable => Health::Warning,
        "Pending" | "ContainerCreating" | "PodInitializing" | "Terminating" => Health::Working,
        _ if word.starts_with("Init:") && word.contains('/') => Health::Working,
        _ => Health::Failing,
    }
}

/// The most specific account of what is wrong that the pod itself gives.
fn problem(pod: &Value, word: &str) -> String {
    let containers = || pod.list("status.initContainerStatuses").iter().chain(pod.list("status.containerStatuses"));
    let from_container = containers().filter(|container| !container.flag("ready")).find_map(|container| {
        let crashing = container.text("state.waiting.reason") == "CrashLoopBackOff";
        let waiting = container.stated("state.waiting.message").map(str::to_owned);
        let cause = if crashing { last_exit(container).or(waiting) } else { waiting.or_else(|| last_exit(container)) };
        Some(format!("Container {}: {}", container.text("name"), cause?))
    });
    let from_condition = || {
        let unmet = ["PodScheduled", "Ready"].into_iter().filter_map(|name| condition(pod, name));
        unmet.filter(|condition| condition.text("status") != "True").find_map(|condition| condition.stated("message"))
    };
    let stated = pod.stated("status.message").map(str::to_owned);
    let fallback = if word == "Running" { "Not all of its containers are ready" } else { word };
    stated.or(from_container).unwrap_or_else(|| from_condition().unwrap_or(fallback).to_owned())
}

fn detail(pod: &Value, entry: &Entry, snapshot: &Snapshot, detail: &mut Detail) {
    let namespace = &*entry.meta.namespace;
    detail.summary([
        ("QoS class", Cell::text(pod.text("status.qosClass"))),
        ("Restart policy", Cell::text(pod.text("spec.restartPolicy"))),
        ("Priority class", Cell::text(pod.text("spec.priorityClassName"))),
        ("Service account", Cell::named(SERVICE_ACCOUNT, namespace, pod.text("spec.serviceAccountName"))),
    ]);
    container_cards(detail, pod.at("spec"), pod.at("status"));
    volume_table(detail, pod.at("spec"), namespace);
    network::services_selecting(detail, snapshot, namespace, &entry.meta.labels);
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn judged(status: Value) -> (Health, Option<String>) {
        let row = row(&json!({"spec": {"containers": [{"name": "app"}]}, "status": status}));
        (row.health, row.problem.map(Into::into))
    }

    #[test]
    fn a_crashing_pod_names_its_last_exit() {
        let container = json!({
            "name": "app",
            "state": {"waiting": {"reason": "CrashLoopBackOff", "message": "back-off 5m0s"}},
            "lastState": {"terminated": {"reason": "OOMKilled", "exitCode": 137}},
        });
        assert_eq!(
            judged(json!({"phase": "Running", "containerStatuses": [container]})),
            (Health::Failing, Some("Container app: OOMKilled, exit code 137".into()))
        );
    }

    #[test]
    fn pending_is_a_problem_only_once_the_scheduler_says_so() {
        assert_eq!(judged(json!({"phase": "Pending"})), (Health::Working, None));
        let refused = json!([{"type": "PodScheduled", "status": "False", "message": "0/3 nodes are available"}]);
        assert_eq!(
            judged(json!({"phase": "Pending", "conditions": refused})),
            (Health::Warning, Some("0/3 nodes are available".into()))
        );
    }

    #[test]
    fn a_bare_manifest_is_saved_and_a_misshapen_one_still_has_a_row() {
        assert_eq!(row(&json!({"spec": {"containers": 7}, "status": []})).status(), Some("Saved"));
    }
}
