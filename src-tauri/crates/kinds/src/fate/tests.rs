//! Dashboards, review notes and the install.

use qd_model::fate::{API_VERSION, FATE_CLUSTER, FATE_JOB, FateCluster, JOB, passwords};
use qd_model::step::{Operation, Step};
use qd_model::{Health, Model, NoteLevel, Object, Snapshot, from_value};
use qd_spec::Kind;
use qd_spec::plan::{Plan, Write};
use serde_json::{Value, json};

use super::dashboard::WORKLOADS;
use super::testing::*;
use super::*;
use crate::registry;

fn workload(name: &str, ready: i64) -> Value {
    let metadata = json!({"name": name, "namespace": "ns1", "labels": {"owner": "kubefate", "name": "one"}});
    json!({"apiVersion": "apps/v1", "kind": "StatefulSet", "metadata": metadata, "status": {"readyReplicas": ready}})
}

#[test]
fn a_running_cluster_shows_the_modules_that_are_not() {
    let cluster = with(resource(), json!({"status.status": "Running"}));
    let snapshot = registry::snapshot(&objects(&[cluster, workload("mysql", 1), workload("python", 0)]));
    let row = &registry::kind(FATE_CLUSTER).rows(snapshot.list(FATE_CLUSTER).unwrap(), &snapshot)[0].1;
    assert_eq!((row.status(), &*row.cells[1].as_text()), (Some("Running"), "1/4 ready"));
    assert_eq!(
        (row.health < Health::Healthy, row.problem.as_deref()),
        (true, Some("Missing: clustermanager, rollsite. Not ready: python."))
    );
    assert_eq!(installed_parties(&snapshot)[0].modules.len(), 4);
    let loading = snapshot.marked(qd_model::kubernetes::STATEFUL_SET, qd_model::Availability::Loading);
    assert_eq!(installed_parties(&loading)[0].health, qd_model::Cell::Empty.view());
}

#[test]
fn a_party_is_green_only_with_every_module_that_it_should_have() {
    use Health::*;
    const ALL: &str = "python mysql clustermanager nodemanager rollsite";
    let no_gateway = json!({"modules": ["python", "mysql", "clustermanager", "nodemanager"]});
    let outside = json!({"modules": ["python", "clustermanager", "nodemanager", "rollsite"], "externalMysqlIp": "db"});
    for (changes, running, reported, expected) in [
        (json!({}), ALL, Healthy, (Healthy, "5/5 ready", "")),
        (json!({}), "python mysql clustermanager nodemanager", Healthy, (Failing, "4/5 ready", "rollsite")),
        (json!({}), "python mysql", Working, (Working, "2/5 ready", "")),
        (json!({}), "", Healthy, (Failing, "No workloads", "clustermanager mysql nodemanager python rollsite")),
        (json!({}), "", Neutral, (Neutral, "No workloads", "")),
        (json!({"modules[5]": "fateboard"}), ALL, Healthy, (Failing, "5/6 ready", "fateboard")),
        (json!({"modules[5]": "fateboard", "chartVersion": "v1.9.2"}), ALL, Healthy, (Healthy, "5/5 ready", "")),
        (no_gateway, "python mysql clustermanager nodemanager", Healthy, (Failing, "4/5 ready", "rollsite")),
        (outside, "python clustermanager nodemanager rollsite", Healthy, (Healthy, "4/4 ready", "")),
        (json!({"chartVersion": "v1.12.0"}), ALL, Healthy, (Neutral, "5/5 ready", "")),
    ] {
        let spec = PartyDocument::new(with(with(party(1, 31001, &[]), json!({"name": "one"})), changes));
        let workloads: Vec<_> = running.split_whitespace().map(|name| workload(name, 1)).collect();
        let snapshot = WORKLOADS.iter().fold(registry::snapshot(&objects(&workloads)), |snapshot, kind| {
            snapshot.marked(kind, qd_model::Availability::Complete)
        });
        let ModuleHealth { cell, missing } = ModuleHealth::of(&snapshot, &spec, reported);
        assert_eq!((cell, &*missing.join(" ")), (qd_model::Cell::status(expected.0, expected.1), expected.2));
    }
}

#[test]
fn a_party_whose_spec_is_not_here_is_never_green() {
    let health = |names: [&str; 2]| {
        let workloads = names.map(|name| with(workload(name, 1), json!({"metadata.labels.cluster": "fate"})));
        installed_parties(&registry::snapshot(&objects(&workloads))).remove(0).health
    };
    assert_eq!(health(["python", "rollsite"]), qd_model::Cell::status(Health::Neutral, "2/2 ready").view());
    assert_eq!(health(["python", "mysql"]), qd_model::Cell::status(Health::Failing, "2/3 ready").view());
}

