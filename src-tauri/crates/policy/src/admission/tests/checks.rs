//! What Review says of changed levels, limit ranges and quotas, and of objects that outgrow them.

use qd_model::kubernetes::{DAEMON_SET, RESOURCE_QUOTA};
use qd_model::{Availability, Entries};

use super::*;
use crate::admission::{LIMITS_CHECK, OBJECTS_CHECK, SECURITY_CHECK};
use crate::testing::transition;
use crate::{Check, Consequence, Transition};

/// Each note as its level and text, followed by its rows.
fn said(check: &Check, transition: &Transition) -> Vec<String> {
    let lines = |Consequence { note, .. }| {
        let rows = note.rows.iter().map(|row| row.iter().map(|cell| cell.text()).collect::<Vec<_>>().join(" | "));
        [format!("{:?}: {}", note.level, note.text)].into_iter().chain(rows).collect::<Vec<_>>()
    };
    (check.consequences)(transition).into_iter().flat_map(lines).collect()
}

fn hiding(mut transition: Transition, kind: &str) -> Transition {
    for snapshot in [&mut transition.before, &mut transition.after] {
        snapshot.insert(kind.into(), Availability::Forbidden, Entries::default());
    }
    transition
}

/// A Deployment with two running pods of one CPU each.
fn web(fields: &str) -> String {
    let spec = app("requests: {cpu: 1}");
    workload("Deployment", "web", &format!("replicas: 2, {fields}"), &spec)
        + &running("a", "web", &spec)
        + &running("b", "web", &spec)
}

fn cpu_quota(cpu: u32) -> String {
    quota(&format!("spec: {{hard: {{cpu: {cpu}}}}}"))
}

fn database(replicas: u32) -> String {
    let claims = "volumeClaimTemplates: [{metadata: {name: data}, spec: {resources: {requests: {storage: 10Gi}}}}]";
    workload("StatefulSet", "db", &format!("replicas: {replicas}, {claims}"), &app(""))
}

#[test]
fn raising_the_level_lists_the_workloads_that_it_stops() {
    let workloads = web("") + &workload("DaemonSet", "agent", "", &format!("hostPID: true, {}", app("")));
    let (open, baseline) = (namespace(&[]), namespace(&["enforce: baseline"]));
    let raised = || transition(&(open.clone() + &workloads), &baseline, "");
    assert_eq!(
        said(&SECURITY_CHECK, &raised()),
        [
            "Warning: 1 workload could no longer start pods under the Pod Security level `baseline`. Pods that run now keep running, but cannot be replaced.",
            "agent | DaemonSet | Host namespaces",
        ]
    );
    assert_eq!(
        said(&SECURITY_CHECK, &hiding(raised(), DAEMON_SET)),
        ["Unchecked: Whether every workload can still start pods is not known: you may not list daemon sets."]
    );
    let lowered = said(&SECURITY_CHECK, &transition(&(baseline + &workloads), &open, ""));
    assert!(lowered[0].starts_with("Info: 1 workload could start pods again"), "{lowered:?}");
}

#[test]
fn a_workload_that_the_same_change_mends_and_a_warning_level_say_nothing() {
    let agent = |fields: &str| workload("DaemonSet", "agent", "", &format!("{fields} {}", app("")));
    let stored = namespace(&[]) + &agent("hostPID: true,");
    for written in [namespace(&["enforce: baseline"]) + &agent(""), namespace(&["warn: restricted"])] {
        assert_eq!(said(&SECURITY_CHECK, &transition(&stored, &written, "")), [""; 0]);
    }
}

#[test]
fn a_tighter_quota_first_stops_rollouts_and_then_replacements() {
    let tightened = |fields, cpu| said(&LIMITS_CHECK, &transition(&(web(fields) + &cpu_quota(9)), &cpu_quota(cpu), ""));
    assert_eq!(tightened("", 3), [""; 0]);
    assert_eq!(
        tightened("", 2),
        [
            "Warning: 1 workload could no longer roll out: there is no room for the extra pod that a rollout starts first.",
            "web | Deployment | Refused by the quota `team`: cpu, 2 of 2 used",
        ]
    );
    for strategy in ["strategy: {type: Recreate}", "strategy: {rollingUpdate: {maxUnavailable: 50%}}"] {
        assert_eq!(tightened(strategy, 2), [""; 0]);
    }
    assert_eq!(
        tightened("", 1),
        [
            "Warning: 1 workload could no longer start a pod, even in place of one that stops.",
            "web | Deployment | Refused by the quota `team`: cpu, 1 of 1 used",
            "Warning: The namespace already uses more than this allows, so no more can be created: cpu, 2 of 1 used.",
        ]
    );
    let raised = said(&LIMITS_CHECK, &transition(&(web("") + &cpu_quota(2)), &cpu_quota(3), ""));
    assert_eq!(raised[0], "Info: 1 workload would no longer be held back.");
}

