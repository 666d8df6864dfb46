//! How well a pod is, and why.

use qd_model::kubernetes::PodStatus;
use qd_model::{Health, Stated};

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
