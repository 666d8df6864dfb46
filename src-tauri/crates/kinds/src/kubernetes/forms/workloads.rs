//! The kinds that run pods from a template.

use serde_json::{Value, json};

use super::metadata::{annotations, labels, name, namespace};
use super::{blank, pod, schedule, volumes};
use crate::form::*;
use crate::kubeadmiral::{
    self,
    forms::{JSON_ANNOTATIONS, fleet_section},
};
use crate::kubernetes::{POD, SERVICE};
use crate::{Edit, FieldPath, Json};

/// The labels that by custom repeat a workload's name.
const NAMING_LABELS: [&str; 3] = ["app", "app.kubernetes.io/name", "app.kubernetes.io/instance"];

pub(super) fn deployment(_: &Value) -> Form {
    let rolling = [
        int_or_string("maxSurge", "Most extra")
            .placeholder("25%")
            .help("Pods above the replicas, as a count or share."),
        int_or_string("maxUnavailable", "Most unavailable").placeholder("25%"),
    ];
    let rollout = [
        strategy("spec.strategy", ("Recreate", "Recreate", "Stops all old pods first"), rolling),
        number("spec.progressDeadlineSeconds", "Deadline (s)").placeholder("600").rare(),
        toggle("spec.paused", "Paused").help("Changes to the pods wait until this is off.").rare(),
        history(),
    ];
    workload("spec.template", [replicas()], [section("Rollout", rollout)])
}

pub(super) fn stateful_set(_: &Value) -> Form {
    let service = reference("spec.serviceName", "Service", SERVICE).help("A headless Service names each pod in DNS.");
    let partition = number("partition", "Partition").placeholder("0").help("Pods numbered below this are not updated.");
    let order = [("OrderedReady", "One after another"), ("Parallel", "All at once")];
    let rollout = [
        strategy("spec.updateStrategy", ON_DELETE, [partition]),
        choice("spec.podManagementPolicy", "Start pods", order).placeholder("One after another"),
        history(),
    ];
    let template = [text("metadata.name", "Claim name").required(), volumes::claim_spec()];
    let fresh = json!({
        "metadata": {"name": "data"},
        "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}},
    });
    let retention = |path, label| choice(path, label, ["Retain", "Delete"]).placeholder("Retain").rare();
    let claims = [
        list("spec.volumeClaimTemplates", "", template).noun("claim").titled_by("metadata.name").initial(fresh),
        retention("spec.persistentVolumeClaimRetentionPolicy.whenDeleted", "Claims when deleted"),
        retention("spec.persistentVolumeClaimRetentionPolicy.whenScaled", "Claims when scaled down"),
    ];
    let claims = section("Claims", claims).help("Each pod gets its own copy of these, to mount by name.");
    workload("spec.template", [replicas(), service], [claims, section("Rollout", rollout)])
}

pub(super) fn daemon_set(_: &Value) -> Form {
    let rolling = [
        int_or_string("maxSurge", "Most extra").placeholder("0"),
        int_or_string("maxUnavailable", "Most unavailable").placeholder("1"),
    ];
    let rollout = [strategy("spec.updateStrategy", ON_DELETE, rolling), history()];
    workload("spec.template", [], [section("Rollout", rollout)])
}

pub(super) fn job(_: &Value) -> Form {
    let suspend = toggle("spec.suspend", "Suspended").help("No pods run until this is off.").rare();
    workload("spec.template", [runs("spec"), suspend], [])
}

pub(super) fn cron_job(_: &Value) -> Form {
    let overlap = [("Allow", "Run both"), ("Forbid", "Skip the new run"), ("Replace", "Stop the old run")];
    let basics = [
        text("spec.schedule", "Schedule")
            .required()
            .options(
                schedule::COMMON.map(|cron| Choice::from(cron).detail(schedule::in_words(cron).unwrap_or_default())),
            )
            .note(|scope| schedule::in_words(scope.value.text("")))
            .help("Minute, hour, day of month, month, day of week."),
        text("spec.timeZone", "Time zone").placeholder("The control plane's").options(["Etc/UTC"]),
        choice("spec.concurrencyPolicy", "If the last run is not done", overlap).placeholder("Run both"),
        toggle("spec.suspend", "Suspended").help("No new runs start until this is off."),
        number("spec.startingDeadlineSeconds", "Latest start (s)").help("A run later than this is skipped.").rare(),
        number("spec.successfulJobsHistoryLimit", "Finished jobs kept").placeholder("3").rare(),
        number("spec.failedJobsHistoryLimit", "Failed jobs kept").placeholder("1").rare(),
    ];
    workload("spec.jobTemplate.spec.template", basics, [section("Each run", [runs("spec.jobTemplate.spec")])])
}

