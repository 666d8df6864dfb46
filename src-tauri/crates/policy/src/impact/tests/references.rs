//! Objects, keys and ports that are taken away, or that were never there.

use qd_model::Availability;
use qd_model::kubernetes::{POD, SECRET};

use super::*;

fn secret(keys: &str) -> String {
    object("Secret", "db", "", &format!("stringData: {{{keys}}}"))
}

fn ingress(port: &str) -> String {
    let backend = format!("{{service: {{name: web, port: {{{port}}}}}}}");
    object("Ingress", "front", "", &format!("spec: {{rules: [{{http: {{paths: [{{backend: {backend}}}]}}}}]}}"))
}

#[test]
fn a_deleted_secret_names_its_users_with_pods_under_their_workloads() {
    let optional = "containers: [{envFrom: [{secretRef: {name: db, optional: true}}]}]";
    let ended = object("Pod", "done", "", &format!("spec: {{{optional}}}, status: {{phase: Succeeded}}"));
    let stored = secret("url: hunter2")
        + &running("web", 3, &reading("secret", "db", "url"))
        + &running("api", 1, optional)
        + &ended;
    assert_eq!(
        said(&stored, "", &secret("")),
        [
            "Warning: Deployment `web` uses this Secret. Running pods go on, but new ones cannot start. [Deployment|web|environment (url), in 3 pods]",
            "Info: Deployment `api` uses this Secret. The reference is optional, so new pods start without it. [Deployment|api|environment, in 1 pod]",
        ]
    );
}

#[test]
fn what_the_same_change_deletes_replaces_or_provides_counts() {
    let uses = |name: &str| workload("Deployment", "web", "replicas: 2", &reading("secret", name, "url"));
    let stored = secret("url: a") + &running("web", 2, &reading("secret", "db", "url")) + &plain("Namespace", "shop");
    assert_eq!(said(&stored, "", &(secret("") + &uses("db"))), NOTHING);
    assert_eq!(said(&stored, "", &(secret("") + &plain("Namespace", "shop"))), NOTHING);
    let renamed = secret("url: a").replace("name: db", "name: db2");
    assert_eq!(said(&stored, &(renamed + &uses("db2")), &secret("")), NOTHING);
    assert_eq!(
        said(&stored, &uses("db2"), ""),
        ["Warning: There is no Secret `db2` in namespace `shop`. New pods cannot start."]
    );
}

#[test]
fn a_removed_key_hits_only_those_that_read_it_and_shows_no_value() {
    let stored = secret("url: hunter2, user: bob")
        + &running("web", 1, &reading("secret", "db", "url"))
        + &running("api", 1, &reading("secret", "db", "user"));
    assert_eq!(
        said(&stored, &secret("user: bob"), ""),
        [
            "Warning: Deployment `web` uses the removed key `url`. Running pods go on, but new ones cannot start. [Deployment|web|environment (url), in 1 pod]"
        ]
    );
}

#[test]
fn new_pods_test_old_references_too() {
    let web = |spec| workload("Deployment", "web", spec, &reading("secret", "db", "url"));
    let stored = secret("user: bob") + &web("replicas: 2");
    assert_eq!(
        said(&stored, &web("replicas: 3"), ""),
        ["Warning: The Secret `db` has no key `url`. New pods cannot start."]
    );
    assert_eq!(said(&stored, &web("replicas: 1"), ""), NOTHING);
}

#[test]
fn a_claim_stays_for_any_pod_on_a_node() {
    let claim = plain("PersistentVolumeClaim", "data");
    let spec = "spec: {nodeName: n1, volumes: [{persistentVolumeClaim: {claimName: data}}]}";
    let ended = object("Pod", "import", "", &format!("{spec}, status: {{phase: Succeeded}}"));
    let of_set = workload("StatefulSet", "db", "", "") + &object("Pod", "db-0", &owned_by("StatefulSet", "db"), spec);
    assert_eq!(
        said(&(claim.clone() + &ended + &of_set), "", &claim),
        [
            "Warning: StatefulSet `db` uses this PersistentVolumeClaim. It stays Terminating until its pod is gone. The next pod gets a new, empty claim. [StatefulSet|db|volume, in 1 pod]",
            "Warning: Pod `import` uses this PersistentVolumeClaim. It stays Terminating until the pods that mount it are gone, and new ones cannot start. [Pod|import|volume]",
        ]
    );
}

#[test]
fn accounts_classes_gateways_and_scale_targets_have_users() {
    let scaler = "spec: {scaleTargetRef: {apiVersion: example.com/v1, kind: Rollout, name: it}}";
    for (target, user, text) in [
        ("ServiceAccount", workload("Job", "a", "", "serviceAccountName: it"), "no new pod can be created"),
        ("PriorityClass", workload("DaemonSet", "a", "", "priorityClassName: it"), "no new one can be created"),
        ("StorageClass", object("PersistentVolumeClaim", "a", "", "spec: {storageClassName: it}"), "stay pending"),
        ("IngressClass", object("Ingress", "a", "", "spec: {ingressClassName: it}"), "may stop serving"),
        ("GatewayClass", object("Gateway", "a", "", "spec: {gatewayClassName: it}"), "may stop serving"),
        ("Gateway", object("TCPRoute", "a", "", "spec: {parentRefs: [{name: it}]}"), "No traffic"),
        ("Service", workload("StatefulSet", "a", "serviceName: it", ""), "DNS names"),
        ("Secret", object("Ingress", "a", "", "spec: {tls: [{secretName: it}]}"), "default certificate"),
        ("Secret", object("ServiceAccount", "a", "", "imagePullSecrets: [{name: it}]"), "cannot be pulled"),
        ("Rollout", object("HorizontalPodAutoscaler", "a", "", scaler), "nothing to scale"),
        (
            "ServiceAccount",
            object("RoleBinding", "a", "", "subjects: [{kind: ServiceAccount, name: it}]"),
            "same access",
        ),
    ] {
        let target = plain(target, "it");
        let notes = said(&(target.clone() + &user), "", &target);
        assert!(matches!(&notes[..], [note] if note.contains("`a` uses this") && note.contains(text)), "{notes:?}");
        assert_eq!(said("", &(target + &user), ""), NOTHING);
    }
}