#[test]
fn failed_jobs_show_as_failed_though_upstream_says_running() {
    let condition = json!({"type": "Failed", "status": "True", "message": "Too many tries"});
    let cases = [
        (
            FATE_JOB,
            json!({"status": {"status": "Running", "jobStatus": {"conditions": [condition]}}}),
            "Too many tries",
        ),
        (
            JOB,
            json!({"status": "Running", "states": ["update job status to Running", "create Cluster error, no"]}),
            "create Cluster error, no",
        ),
    ];
    for (kind, value, cause) in cases {
        let row = registry::entry(&Object::named(kind.into(), value)).row;
        assert_eq!((row.status(), row.problem.as_deref()), (Some("Failed"), Some(cause)));
    }
}

#[test]
fn passwords_are_found_wherever_they_are() {
    let changes = json!({"spec.clusterData": "password: s3cret", "spec.clusterSpec.rabbitmq.default_pass": "s3cret",
        "spec.config": [{"name": "FATECLOUD_USER_PASSWORD", "value": "s3cret"}, {"name": "LEVEL", "value": "info"}]});
    let document = with(resource(), changes);
    assert_eq!(passwords(&document).len(), 4);
    assert!(!format!("{:?}", from_value::<FateCluster>(&document).summary()).contains("s3cret"));
}

fn deleting(cluster: &Value, others: &[Value]) -> Plan {
    let (connection, kind, snapshot) = ("here".into(), FATE_CLUSTER.into(), registry::snapshot(&objects(others)));
    let write = Write {
        step: &Step::new("here".into(), FATE_CLUSTER.into(), Operation::delete("".into(), cluster.clone().into())),
        connection: &connection,
        kind: &kind,
        key: None,
        before: Some(cluster),
        after: None,
        action: None,
        snapshot: &snapshot,
        alongside: &[],
        live: true,
    };
    let mut plan = Plan::new(&connection);
    let before: FateCluster = from_value(cluster);
    <fate_cluster::FateClusterKind as Kind>::plan(&write.with_models(Some(&before), None), &mut plan);
    plan
}

#[test]
fn deleting_a_cluster_without_its_kubefate_lists_the_namespace_and_asks_for_the_name() {
    let cluster = with(resource(), json!({"status": {"status": "Running", "clusterId": "c1"}}));
    let kubefate = |name| json!({"apiVersion": API_VERSION, "kind": "Kubefate", "metadata": {"name": name, "namespace": "system"}, "status": {"status": "Running"}});
    let secret = |name, namespace| json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name, "namespace": namespace}});

    let plan = deleting(&cluster, &[kubefate("other"), secret("payroll", "ns1"), secret("elsewhere", "ns2")]);
    let listed = format!("{:?}", plan.notes[0].rows);
    assert_eq!((plan.notes[0].level, plan.confirmation.as_deref()), (NoteLevel::Danger, Some("one")));
    assert!(plan.notes[0].text.contains("is missing") && listed.contains("payroll") && !listed.contains("elsewhere"));

    assert_eq!(deleting(&cluster, &[kubefate("deployer")]).confirmation, None);
    assert!(deleting(&resource(), &[kubefate("deployer")]).confirmation.is_some());
}

#[test]
fn the_install_is_valid_and_keeps_passwords_in_its_secret() {
    let config = json!([{"name": "MYSQL_PASSWORD", "value": "typed-one"}]);
    let kubefate = json!({"metadata": {"name": "k", "namespace": "system"}, "spec": {"ingressDomain": "k.example", "config": config}});
    let made = install::objects(&kubefate, &registry::snapshot(&[]), &mut || "made-one".to_owned()).unwrap();
    assert!(install::objects(&kubefate, &Snapshot::default(), &mut String::new).is_err());
    let documents: Vec<_> = made.iter().map(|object| object.value.clone()).collect();
    assert_eq!((documents.len(), errors(&documents)), (10, Vec::new()));
    for object in &made {
        assert_eq!(object.value.to_string().contains("-one"), object.kind == "Secret", "{}", object.kind);
    }

    let again = install::objects(&kubefate, &registry::snapshot(&made), &mut || "other".to_owned()).unwrap();
    assert_eq!(again[4].value["stringData"], json!({"MYSQL_PASSWORD": "typed-one"}));
}
