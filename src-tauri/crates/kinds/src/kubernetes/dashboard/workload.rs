//! Deployments, stateful sets, daemon sets, replica sets, jobs and cron jobs.

use serde_json::Value;

use super::common::{each, saved_only};
use super::container::{container_cards, volume_table};
use super::{condition, network, pod_table};
use crate::detail::Detail;
use crate::kubernetes::{CRON_JOB, DAEMON_SET, DEPLOYMENT, JOB, POD, REPLICA_SET, SERVICE, STATEFUL_SET};
use crate::registry::KindDef;
use crate::{Action, Cell, Column, Entry, Health, Json, Labels, Row, Selector, Snapshot};

pub(super) fn attach(kind: &mut KindDef) {
    let replicated =
        || vec![Column::number("Ready"), Column::text("Status"), Column::number("Up to date"), Column::wide("Images")];
    match &*kind.info.id {
        DEPLOYMENT | STATEFUL_SET | REPLICA_SET => {
            kind.columns = replicated();
            kind.row = |set| replicated_row(set, Replicas::of_set(set));
        }
        DAEMON_SET => {
            kind.columns = replicated();
            kind.row = |set| replicated_row(set, Replicas::of_daemon_set(set));
        }
        JOB => {
            kind.columns = vec![
                Column::text("Completions"),
                Column::text("Status"),
                Column::number("Failures"),
                Column::wide("Images"),
            ];
            kind.row = job_row;
        }
        CRON_JOB => {
            kind.columns = vec![
                Column::text("Schedule"),
                Column::text("Status"),
                Column::number("Active"),
                Column::number("Last run"),
            ];
            kind.row = cron_job_row;
        }
        _ => return,
    }
    kind.actions = actions(&kind.info.id);
    kind.on_overview = kind.info.id != REPLICA_SET && kind.info.id != CRON_JOB;
    kind.also_reads(&[POD, SERVICE, REPLICA_SET, JOB]);
    kind.detail = detail;
}

fn actions(kind: &str) -> fn(&Value) -> &'static [Action] {
    use Action::*;
    match kind {
        DEPLOYMENT => |deployment| {
            if deployment.flag("spec.paused") {
                &[Scale, Restart, RollBack, ResumeRollout, Logs, Terminal, ForwardPort, PublishWithService]
            } else {
                &[Scale, Restart, RollBack, PauseRollout, Logs, Terminal, ForwardPort, PublishWithService]
            }
        },
        STATEFUL_SET => |_| &[Scale, Restart, RollBack, Logs, Terminal, ForwardPort, PublishWithService],
        DAEMON_SET => |_| &[Restart, RollBack, Logs, Terminal, ForwardPort, PublishWithService],
        REPLICA_SET => |_| &[Scale, Logs, Terminal, ForwardPort],
        CRON_JOB => |cron_job| {
            if cron_job.flag("spec.suspend") { &[RunNow, ResumeSchedule] } else { &[RunNow, SuspendSchedule] }
        },
        _ => |_| &[Logs, Terminal, ForwardPort],
    }
}

struct Replicas {
    wanted: i64,
    existing: i64,
    ready: i64,
    updated: i64,
}

impl Replicas {
    fn of_set(set: &Value) -> Self {
        let count = |field| set.at("status").int(field).unwrap_or(0);
        let updated = if set.text("kind") == "ReplicaSet" { "replicas" } else { "updatedReplicas" };
        Self {
            wanted: set.int("spec.replicas").unwrap_or(1),
            existing: count("replicas"),
            ready: count("readyReplicas"),
            updated: count(updated),
        }
    }

    fn of_daemon_set(set: &Value) -> Self {
        let count = |field| set.at("status").int(field).unwrap_or(0);
        Self {
            wanted: count("desiredNumberScheduled"),
            existing: count("currentNumberScheduled"),
            ready: count("numberReady"),
            updated: count("updatedNumberScheduled"),
        }
    }
}

fn replicated_row(set: &Value, replicas: Replicas) -> Row {
    let (health, word, problem) = judge(set, &replicas);
    Row::new([
        Cell::Ratio(replicas.ready, replicas.wanted),
        saved_only(set).unwrap_or_else(|| Cell::status(health, word)),
        Cell::Number(replicas.updated),
        each(set.list("spec.template.spec.containers"), "image"),
    ])
    .with_problem(problem.filter(|_| saved_only(set).is_none()))
}