#[test]
fn an_ingress_or_a_route_loses_its_service_or_its_port() {
    let route = object(
        "HTTPRoute",
        "edge",
        "namespace: gate",
        "spec: {rules: [{backendRefs: [{name: web, namespace: shop, port: 80}]}]}",
    );
    let web = |port| object("Service", "web", "", &format!("spec: {{ports: [{{name: http, port: {port}}}]}}"));
    let stored = web(80) + &ingress("name: http") + &route + &plain("Namespace", "shop");
    let fail = "Requests that are routed there fail.";
    let edge = "[HTTPRoute|gate/edge|backend (port 80)]";
    assert_eq!(
        said(&stored, &web(81), ""),
        [format!("Danger: HTTPRoute `edge` uses the removed port 80. {fail} {edge}")]
    );
    assert_eq!(
        said(&stored, "", &web(80)),
        [format!("Danger: 2 objects use this Service. {fail} {edge} [Ingress|front|backend (http)]")]
    );
    assert_eq!(
        said(&stored, "", &plain("Namespace", "shop")),
        [format!("Danger: HTTPRoute `edge` uses something in this namespace. {fail} {edge}")]
    );
    assert_eq!(
        said(&stored, &ingress("number: 8080"), ""),
        [format!("Warning: The Service `web` has no port 8080. {fail}")]
    );
}

#[test]
fn what_a_folder_lacks_or_the_cluster_provides_is_no_alarm() {
    assert_eq!(said_in_folder("", &ingress("number: 80"), ""), NOTHING);
    let token = "volumes: [{projected: {sources: [{configMap: {name: kube-root-ca.crt, items: [{key: ca.crt}]}}]}}]";
    assert_eq!(said("", &workload("Deployment", "web", "", token), ""), NOTHING);
    let issued =
        object("Ingress", "a", "annotations: {cert-manager.io/issuer: ours}", "spec: {tls: [{secretName: it}]}");
    assert_eq!(said("", &issued, ""), NOTHING);
    let manual = |kind| object(kind, "a", "", "spec: {storageClassName: manual}");
    assert_eq!(said(&manual("PersistentVolume"), &manual("PersistentVolumeClaim"), ""), NOTHING);
}

#[test]
fn a_dump_that_lacks_an_account_says_so_and_a_cluster_leaves_it_to_admission() {
    let dumped = object("ServiceAccount", "other", "uid: a", "");
    let web = object("Deployment", "web", "uid: b", "spec: {template: {spec: {serviceAccountName: gone}}}");
    let missing = "Warning: There is no ServiceAccount `gone` in namespace `shop`. No new pod can be created.";
    assert_eq!(said_in_folder(&dumped, &web, ""), [missing]);
    assert_eq!(said_in_folder(&plain("ServiceAccount", "other"), &web, ""), NOTHING);
    assert_eq!(said(&dumped, &web, ""), NOTHING);
}

#[test]
fn every_kind_of_workload_counts_as_a_user() {
    for kind in ["Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "Job"] {
        let stored = secret("url: a") + &workload(kind, "web", "replicas: 1", &reading("secret", "db", "url"));
        let notes = said(&stored, "", &secret(""));
        assert!(matches!(&notes[..], [only] if only.contains(&format!("{kind} `web` uses"))), "{notes:?}");
    }
}

#[test]
fn an_old_revision_does_not() {
    for kind in ["ReplicaSet", "ReplicationController"] {
        let template = format!("template: {{spec: {{{}}}}}", reading("secret", "db", "url"));
        let old = object(kind, "web-1", &owned_by("Rollout", "web"), &format!("spec: {{replicas: 0, {template}}}"));
        assert_eq!(said(&(secret("url: a") + &old), "", &secret("")), NOTHING, "{kind}");
    }
}

#[test]
fn an_unread_list_leaves_the_question_open_and_what_was_found_is_still_told() {
    let web = |replicas: &str| workload("Deployment", "web", replicas, &reading("secret", "db", "url"));
    let stored = secret("url: a") + &web("replicas: 1");
    let without = |kind, stored: &str, change: Transition| {
        let snapshot = Snapshot::of(&objects(stored)).marked(kind, Availability::Forbidden);
        notes_of(&Transition::new(&snapshot, change.changes, true))
    };
    let notes = without(POD, &stored, transition(&stored, "", &secret("")));
    assert_eq!(notes[1..], ["Unchecked: Whether anything else uses it is not known: you may not list pods."]);
    assert_eq!(
        without(SECRET, "", transition(&stored, &web("replicas: 2"), "")),
        ["Unchecked: Whether it will find Secret `db` is not known: you may not list secrets."]
    );
}

#[test]
fn a_long_list_is_cut_and_says_how_many_more() {
    let users = (0..23).map(|n| workload("Deployment", &format!("w{n}"), "", &reading("secret", "db", "url")));
    let notes = said(&(secret("url: a") + &users.collect::<String>()), "", &secret(""));
    assert!(notes[0].contains("23 workloads use") && notes[0].contains("3 more"));
    assert_eq!(notes[0].matches('[').count(), 20);
}
