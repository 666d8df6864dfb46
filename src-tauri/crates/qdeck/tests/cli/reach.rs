//! `qdeck reach`.

use serde_json::{Value, json};

use crate::{qdeck, refusal};

const SHOP: &[u8] = b"
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web}]}}}
---
apiVersion: v1
kind: Pod
metadata: {name: db-0, namespace: shop, labels: {app: db}}
spec: {containers: [{name: db, ports: [{name: sql, containerPort: 5432}]}]}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: db, namespace: shop}
spec:
  podSelector: {matchLabels: {app: db}}
  ingress: [{from: [{podSelector: {matchLabels: {app: web}}}], ports: [{port: sql}]}]
";

const MISSHAPEN: &[u8] = b"
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: typo, namespace: shop}
spec: {podSelector: {app: web}}
";

fn reach(extra: &[u8], words: &str) -> std::process::Output {
    let arguments: Vec<_> = ["reach", "--folder", "."].into_iter().chain(words.split(' ')).collect();
    qdeck(&[("shop.yaml", SHOP), ("extra.yaml", extra)], &arguments)
}

fn answer(extra: &[u8], words: &str) -> Value {
    let output = reach(extra, &format!("{words} --json"));
    assert_eq!(output.status.code(), Some(0), "{}", String::from_utf8_lossy(&output.stderr));
    let [answer]: [Value; 1] = serde_json::from_slice(&output.stdout).unwrap();
    answer
}

#[test]
fn an_answer_names_the_rule_and_the_assumption() {
    assert_eq!(
        String::from_utf8(reach(b"", "shop/web shop/db-0 5432").stdout).unwrap(),
        "shop/web can reach shop/db-0 on TCP 5432.
  No policy restricts egress from shop/web.
  Ingress rule 1 of shop/db allows the TCP port named sql from pods with app=web in this namespace (on shop/db-0 that is TCP 5432).
  This assumes a network plugin that enforces network policies.
"
    );
}

#[test]
fn either_answer_is_a_success_and_an_end_may_be_a_workload_or_an_address() {
    for (words, allowed) in [
        ("shop/deploy/web shop/db-0 5432/tcp", true),
        ("web db-0 5432/UDP -n shop", false),
        ("203.0.113.7 shop/db-0 5432", false),
        ("shop/db-0 2001:db8::1 443", true),
    ] {
        let answer = answer(b"", words);
        assert_eq!([&answer["allowed"], &answer["certain"]], [&json!(allowed), &json!(true)], "{words}");
    }
}

#[test]
fn a_misshapen_policy_gives_no_answer_where_it_could_matter() {
    let answer = answer(MISSHAPEN, "shop/db-0 shop/web 80");
    assert_eq!([&answer["allowed"], &answer["verdict"]], [&Value::Null, &json!("unknown")]);
    assert!(answer["because"][0].as_str().unwrap().contains("shop/typo may apply"));
}

#[test]
fn a_question_that_cannot_be_used_is_refused() {
    for (words, message) in [
        ("shop/web shop/cache 80", "There is no pod or workload shop/cache."),
        ("shop/web shop/db-0 http", "`http` is not a port."),
        ("shop/web shop/db-0 0", "`0` is not a port."),
        ("web shop/db-0 80", "`web` is neither an address nor NAMESPACE/NAME"),
        ("shop/web 10.0.0.0/8 80", "`10.0.0.0/8` is neither an address"),
        ("192.0.2.1 192.0.2.2 80", "neither address is a pod's"),
    ] {
        assert!(refusal(reach(b"", words)).contains(message), "{words}");
    }
}