fn judge(set: &Value, replicas: &Replicas) -> (Health, &'static str, Option<String>) {
    let Replicas { wanted, existing, ready, updated } = *replicas;
    let has = |name, status| condition(set, name).filter(|condition| condition.text("status") == status);
    if let Some(stall) = has("ReplicaFailure", "True").or(has("Progressing", "False")) {
        return (Health::Failing, "Stalled", Some(stall.text("message").to_owned()));
    }
    let unseen = set.int("status.observedGeneration") < set.int("metadata.generation");
    // With these strategies old pods stay until someone acts, so they are no sign of a rollout under way.
    let manual = set.text("spec.updateStrategy.type") == "OnDelete"
        || set.int("spec.updateStrategy.rollingUpdate.partition") > Some(0);
    let first_rollout =
        has("Progressing", "True").is_some_and(|progress| progress.text("reason") != "NewReplicaSetAvailable");
    let shortfall = || Some(format!("{ready} of {wanted} replicas are ready"));
    match () {
        () if set.flag("spec.paused") => (Health::Neutral, "Paused", None),
        () if unseen || existing != wanted || (updated < wanted && !manual) || (first_rollout && ready < wanted) => {
            (Health::Working, "Progressing", None)
        }
        () if wanted == 0 => (Health::Neutral, "Scaled to zero", None),
        () if ready == 0 => (Health::Failing, "Unavailable", shortfall()),
        () if ready < wanted => (Health::Warning, "Degraded", shortfall()),
        () => (Health::Healthy, "Available", None),
    }
}

fn job_row(job: &Value) -> Row {
    let has = |name| condition(job, name).filter(|condition| condition.text("status") == "True");
    let (health, word) = match () {
        () if has("Failed").is_some() => (Health::Failing, "Failed"),
        () if has("Complete").is_some() => (Health::Neutral, "Complete"),
        () if job.flag("spec.suspend") => (Health::Neutral, "Suspended"),
        () => (Health::Working, "Running"),
    };
    Row::new([
        Cell::Ratio(job.int("status.succeeded").unwrap_or(0), job.int("spec.completions").unwrap_or(1)),
        saved_only(job).unwrap_or_else(|| Cell::status(health, word)),
        Cell::Number(job.int("status.failed").unwrap_or(0)),
        each(job.list("spec.template.spec.containers"), "image"),
    ])
    .with_problem(has("Failed").map(|failed| failed.stated("message").unwrap_or("The job failed")))
}

fn cron_job_row(cron_job: &Value) -> Row {
    let (health, word) =
        if cron_job.flag("spec.suspend") { (Health::Neutral, "Suspended") } else { (Health::Healthy, "Scheduled") };
    Row::new([
        Cell::joined([cron_job.text("spec.schedule"), cron_job.text("spec.timeZone")]),
        saved_only(cron_job).unwrap_or_else(|| Cell::status(health, word)),
        Cell::Number(cron_job.list("status.active").len() as i64),
        Cell::time(cron_job.time("status.lastScheduleTime")),
    ])
}

fn detail(workload: &Value, entry: &Entry, snapshot: &Snapshot, detail: &mut Detail) {
    let namespace = &entry.meta.namespace;
    let spec = workload.at(if workload.has("spec.jobTemplate") { "spec.jobTemplate.spec" } else { "spec" });
    let selector = Selector::from_json(spec.at("selector"));
    detail.summary([
        ("Selector", Cell::joined(selector.iter().map(Selector::to_string))),
        ("Strategy", Cell::joined([spec.text("strategy.type"), spec.text("updateStrategy.type")])),
        ("Concurrency", Cell::text(workload.text("spec.concurrencyPolicy"))),
        ("Service", Cell::named(SERVICE, namespace, spec.text("serviceName"))),
    ]);
    if let Some(selector) = selector {
        pod_table(detail, snapshot, |pod| pod.meta.namespace == *namespace && selector.matches(&pod.meta.labels));
    }
    container_cards(detail, spec.at("template.spec"), &Value::Null);
    volume_table(detail, spec.at("template.spec"), namespace);
    network::services_selecting(detail, snapshot, namespace, &Labels::from_json(spec.at("template.metadata.labels")));
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_deployment_is_available_only_when_its_latest_spec_has_rolled_out() {
        let word = |observed: i64, existing: i64, updated: i64, ready: i64| {
            let status = json!({"observedGeneration": observed, "replicas": existing, "updatedReplicas": updated, "readyReplicas": ready});
            let set = json!({"metadata": {"generation": 2}, "spec": {"replicas": 3}, "status": status});
            judge(&set, &Replicas::of_set(&set)).1
        };
        assert_eq!(
            [
                word(2, 3, 3, 3),
                word(1, 3, 3, 3),
                word(2, 4, 3, 3),
                word(2, 3, 1, 3),
                word(2, 3, 3, 2),
                word(2, 3, 3, 0)
            ],
            ["Available", "Progressing", "Progressing", "Progressing", "Degraded", "Unavailable"]
        );
    }
}
