//! One pod against 5,000 nodes that hold 150,000 pods, from the snapshot to the explained ranking.

use std::sync::Arc;

use criterion::{Criterion, criterion_group, criterion_main};
use qd_model::kubernetes::{NODE, POD};
use qd_model::{Availability, Entry, Object, Snapshot};
use qd_scheduler::nodes::{AdmitAll, preview};
use serde_json::{Value, json};

/// The app's own.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const NODES: usize = 5000;
const PODS: usize = 150_000;
const APPS: usize = 3001;

fn node(number: usize) -> Value {
    let name = format!("node-{number:04}");
    let labels = json!({"kubernetes.io/hostname": name, "topology.kubernetes.io/zone": format!("zone-{}", number % 3)});
    let taints = number.is_multiple_of(10).then(|| json!([{"key": "dedicated", "effect": "NoSchedule"}]));
    let images = json!([{"names": [format!("app:{}", number % APPS)], "sizeBytes": 300 << 20}]);
    let status = json!({"allocatable": {"cpu": 16, "memory": "64Gi", "pods": 110}, "images": images});
    json!({"metadata": {"name": name, "labels": labels}, "spec": {"taints": taints}, "status": status})
}

/// Every tenth app spreads over zones and keeps its replicas on separate hosts.
fn pod(name: &str, app: usize, node: Option<String>) -> Value {
    let labels = json!({"app": format!("app-{app}"), "tier": "web"});
    let requests = json!({"cpu": format!("{}m", 50 + app % 400), "memory": "512Mi"});
    let mut spec =
        json!({"nodeName": node, "containers": [{"image": format!("app:{app}"), "resources": {"requests": requests}}]});
    if app.is_multiple_of(10) {
        let peers = json!({"matchLabels": labels});
        let apart = json!([{"labelSelector": peers, "topologyKey": "kubernetes.io/hostname"}]);
        spec["affinity"] = json!({"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": apart}});
        spec["topologySpreadConstraints"] =
            json!([{"labelSelector": peers, "topologyKey": "topology.kubernetes.io/zone", "maxSkew": 2}]);
    }
    json!({"metadata": {"name": name, "namespace": format!("team-{}", app % 50), "labels": labels}, "spec": spec})
}

fn one_pod(criterion: &mut Criterion) {
    let entry = |kind: &str, value| Arc::new(Entry::without_row(&Object::named(kind.into(), value)));
    let placed =
        |number: usize| pod(&format!("pod-{number}"), number % APPS, Some(format!("node-{:04}", number % NODES)));
    let mut snapshot = Snapshot::of(&[]);
    snapshot.insert(NODE.into(), Availability::Complete, (0..NODES).map(|it| entry(NODE, node(it))).collect());
    snapshot.insert(POD.into(), Availability::Complete, (0..PODS).map(|it| entry(POD, placed(it))).collect());

    for (name, app) in [("plain", 1), ("with anti-affinity and spread", 10)] {
        let subject = [Object::named(POD.into(), pod("new", app, None))];
        assert!(preview(&snapshot, &subject, &mut AdmitAll)[0].first.fitting_count > 1000);
        criterion.bench_function(&format!("one pod on 5000 nodes, {name}"), |it| {
            it.iter(|| preview(&snapshot, &subject, &mut AdmitAll))
        });
    }
}

criterion_group!(benches, one_pod);
criterion_main!(benches);
