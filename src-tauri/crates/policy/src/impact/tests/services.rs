//! Services that lose their pods or their target ports.

use super::*;

const HTTP: &str = "containers: [{ports: [{name: http, containerPort: 8080}]}]";
const LOSES: &str = "Danger: The Service `web` loses all its pods, so nothing would answer it. [Service|web]";

fn shop() -> String {
    running("web", 2, HTTP) + &service("web", "web", "{port: 80, targetPort: http}")
}

fn web(replicas: u8, pod: &str) -> String {
    workload("Deployment", "web", &format!("replicas: {replicas}"), pod)
}

#[test]
fn a_service_loses_its_pods_with_their_workload_its_replicas_or_its_labels() {
    assert_eq!(said(&shop(), "", &web(2, HTTP)), [LOSES]);
    assert_eq!(said(&shop(), &web(0, HTTP), ""), [LOSES]);
    assert_eq!(said(&shop(), &web(2, HTTP).replace("app: web", "app: www"), ""), [LOSES]);
    assert_eq!(
        said(&shop(), &service("web", "wbe", "{port: 80}"), ""),
        [
            "Danger: `app=wbe` matches no pod in namespace `shop`, so nothing would answer. The Service loses the pods that it has now. [Deployment|web]"
        ]
    );
}

#[test]
fn nothing_is_said_while_some_pods_remain_or_the_service_goes_too() {
    let canary = workload("Deployment", "canary", "", HTTP).replace("app: canary", "app: web");
    assert_eq!(said(&shop(), &web(1, HTTP), ""), NOTHING);
    assert_eq!(said(&shop(), &canary, &web(2, HTTP)), NOTHING);
    assert_eq!(said(&shop(), "", &(web(2, HTTP) + &service("web", "web", ""))), NOTHING);
    assert_eq!(
        said(&shop(), "", &(plain("Pod", "web-1-0") + &plain("Pod", "web-1-1") + &plain("ReplicaSet", "web-1"))),
        NOTHING
    );
    let relabelled = web(2, HTTP).replace("app: web", "app: www") + &service("web", "www", "{port: 80}");
    assert_eq!(said(&shop(), &relabelled, ""), NOTHING);

    let mut orphaning = transition(&shop(), "", &web(2, HTTP));
    orphaning.changes[0].keeps_dependents = true;
    assert_eq!(notes_of(&orphaning), NOTHING);
}

#[test]
fn bare_pods_and_the_pods_of_a_custom_workload_count() {
    let (front, bare) = (service("web", "web", "{port: 80}"), object("Pod", "a", "labels: {app: web}", ""));
    assert_eq!(said(&(front.clone() + &bare), "", &bare), [LOSES]);
    let rollout = |replicas| object("Rollout", "r", "", &format!("spec: {{replicas: {replicas}}}"));
    let stored =
        front + &rollout(1) + &object("Pod", "a", &format!("labels: {{app: web}}, {}", owned_by("Rollout", "r")), "");
    assert_eq!(said(&stored, &rollout(0), ""), [LOSES]);
    assert_eq!(said(&stored, "", &rollout(1)), [LOSES]);
}

#[test]
fn a_named_target_port_goes() {
    assert_eq!(
        said(&shop(), &web(2, &HTTP.replace("http", "www")), ""),
        ["Danger: The Service `web` sends traffic to the port `http`, which its pods no longer declare. [Service|web]"]
    );
    assert_eq!(said(&shop(), &web(2, &HTTP.replace("8080", "9090")), ""), NOTHING);
    assert_eq!(
        said(&shop(), &service("web", "web", "{port: 80, targetPort: http, protocol: UDP}"), ""),
        ["Danger: The selected pods declare no port named `http`. Nothing would answer there. [Deployment|web]"]
    );
}

#[test]
fn a_folder_is_judged_by_its_templates() {
    let stored = web(2, HTTP) + &service("web", "web", "{port: 80}") + &service("other", "elsewhere", "{port: 80}");
    assert_eq!(said_in_folder(&stored, "", &web(2, HTTP)), [LOSES.replace("Danger", "Warning")]);
    assert_eq!(said_in_folder(&stored, &service("other", "unknown", "{port: 80}"), ""), NOTHING);
}
