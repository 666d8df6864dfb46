//! What a change breaks, on a cluster of 5,000 nodes and 150,000 pods.

use criterion::{Criterion, criterion_group, criterion_main};
use qd_model::kubernetes::{CONFIG_MAP, DEPLOYMENT, SECRET};
use qd_model::{Entry, Object, Snapshot};
use qd_policy::impact::{CHECK, Problems, RESTART_CHECK};
use qd_policy::{ObjectChange, Transition};
use serde_json::{Value, json};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const NODES: usize = 5_000;
const WORKLOADS: usize = 5_000;
const REPLICAS: usize = 30;
/// Each has 100 workloads and 3,000 pods, which all use one Secret.
const NAMESPACES: usize = 50;

/// A Deployment with all that goes with it, its pods last.
fn application(number: usize) -> Vec<Object> {
    let (name, namespace) = (format!("app-{number}"), format!("team-{}", number * NAMESPACES / WORKLOADS));
    let labels = json!({"app": name});
    let object = |version: &str, kind: &str, own: &str, owner: Option<&str>, (field, body): (&str, Value)| {
        let owners: Vec<_> =
            owner.iter().map(|kind| json!({"apiVersion": "apps/v1", "kind": kind, "name": name})).collect();
        let metadata = json!({"name": own, "namespace": namespace, "labels": labels, "ownerReferences": owners});
        Object::from_document(json!({"apiVersion": version, "kind": kind, "metadata": metadata, field: body})).unwrap()
    };
    let sources = json!([{"configMapRef": {"name": name}}, {"secretRef": {"name": "shared"}}]);
    let pod = json!({"containers": [{"envFrom": sources, "ports": [{"name": "http", "containerPort": 80}]}]});
    let workload = json!({"replicas": REPLICAS, "template": {"metadata": {"labels": labels}, "spec": pod}});
    let (service, budget) = (
        json!({"selector": labels, "ports": [{"port": 80, "targetPort": "http"}]}),
        json!({"selector": {"matchLabels": labels}, "minAvailable": 20}),
    );
    let mut all = vec![
        object("apps/v1", "Deployment", &name, None, ("spec", workload.clone())),
        object("apps/v1", "ReplicaSet", &name, Some("Deployment"), ("spec", workload)),
        object("v1", "Service", &name, None, ("spec", service)),
        object("policy/v1", "PodDisruptionBudget", &name, None, ("spec", budget)),
        object("v1", "ConfigMap", &name, None, ("data", json!({"mode": "fast"}))),
    ];
    let is_first = number.is_multiple_of(WORKLOADS / NAMESPACES);
    all.extend(is_first.then(|| object("v1", "Secret", "shared", None, ("data", json!({"key": "YQ=="})))));
    all.extend((0..REPLICAS).map(|replica| {
        let mut spec = pod.clone();
        spec["nodeName"] = format!("node-{}", (number * REPLICAS + replica) % NODES).into();
        object("v1", "Pod", &format!("{name}-{replica}"), Some("ReplicaSet"), ("spec", spec))
    }));
    all
}

fn impact(criterion: &mut Criterion) {
    let node = |number| Object::named("Node".into(), json!({"metadata": {"name": format!("node-{number}")}}));
    let objects = (0..WORKLOADS).flat_map(application).chain((0..NODES).map(node));
    let snapshot = Snapshot::closed(objects.map(|object| Entry::without_row(&object)));
    let change = |kind: &str, edit: Option<(&str, Value)>| {
        let before = application(0).into_iter().find(|object| object.kind == kind).unwrap();
        let after = edit.map(|(pointer, value)| {
            let mut after = before.clone();
            *after.value.pointer_mut(pointer).unwrap() = value;
            after
        });
        ObjectChange::new(Some(before), after).unwrap()
    };
    let mut group = criterion.benchmark_group("impact on 150,000 pods");
    group.sample_size(10);
    for (name, change) in [
        ("delete a Secret that 3,000 pods use", change(SECRET, None)),
        ("change a ConfigMap", change(CONFIG_MAP, Some(("/data/mode", "slow".into())))),
        ("scale down to a budget", change(DEPLOYMENT, Some(("/spec/replicas", 20.into())))),
        ("delete a Deployment", change(DEPLOYMENT, None)),
    ] {
        let query = || {
            let transition = Transition::new(&snapshot, vec![change.clone()], true);
            [CHECK, RESTART_CHECK].map(|check| (check.consequences)(&transition)).concat()
        };
        assert_eq!(query().len(), 1, "{name}");
        group.bench_function(name, |bencher| bencher.iter(query));
    }
    group
        .bench_function("find what needs attention", |it| it.iter(|| Problems::find(&snapshot, true, &[]).found.len()));
    group.finish();
}

criterion_group!(benches, impact);
criterion_main!(benches);
