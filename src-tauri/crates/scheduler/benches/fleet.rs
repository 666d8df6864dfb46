//! One preview from a snapshot, with its trace and warnings, over fleets of growing size.

use std::hint::black_box;
use std::ops::Range;

use criterion::{Criterion, criterion_group, criterion_main};
use qd_model::kubeadmiral::{API_VERSION, Workload, annotations};
use qd_model::{Object, Snapshot};
use qd_scheduler::fleet::{Fleet, Settings};
use serde_json::{Value, json};

/// The app's own.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn cluster(index: usize) -> Value {
    let mut types = vec![json!({"group": "apps", "version": "v1", "kind": "Deployment"})];
    types.extend((0..50).map(|kind| json!({"group": "example.com", "version": "v1", "kind": format!("Kind{kind}")})));
    let taints =
        Vec::from_iter(index.is_multiple_of(20).then(|| json!({"key": "maintenance", "effect": "NoSchedule"})));
    // A few large clusters keep dynamic weights from all rounding to 0 in the largest fleet.
    let size = if index % 50 == 1 { 20 } else { 1 };
    json!({
        "apiVersion": API_VERSION, "kind": "FederatedCluster",
        "metadata": {"name": format!("member-{index:05}"), "labels": {"env": "prod", "region": format!("r{}", index % 10)}},
        "spec": {"taints": taints},
        "status": {
            "conditions": [{"type": "Joined", "status": "True"}, {"type": "Ready", "status": "True"}],
            "apiResourceTypes": types,
            "resources": {
                "allocatable": {"cpu": 400 * size, "memory": format!("{}Gi", 1600 * size)},
                "available": {"cpu": (20 + index * 37 % 300) * size, "memory": format!("{}Gi", (100 + index * 91 % 1200) * size)},
            },
        },
    })
}

fn policy(name: &str, clusters: Range<usize>) -> Value {
    let share = |index| json!({"cluster": format!("member-{index:05}"), "preferences": {"weight": 1 + index % 7, "maxReplicas": 12}});
    json!({
        "apiVersion": API_VERSION, "kind": "PropagationPolicy", "metadata": {"name": name},
        "spec": {
            "schedulingMode": "Divide",
            "replicasStrategy": if name == "binpack" { "Binpack" } else { "Spread" },
            "clusterSelector": {"env": "prod"},
            "clusterAffinity": [{"matchExpressions": [{"key": "region", "operator": "NotIn", "values": ["r9"]}]}],
            "placement": clusters.filter(|_| name != "dynamic").map(share).collect::<Value>(),
        },
    })
}

fn previews(criterion: &mut Criterion) {
    const POLICIES: [&str; 3] = ["dynamic", "static", "binpack"];
    let settings = Settings { now: 0, katalyst: false, default_types: true };
    // One fleet of 1,000 stays in the processor's cache from run to run. Ten in turn fill it as one of 10,000 does.
    for (size, clusters, fleets) in [("100", 100, 1), ("1000", 1_000, 1), ("10x1000", 1_000, 10), ("10000", 10_000, 1)]
    {
        let snapshot = |fleet: usize| {
            let indexes = fleet * clusters..(fleet + 1) * clusters;
            let documents = indexes.clone().map(cluster).chain(POLICIES.map(|name| policy(name, indexes.clone())));
            Snapshot::of(&documents.filter_map(Object::from_document).collect::<Vec<_>>())
        };
        let snapshots: Vec<_> = (0..fleets).map(snapshot).collect();
        for name in POLICIES {
            let workload = Workload::read(&json!({
                "apiVersion": "apps/v1", "kind": "Deployment",
                "metadata": {"name": "web", "labels": {annotations::POLICY_LABEL: name}},
                "spec": {"replicas": clusters * 5, "template": {"spec": {"containers": [{"resources": {"requests": {"cpu": 1}}}]}}},
            }));
            let mut snapshots = snapshots.iter().cycle();
            let mut preview = || Fleet::new(snapshots.next().unwrap(), settings).preview(black_box(&workload));
            assert!(preview().outcome.is_ok_and(|placement| !placement.is_empty()));
            criterion.bench_function(&format!("fleet/{name}/{size}"), |bencher| bencher.iter(&mut preview));
        }
    }
}

criterion_group!(benches, previews);
criterion_main!(benches);
