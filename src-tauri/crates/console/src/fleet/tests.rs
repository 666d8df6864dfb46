//! Overrides as the editor, Review and the panes are told of them.

use qd_kinds::{registry, validate};
use qd_model::kubeadmiral::{OVERRIDE_POLICY, POLICY};
use qd_model::kubernetes::DEPLOYMENT;
use qd_model::{NoteLevel, Object, Snapshot};
use qd_scheduler::fleet::{Fleet, FleetPreview};

use super::blame::{BlamedLine, LineFate};
use super::findings::add_findings;
use super::outlook::{FleetOutlook, settings};

const GROUP: &str = "apiVersion: core.kubeadmiral.io/v1alpha1";
const REPLICAS: &str = "jsonpatch: [{path: /spec/replicas, value: 5}]";
const REPEATS_A_VARIABLE: &str = "envs: [{containerName: app, operator: addIfAbsent, value: [{name: MODE}]}]";

fn object(text: &str) -> Object {
    Object::from_document(qd_manifest::read_one(text).unwrap()).unwrap()
}

fn placing(clusters: &str) -> Object {
    object(&format!(
        "{{{GROUP}, kind: PropagationPolicy, metadata: {{name: p}}, spec: {{schedulingMode: Divide, placement: {clusters}}}}}"
    ))
}

/// A policy whose one rule is for `west`.
fn overriding(overriders: &str) -> Object {
    let rule = format!("{{targetClusters: {{clusters: [west]}}, overriders: {{{overriders}}}}}");
    object(&format!("{{{GROUP}, kind: OverridePolicy, metadata: {{name: o}}, spec: {{overrideRules: [{rule}]}}}}"))
}

fn workload() -> Object {
    object(
        "
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {kubeadmiral.io/propagation-policy-name: p, kubeadmiral.io/override-policy-name: o}
spec:
  replicas: 4
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: app, image: 'app:1', env: [{name: MODE, value: a}]}]}",
    )
}

/// A host with the members `east` and `west`, the workload and its propagation policy, and these objects.
fn host(more: &[Object]) -> Snapshot {
    let member = |name: &str| {
        let conditions = "conditions: [{type: Joined, status: 'True'}, {type: Ready, status: 'True'}]";
        let types = "apiResourceTypes: [{group: apps, version: v1, kind: Deployment}]";
        object(&format!(
            "{{{GROUP}, kind: FederatedCluster, metadata: {{name: {name}}}, status: {{{conditions}, {types}}}}}"
        ))
    };
    registry::snapshot(&[member("east"), member("west"), placing("[]"), workload()])
        .with(more.iter().map(registry::entry))
}

fn outlook(snapshot: &Snapshot, saved: &[Object], deleted: &[Object]) -> FleetOutlook {
    FleetOutlook::new(snapshot, settings(snapshot, false), saved, deleted, saved)
}

fn changed(lines: &[BlamedLine]) -> Vec<String> {
    let shown = lines.iter().filter_map(|line| {
        let sign = [(LineFate::Added, '+'), (LineFate::Removed, '-')].iter().find(|(fate, _)| *fate == line.fate)?.1;
        Some(format!("{sign}{} {}", line.text.trim(), line.by.as_ref().map_or("", |by| by.text())))
    });
    shown.map(|line| line.trim_end().to_owned()).collect()
}

/// The fleet's findings, each as `kind rule path`.
fn found(objects: &[Object], snapshot: Option<&Snapshot>) -> Vec<String> {
    let mut findings = validate::objects(objects, validate::Context { snapshot, ..Default::default() });
    add_findings(&mut findings, objects, snapshot, false);
    findings.retain(|finding| finding.rule.starts_with("fleet."));
    findings.iter().map(|it| format!("{} {} {}", objects[it.document as usize].kind, it.rule, it.path)).collect()
}

#[test]
fn each_changed_line_names_what_changed_it() {
    let policy = overriding(&format!("{REPLICAS}, image: [{{operations: [{{imageComponent: Tag, value: v2}}]}}]"));
    let shown = outlook(&host(&[policy]), &[workload()], &[]);
    let [east, west] = &shown.received[0].copies[..] else { panic!("{shown:?}") };
    assert_eq!(changed(&east.lines), ["-replicas: 4 The scheduler", "+replicas: 2 The scheduler"]);
    let lines = changed(&west.lines);
    assert_eq!(lines[..2], ["-replicas: 4 The scheduler", "+replicas: 5 OverridePolicy o, rule 1"]);
    assert!(lines.len() == 4 && lines[3].contains("app:v2") && lines[3].ends_with("rule 1"), "{lines:?}");
    assert_eq!((west.replicas.as_deref(), west.status.text()), (Some("5 replicas"), "Valid"));
}

