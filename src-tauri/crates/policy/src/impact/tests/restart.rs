//! Who needs a restart to see new values.

use super::*;
use crate::impact::restarts;

fn settings(data: &str) -> String {
    object("ConfigMap", "settings", "", &format!("data: {{{data}}}"))
}

fn mounting(mount: &str) -> String {
    format!(
        "containers: [{{volumeMounts: [{{name: v, {mount}}}]}}], volumes: [{{name: v, configMap: {{name: settings}}}}]"
    )
}

fn restarted(stored: &str, written: &str) -> Vec<String> {
    restarts(&transition(stored, written, "")).into_iter().map(|restart| restart.key.to_string()).collect()
}

#[test]
fn variables_and_sub_paths_need_a_restart_for_the_keys_that_change() {
    let stored = settings("a: one, b: one")
        + &running("by-key", 1, &reading("configMap", "settings", "a"))
        + &running("whole", 1, "containers: [{envFrom: [{configMapRef: {name: settings}}]}]")
        + &running("file", 1, &mounting("subPath: b"))
        + &running("plain", 2, &mounting(""))
        + &running("idle", 0, &reading("configMap", "settings", "a"));
    assert_eq!(restarted(&stored, &settings("a: two, b: one")), ["shop/by-key", "shop/whole"]);
    assert_eq!(restarted(&stored, &settings("a: one, b: one, c: new")), ["shop/whole"]);
    assert_eq!(said(&stored, &settings("b: one, a: one"), ""), NOTHING);
    assert_eq!(
        said(&stored, &settings("a: one, b: two"), ""),
        [
            "Warning: 2 workloads need a restart to see this change. Until then, running pods keep the old values. [Deployment|file|subPath mount (b), in 1 pod] [Deployment|whole|environment, in 1 pod]",
            "Info: Deployment `plain` mounts this as files, which are updated in running pods within a minute or two. [Deployment|plain|volume, in 2 pods]",
        ]
    );
    // Without the key its new pods could not start.
    assert_eq!(restarted(&stored, &settings("b: one")), ["shop/whole"]);
}

#[test]
fn a_secret_is_compared_by_its_decoded_values() {
    let secret = |body| object("Secret", "db", "", body);
    let stored = secret("data: {url: aHVudGVyMg==}") + &running("web", 1, &reading("secret", "db", "url"));
    assert_eq!(restarted(&stored, &secret("stringData: {url: hunter2}")), NOTHING);
    assert_eq!(restarted(&stored, &secret("stringData: {url: hunter3}")), ["shop/web"]);
    assert!(!said(&stored, &secret("stringData: {url: hunter3}"), "").concat().contains("hunter"));
}

#[test]
fn a_workload_that_rolls_anyway_or_cannot_roll_is_not_restarted() {
    let pod = reading("configMap", "settings", "a");
    let (stored, changed) = (settings("a: one") + &running("web", 1, &pod), settings("a: two"));
    let rolled = workload("Deployment", "web", "replicas: 1", &format!("hostname: x, {pod}"));
    assert_eq!(said(&stored, &(changed.clone() + &rolled), ""), NOTHING);
    let scaled = changed.clone() + &workload("Deployment", "web", "replicas: 2", &pod);
    assert_eq!(restarts(&transition(&stored, &scaled, ""))[0].own_change, Some(1));

    let held = settings("a: one")
        + &workload("Deployment", "web", "paused: true", &pod)
        + &object("Pod", "bare", "", &format!("spec: {{{pod}}}"));
    assert_eq!(restarted(&held, &changed), NOTHING);
    assert!(said(&held, &changed, "")[0].starts_with("Warning: 2 workloads keep the old values"));
}
