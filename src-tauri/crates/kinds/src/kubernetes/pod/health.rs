//! How well a pod is, and why.

use qd_model::kubernetes::{PodStatus, Resize};
use qd_model::{Cell, Health, Stated};

use super::printed::PrintedStatus;
use crate::kubernetes::containers::last_exit;

pub(super) fn health(status: &PodStatus, printed: &PrintedStatus) -> Health {
    let word = printed.word.as_str();
    match word {
        "" | "Completed" | "Succeeded" => Health::Neutral,
        "Running" if printed.ready == printed.containers => Health::Healthy,
        "Running" | "NotReady" | "SchedulingGated" | "Unknown" => Health::Warning,
        "Pending" if status.conditions.failing("PodScheduled").is_some() => Health::Warning,
        "Pending" | "ContainerCreating" | "PodInitializing" | "Terminating" => Health::Working,
        _ if word.starts_with("Init:") && word.contains('/') => Health::Working,
        _ => Health::Failing,
    }
}

/// The cell and the problem of a resize that is held up.
pub(super) fn resize(status: &PodStatus) -> Option<(Cell, String)> {
    let (resize, message) = status.held_up_resize().filter(|_| !status.is_finished())?;
    let (word, problem) = match resize {
        Resize::Infeasible => ("Refused (Infeasible)", "Its node refused the resize"),
        Resize::Deferred => ("Pending (Deferred)", "Its resize waits for room on its node"),
        Resize::Failed => ("Failed", "Its resize failed"),
    };
    let problem = message.stated().map_or_else(|| problem.to_owned(), |message| format!("{problem}: {message}"));
    Some((Cell::status(Health::Warning, word), problem))
}

/// The most specific account of what is wrong that the pod itself gives.
pub(super) fn problem(status: &PodStatus, word: &str) -> String {
    let containers = status.init_container_statuses.iter().chain(&status.container_statuses);
    let from_container = containers.filter(|container| !container.ready).find_map(|container| {
        let crashing = container.state.waiting.reason == "CrashLoopBackOff";
        let waiting = container.state.waiting.message.stated().map(str::to_owned);
        let cause = if crashing { last_exit(container).or(waiting) } else { waiting.or_else(|| last_exit(container)) };
        Some(format!("Container {}: {}", container.name, cause?))
    });
    let conditions = ["PodScheduled", "Ready"].into_iter().filter_map(|name| status.conditions.get(name));
    let from_condition = conditions.filter(|it| !it.is_true()).find_map(|condition| condition.message.stated());
    let fallback = if word == "Running" { "Not all of its containers are ready" } else { word };
    let stated = status.message.stated().map(str::to_owned);
    stated.or(from_container).unwrap_or_else(|| from_condition.unwrap_or(fallback).to_owned())
}