#[test]
fn a_failure_is_an_error_in_whichever_document_brings_it_about() {
    let (broken, entry) = (overriding(REPEATS_A_VARIABLE), "spec.overrideRules[0].overriders.envs[0]");
    let in_policy = [format!("{OVERRIDE_POLICY} fleet.override-fails {entry}")];
    assert_eq!(found(std::slice::from_ref(&broken), Some(&host(&[]))), in_policy);
    assert_eq!(found(&[workload(), broken.clone()], None), in_policy);

    let label = r#"metadata.labels["kubeadmiral.io/override-policy-name"]"#;
    let held = host(std::slice::from_ref(&broken));
    assert_eq!(found(&[workload()], Some(&held)), [format!("{DEPLOYMENT} fleet.override-fails {label}")]);
    assert_eq!(found(&[workload()], Some(&host(&[]))), [format!("{DEPLOYMENT} fleet.missing {label}")]);
    assert_eq!(found(&[workload()], None), [""; 0]);

    let harmless = host(&[broken, placing("[{cluster: east}]")]);
    assert_eq!(found(&[workload()], Some(&harmless)), [""; 0]);
    assert_eq!(found(&[placing("[]")], Some(&harmless)), [format!("{POLICY} fleet.override-fails spec")]);
}

#[test]
fn a_mistake_in_a_policy_is_reported_once() {
    let policy = overriding("args: [{containerName: app, value: [-v]}]");
    let path = "spec.overrideRules[0].overriders.args[0].operator";
    assert_eq!(found(&[policy], Some(&host(&[]))), [format!("{OVERRIDE_POLICY} fleet.bad-override {path}")]);
}

#[test]
fn an_invalid_copy_is_traced_to_its_rule() {
    for (overriders, entry) in [
        ("jsonpatch: [{path: /spec/replicas, value: many}, {path: /spec/paused, value: true}]", "jsonpatch[0]"),
        ("image: [{operations: [{imageComponent: Repository, value: My App}]}]", "image[0]"),
    ] {
        let policy = [overriding(overriders)];
        let expected = format!("{OVERRIDE_POLICY} fleet.override-invalid spec.overrideRules[0].overriders.{entry}");
        assert_eq!(found(&policy, Some(&host(&[]))), [expected]);
        let received = &outlook(&host(&policy), &[workload()], &[]).received[0];
        assert_eq!((received.copies[1].status.text(), received.notes[0].level), ("Invalid", NoteLevel::Danger));
    }
}

#[test]
fn review_lists_the_workloads_and_clusters_that_a_policy_changes() {
    let (old, new) = ([overriding("jsonpatch: [{path: /spec/replicas, value: 3}]")], [overriding(REPLICAS)]);
    let impact = outlook(&host(&old), &new, &[]).overrides.unwrap();
    assert_eq!(impact.headline, "1 workload would change in 1 cluster");
    assert_eq!(
        impact.notes[0].rows[0].iter().map(|it| it.text()).collect::<Vec<_>>(),
        ["Deployment default/web", "west"]
    );
    assert_eq!(changed(&impact.changes[0].copies[0].lines), ["-replicas: 3", "+replicas: 5"]);
    assert!(outlook(&host(&old), &old, &[]).overrides.unwrap().notes.is_empty());

    let deleted = &outlook(&host(&old), &[], &old).overrides.unwrap().notes[0];
    assert_eq!(deleted.level, NoteLevel::Danger);
    assert_eq!(deleted.text, "The override policy is in use. Deleting it holds up 1 workload.");
}

/// The controller recorded 5 replicas for `m2`, and never sent them.
#[test]
fn a_workload_that_is_held_up_is_shown_with_the_counts_that_its_members_have() {
    let snapshot = super::health_tests::Recorded::read("held-up").snapshot();
    let web = snapshot.look_up(DEPLOYMENT, "shop", "web").unwrap().unwrap().federated.as_deref().unwrap();
    let preview = FleetPreview::new(&Fleet::new(&snapshot, settings(&snapshot, true)), web);
    let counts: Vec<_> = preview.replicas.bars.iter().map(|bar| (bar.now, bar.previewed)).collect();
    assert_eq!(preview.headline, "Held up by OverridePolicy m1-own, rule 1");
    assert_eq!(counts, [(Some(4), Some(4)), (Some(3), Some(3))]);
}

#[test]
fn review_of_either_policy_warns_of_a_follower_that_it_leaves_behind() {
    let secret = "{name: KEY, valueFrom: {secretKeyRef: {name: keys, key: a}}}";
    let adding = [overriding(&format!("envs: [{{containerName: app, operator: addIfAbsent, value: [{secret}]}}]"))];
    let notes = outlook(&host(&[overriding(REPLICAS)]), &adding, &[]).overrides.unwrap().notes;
    let expected = "Deployment web: Secret keys does not follow the workload to west: only an override refers to it.";
    assert_eq!(notes[1].text, expected);

    let (mut reader, mut leaving) = (workload(), placing("[]"));
    reader.value["spec"]["template"]["spec"]["imagePullSecrets"] = serde_json::json!([{"name": "login"}]);
    leaving.value["spec"]["disableFollowerScheduling"] = true.into();
    let impact = outlook(&host(&[reader, overriding(REPLICAS)]), &[leaving], &[]).impact.unwrap();
    assert!(impact.held[0].warnings[0].message.starts_with("Secret login does not follow"), "{impact:?}");
}
