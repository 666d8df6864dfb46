//! What needs attention, and who uses an object.

use qd_model::Availability;
use qd_model::kubernetes::{DEPLOYMENT, SECRET};

use super::*;
use crate::impact::{Problems, used_by};

fn problems(stored: &str, live: bool) -> Vec<String> {
    let snapshot = Snapshot::of(&objects(stored));
    let found = Problems::find(&snapshot, live, &[]).found;
    found.iter().map(|it| format!("{} {}: {}", it.entry.meta.name, it.status, it.message)).collect()
}

#[test]
fn broken_references_empty_services_and_unready_resources_are_found() {
    let ready =
        |status| format!("status: {{conditions: [{{type: Ready, status: '{status}', message: It has expired}}]}}");
    let stored = running("web", 2, &reading("secret", "db", "url"))
        + &service("api", "api", "{port: 80}")
        + &service("web", "web", "{port: 80, targetPort: http}")
        + &object("Certificate", "old", "", &ready("False"))
        + &object("Certificate", "new", "", &ready("True"));
    assert_eq!(
        problems(&stored, true),
        [
            "web Missing reference: There is no Secret `db` in namespace `shop`. New pods cannot start.",
            "api No pods: No pod has the labels `app=api`, so nothing answers.",
            "web No target port: The selected pods declare no port named `http`.",
            "old Not ready: It has expired",
        ]
    );
    let snapshot = Snapshot::of(&objects(&stored));
    assert!(Problems::find(&snapshot, true, &["bank".into()]).found.is_empty());
    let unread = snapshot.marked(SECRET, Availability::Forbidden);
    let Problems { found, gaps, .. } = Problems::find(&unread, true, &[]);
    assert_eq!((found.len(), gaps[0].to_string()), (3, "you may not list secrets".to_owned()));
}

#[test]
fn what_is_meant_to_be_so_is_no_trouble() {
    let stored = object("Service", "alias", "", "spec: {type: ExternalName, selector: {app: none}}")
        + &object("Service", "manual", "", "spec: {ports: [{port: 80}]}")
        + &running("idle", 0, &reading("secret", "gone", "url"))
        + &service("idle", "idle", "{port: 80}")
        + &running("lenient", 1, "containers: [{envFrom: [{secretRef: {name: gone, optional: true}}]}]")
        + &workload("StatefulSet", "db", "serviceName: none", "priorityClassName: system-node-critical")
        + &object("Service", "db-0", "", "spec: {selector: {statefulset.kubernetes.io/pod-name: db-0}}");
    assert_eq!(problems(&stored, true), NOTHING);
}

#[test]
fn a_folder_shows_an_absence_only_where_it_would_hold_the_object() {
    let web = workload("Deployment", "web", "", &reading("secret", "db", "url"));
    let partial = web.clone() + &plain("Secret", "other") + &service("api", "api", "{port: 80}");
    assert_eq!(problems(&partial, false), NOTHING);
    assert_eq!(problems(&partial.replace("namespace: shop,", "namespace: shop, uid: u,"), false).len(), 1);
    let mistyped = web + &plain("Secret", "db") + &service("web", "wbe", "{port: 80}");
    assert_eq!(problems(&mistyped, false).len(), 2);
}

#[test]
fn a_workload_is_used_by_its_autoscaler_and_its_budget() {
    let scaler = "spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}";
    let budget =
        |app| object("PodDisruptionBudget", app, "", &format!("spec: {{selector: {{matchLabels: {{app: {app}}}}}}}"));
    let stored = running("web", 1, "")
        + &object("HorizontalPodAutoscaler", "auto", "", scaler)
        + &budget("web")
        + &budget("api");
    let snapshot = Snapshot::of(&objects(&stored));
    let rows = used_by(&snapshot, snapshot.look_up(DEPLOYMENT, "shop", "web").unwrap().unwrap()).rows;
    assert_eq!(rows.iter().map(|row| row[1].as_text()).collect::<Vec<_>>(), ["auto", "web"]);
}

#[test]
fn a_full_quota_needs_attention() {
    let quota = "apiVersion: v1\nkind: ResourceQuota\nmetadata: {name: team}\nspec: {hard: {pods: 2}}\n";
    let with_used = |pods: u32| problems(&format!("{quota}status: {{used: {{pods: {pods}}}}}\n"), true);
    assert_eq!(with_used(2), ["team Full: It has no room left: pods, 2 of 2 used."]);
    assert!(with_used(1).is_empty());
}