fn workload(
    template: &str,
    basics: impl IntoIterator<Item = Field>,
    own_sections: impl IntoIterator<Item = Field>,
) -> Form {
    let named = name().then(|name, scope| relabel(scope.document, &FieldPath::root(), scope.value.text(""), name));
    let basics = section("Basics", [named, namespace()].into_iter().chain(basics)).reads(kubeadmiral::CLUSTER);
    let selector = label_selector("spec.selector", "Selector", POD)
        .help("The pods that this workload owns. It must match the pod labels, and cannot be changed later.")
        .when(|scope| !scope.document.text("kind").ends_with("Job"));
    let of_pods = [
        labels("labels", "Pod labels").help("Services and other selectors find the pods by these."),
        map("annotations", "Pod annotations", [multiline("", "")]).noun("annotation").rare(),
    ];
    let labels = [
        labels("metadata.labels", "Workload labels"),
        annotations("metadata.annotations").except(JSON_ANNOTATIONS),
        group("metadata", "", of_pods).under(template),
        selector,
    ];
    let pod = pod::sections(&format!("{template}.spec"));
    Form::new([basics, fleet_section()].into_iter().chain(pod).chain(own_sections).chain([section("Labels", labels)]))
        .with_embedded_json(JSON_ANNOTATIONS.iter().map(|key| FieldPath::of("metadata.annotations").key(*key)))
}

/// Labels and selectors that repeat the name follow it, so that a new or cloned workload selects its own pods.
fn relabel(value: &Value, path: &FieldPath, old: &str, new: &str) -> Vec<Edit> {
    let items = value.list("").iter().enumerate().flat_map(|(index, item)| relabel(item, &path.index(index), old, new));
    let entries = value.entries("").flat_map(|(key, held)| match key {
        "labels" | "matchLabels" => {
            let following = NAMING_LABELS.into_iter().filter(|label| held[label] == old);
            following.map(|label| Edit::set(path.key(key).key(label), new)).collect()
        }
        _ => relabel(held, &path.key(key), old, new),
    });
    items.chain(entries).collect()
}

fn replicas() -> Field {
    number("spec.replicas", "Replicas").placeholder("1")
}

const ON_DELETE: (&str, &str, &str) = ("OnDelete", "On delete", "Updates a pod only when you delete it");

fn strategy(path: &str, other: (&str, &str, &str), rolling: impl IntoIterator<Item = Field>) -> Field {
    let kind =
        choice("type", "Strategy", [("RollingUpdate", "Rolling update", "Replaces pods a few at a time"), other])
            .placeholder("Rolling update")
            .then(|kind, scope| {
                Vec::from_iter((!matches!(kind, "" | "RollingUpdate")).then(|| scope.remove("rollingUpdate")))
            });
    group(path, "", [kind, group("rollingUpdate", "", rolling).when_is("type", &["", "RollingUpdate"])])
}

fn history() -> Field {
    let fields = [
        number("minReadySeconds", "Ready for (s)").placeholder("0").help("Before a new pod counts as available."),
        number("revisionHistoryLimit", "Revisions kept").placeholder("10"),
    ];
    group("spec", "", fields).rare()
}

fn runs(path: &str) -> Field {
    let fields = [
        number("completions", "Completions").placeholder("1").help("Pods that must succeed."),
        number("parallelism", "At once").placeholder("1"),
        number("backoffLimit", "Retries").placeholder("6"),
        pod::restart_policy("template.spec.restartPolicy", &["Never", "OnFailure"]).required().narrow(),
        choice("completionMode", "Completion mode", ["NonIndexed", "Indexed"]).placeholder("NonIndexed").rare(),
        number("activeDeadlineSeconds", "Time limit (s)").rare(),
        number("ttlSecondsAfterFinished", "Delete after (s)").help("Counted from the job's end.").rare(),
    ];
    group(path, "", fields)
}

fn blank_controller(kind: &str, namespace: &str, own: &str) -> String {
    let selector = "  selector:\n    matchLabels:\n      app: \"\"\n";
    let template = "  template:\n    metadata:\n      labels:\n        app: \"\"\n";
    let rest = format!("  labels:\n    app: \"\"\nspec:\n{own}{selector}{template}{}", pod::blank_spec(4));
    blank("apps/v1", kind, namespace, &rest)
}

pub(super) fn blank_deployment(namespace: &str) -> String {
    blank_controller("Deployment", namespace, "  replicas: 1\n")
}

pub(super) fn blank_stateful_set(namespace: &str) -> String {
    blank_controller("StatefulSet", namespace, "  replicas: 1\n")
}

pub(super) fn blank_daemon_set(namespace: &str) -> String {
    blank_controller("DaemonSet", namespace, "")
}

fn blank_job_spec(indent: usize) -> String {
    let (margin, pod) = (" ".repeat(indent), pod::blank_spec(indent + 4));
    format!("{margin}spec:\n{margin}  template:\n{pod}{margin}      restartPolicy: Never\n")
}

pub(super) fn blank_job(namespace: &str) -> String {
    blank("batch/v1", "Job", namespace, &blank_job_spec(0))
}

pub(super) fn blank_cron_job(namespace: &str) -> String {
    let rest = format!("spec:\n  schedule: \"0 * * * *\"\n  jobTemplate:\n{}", blank_job_spec(4));
    blank("batch/v1", "CronJob", namespace, &rest)
}