#[test]
fn a_folder_is_judged_by_its_templates() {
    let stored = workload("Deployment", "web", "replicas: 2", &app("requests: {cpu: 1}"));
    let said = said(&LIMITS_CHECK, &Transition { live: false, ..transition(&stored, &cpu_quota(2), "") });
    assert!(said[0].contains("could no longer roll out"), "{said:?}");
}

#[test]
fn a_limit_range_refuses_templates_or_resizes_their_pods() {
    let with = |items| said(&LIMITS_CHECK, &transition(&(web("") + &database(0)), &range(items), ""));
    assert_eq!(
        with("{type: Container, max: {cpu: 500m}}")[1..],
        [
            "web | Deployment | Refused by the limit range `bounds`: with its defaults, container `app` requests 1 of cpu with a limit of 0.5",
            "Info: The next pods of 1 workload get other requests or limits.",
            "db | StatefulSet | requests.cpu from none to 0.5 and limits.cpu from none to 0.5",
        ]
    );
    assert!(with("{type: PersistentVolumeClaim, max: {storage: 1Gi}}")[0].contains("could no longer make claims"));
}

#[test]
fn deleting_the_defaults_that_a_quota_relies_on_stops_pods() {
    let defaults = range("{type: Container, defaultRequest: {cpu: 1}}");
    let stored = workload("Deployment", "web", "", &app("")) + &cpu_quota(9) + &defaults;
    let said = said(&LIMITS_CHECK, &transition(&stored, "", &defaults));
    assert_eq!(said[1], "web | Deployment | Refused by the quota `team`: container `app` must state requests.cpu");
}

#[test]
fn new_objects_count_together() {
    let service = |name| document("v1", "Service", name, "spec: {type: NodePort, ports: [{port: 1}, {port: 2}]}");
    let stored = quota("spec: {hard: {services.nodeports: 5, services.loadbalancers: 0}}") + &service("old");
    let change = transition(&stored, &(service("first") + &service("second")), "");
    assert_eq!((OBJECTS_CHECK.consequences)(&change)[0].change, 1);
    assert_eq!(
        said(&OBJECTS_CHECK, &change),
        [
            "Warning: The quota `team` has no room for it: services.nodeports, 4 of 5 used and 2 more needed.",
            "team | ResourceQuota"
        ]
    );
    assert_eq!(said(&OBJECTS_CHECK, &hiding(change, RESOURCE_QUOTA)), [""; 0]);
    let custom = document("example.org/v1", "Policy", "p", "").replace("{name: p}", "{name: p, namespace: default}");
    let banned = quota("spec: {hard: {count/policies.example.org: 0}}");
    assert_eq!(said(&OBJECTS_CHECK, &transition(&banned, &custom, "")).len(), 2);
}

#[test]
fn a_stateful_set_needs_room_for_the_claims_that_it_lacks() {
    let class = "---\n{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: ssd, annotations: {storageclass.kubernetes.io/is-default-class: 'true'}}}\n";
    let claim = document("v1", "PersistentVolumeClaim", "data-db-0", "spec: {resources: {requests: {storage: 10Gi}}}");
    let stored =
        quota("spec: {hard: {ssd.storageclass.storage.k8s.io/requests.storage: 25Gi}}") + class + &claim + &database(1);
    assert_eq!(said(&OBJECTS_CHECK, &transition(&stored, &database(2), "")), [""; 0]);
    let scaled = transition(&stored, &database(3), "");
    assert!(said(&OBJECTS_CHECK, &scaled)[0].ends_with("10 GiB of 25 GiB used and 20 GiB more needed."));
    assert!(said(&OBJECTS_CHECK, &hiding(scaled, RESOURCE_QUOTA))[0].starts_with("Unchecked: Whether its claims"));
    let bounded = transition(&range("{type: PersistentVolumeClaim, min: {storage: 20Gi}}"), &database(1), "");
    assert_eq!(
        said(&OBJECTS_CHECK, &bounded)[0],
        "Warning: Its claims `data` would be refused by the limit range `bounds`: a claim asks for 10 GiB, and the minimum is 20 GiB."
    );
}
