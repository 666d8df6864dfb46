use std::process::Output;

use serde_json::{Value, json};

use crate::{qdeck, refusal};

const ACCESS: &[u8] = b"
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: scaler, namespace: shop}
rules: [{apiGroups: [apps], resources: [deployments/scale], resourceNames: [web], verbs: [patch]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: scalers, namespace: shop}
roleRef: {kind: Role, name: scaler}
subjects: [{kind: Group, name: on-call}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: viewers}
roleRef: {kind: ClusterRole, name: view}
subjects: [{kind: User, name: grace}]
";
const LIMIT: &str = "Only RBAC is modelled, and only the roles and bindings in this folder count.";

fn can(line: &str) -> Output {
    qdeck(&[("access.yaml", ACCESS)], &["can", "--folder", "."].into_iter().chain(line.split(' ')).collect::<Vec<_>>())
}

fn printed(line: &str) -> String {
    let output = can(line);
    assert_eq!(output.status.code(), Some(0));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn a_yes_names_the_binding_and_the_rule() {
    let answer = printed("patch deploy/scale web -n shop --as ada --as-group on-call --json");
    let grant = "RoleBinding shop/scalers gives Group on-call the Role shop/scaler, \
                 which allows patch on deployments.apps/scale named web.";
    let expected = json!([{"allowed": true, "known": true, "because": [grant, LIMIT]}]);
    assert_eq!(serde_json::from_str::<Value>(&answer).unwrap(), expected);
}

#[test]
fn without_a_namespace_it_asks_across_the_cluster() {
    let reason = "No rule given to User ada, Group on-call and Group system:authenticated \
                  allows patch deployments.apps/scale named web across the cluster.";
    let answer = printed("patch deployments.apps/scale web --as ada --as-group on-call");
    assert_eq!(answer, format!("no\n  {reason}\n  {LIMIT}\n"));
}

#[test]
fn a_role_that_the_folder_lacks_is_not_a_no() {
    let answer = printed("get pods --as grace");
    assert!(answer.starts_with("not known\n") && answer.contains("What ClusterRole view allows"), "{answer}");
}

#[test]
fn a_question_that_cannot_be_asked_is_refused() {
    assert!(refusal(can("get pods")).contains("--as"));
    assert!(refusal(can("get /healthz etcd --as ada")).contains("has no subresource and no name"));
}
