//! The matrix of 200 workloads under 500 policies, and Review of a deny-all among 150,000 pods.

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use qd_model::{Entry, Object, Snapshot};
use qd_policy::reach::{CHECK, MatrixQuery, matrix};
use qd_policy::{ObjectChange, Transition};
use serde_json::{Value, json};

/// The app's own.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const WORKLOADS: usize = 200;

fn object(api_version: &str, kind: &str, namespace: &str, name: &str, mut rest: Value) -> Object {
    (rest["apiVersion"], rest["kind"]) = (json!(api_version), json!(kind));
    (rest["metadata"]["namespace"], rest["metadata"]["name"]) = (json!(namespace), json!(name));
    Object::from_document(rest).unwrap()
}

fn policy(namespace: &str, name: &str, spec: Value) -> Object {
    object("networking.k8s.io/v1", "NetworkPolicy", namespace, name, json!({"spec": spec}))
}

/// A namespace of Deployments with their Services and pods, under policies that tell each from the others.
fn namespace(name: &str, replicas: usize, policies: usize) -> Vec<Entry> {
    let mut all = vec![object("v1", "Namespace", "", name, json!({"metadata": {"labels": {"team": name}}}))];
    for index in 0..WORKLOADS {
        let app = format!("app-{index}");
        let labels = json!({"app": app, "tier": format!("tier-{}", index % 10), "pod-template-hash": "5f"});
        let spec = json!({"containers": [{"ports": [{"name": "http", "containerPort": 8000 + index % 20}]}]});
        let template = json!({"metadata": {"labels": labels}, "spec": spec});
        all.push(object("apps/v1", "Deployment", name, &app, json!({"spec": {"template": template}})));
        let service = json!({"spec": {"selector": {"app": app}, "ports": [{"port": 80, "targetPort": "http"}]}});
        all.push(object("v1", "Service", name, &app, service));
        for replica in 0..replicas {
            let mut pod = template.clone();
            let owner = json!({"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": format!("{app}-5f")});
            pod["metadata"]["ownerReferences"] = json!([owner]);
            pod["status"] = json!({"podIP": format!("10.1.{index}.{replica}")});
            all.push(object("v1", "Pod", name, &format!("{app}-5f-{replica}"), pod));
        }
    }
    let app = |index: usize| json!({"matchLabels": {"app": format!("app-{}", index % WORKLOADS)}});
    let tier = |index: usize| json!({"matchLabels": {"tier": format!("tier-{}", index % 10)}});
    all.extend((0..policies).map(|index| {
        let peers = json!([{"podSelector": app(index * 7 + 1)}, {"podSelector": tier(index / 10), "namespaceSelector": {}}]);
        let outside = json!([{"ipBlock": {"cidr": format!("198.51.100.{}/32", index % 50)}}]);
        let spec = json!({
            "podSelector": if index % 5 == 0 { tier(index / 5) } else { app(index) },
            "ingress": [{"from": peers, "ports": [{"port": "http"}, {"port": 9000 + index}]}],
            "egress": [{"to": peers}, {"to": outside, "ports": [{"port": 443}]}, {"ports": [{"port": 53, "protocol": "UDP"}]}],
        });
        policy(name, &format!("policy-{index}"), spec)
    }));
    all.iter().map(Entry::without_row).collect()
}

fn reach(criterion: &mut Criterion) {
    let snapshot = Snapshot::closed(namespace("shop", 3, 500));
    let query = MatrixQuery { namespace: "shop".to_owned(), search: String::new() };
    criterion.bench_function("matrix of 200 workloads under 500 policies", |bench| {
        bench.iter(|| black_box(matrix(&snapshot, &query, true).unwrap()));
    });

    let others = (1..25).flat_map(|index| namespace(&format!("team-{index}"), 30, 20));
    let snapshot = Snapshot::closed(namespace("shop", 30, 0).into_iter().chain(others));
    let deny = policy("shop", "deny", json!({"policyTypes": ["Ingress", "Egress"]}));
    let change = Transition::new(&snapshot, Vec::from_iter(ObjectChange::new(None, Some(deny))), true);
    criterion.bench_function("review of a deny-all among 150,000 pods", |bench| {
        bench.iter(|| black_box((CHECK.consequences)(&change)));
    });
}

criterion_group! { name = benches; config = Criterion::default().sample_size(10); targets = reach }
criterion_main!(benches);
