//! Each what-if on 5,000 nodes that hold 150,000 pods, from the snapshot to the report.

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use qd_model::{Entry, Object, Snapshot};
use qd_policy::admission::Admitter;
use qd_scheduler::nodes::{NodeChange, what_if};
use serde_json::{Value, json};

/// The app's own.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const NODES: usize = 5000;
const PODS: usize = 150_000;
const APPS: usize = 3001;
/// They ask for most of a node each, so they are pending.
const LARGE_PODS: usize = 300;

fn node_name(number: usize) -> String {
    format!("node-{:04}", number % NODES)
}

fn node(number: usize) -> Value {
    let name = node_name(number);
    let labels = json!({"kubernetes.io/hostname": name, "topology.kubernetes.io/zone": format!("zone-{}", number % 3)});
    let status = json!({"allocatable": {"cpu": 16, "memory": "64Gi", "pods": 110}});
    json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": name, "labels": labels}, "status": status})
}

fn metadata(name: String, app: usize) -> Value {
    json!({"name": name, "namespace": format!("team-{}", app % 50), "labels": {"app": format!("app-{app}")}})
}

/// Every tenth app spreads over zones and keeps its replicas on separate hosts.
fn pod_spec(app: usize) -> Value {
    let requests = json!({"cpu": format!("{}m", if app == APPS { 15_000 } else { 50 + app % 400 }), "memory": "512Mi"});
    let mut spec = json!({"containers": [{"name": "main", "image": "app", "resources": {"requests": requests}}]});
    if app.is_multiple_of(10) {
        let peers = json!({"matchLabels": {"app": format!("app-{app}")}});
        let apart = json!([{"labelSelector": peers, "topologyKey": "kubernetes.io/hostname"}]);
        spec["affinity"] = json!({"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": apart}});
        spec["topologySpreadConstraints"] =
            json!([{"labelSelector": peers, "topologyKey": "topology.kubernetes.io/zone", "maxSkew": 2}]);
    }
    spec
}

fn pod(number: usize, app: usize, node: Option<String>) -> Value {
    let (mut metadata, mut spec) = (metadata(format!("pod-{number}"), app), pod_spec(app));
    metadata["ownerReferences"] =
        json!([{"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": format!("app-{app}-1")}]);
    spec["nodeName"] = node.into();
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec})
}

fn deployment(app: usize) -> Value {
    let metadata = metadata(format!("app-{app}"), app);
    let template = json!({"metadata": {"labels": metadata["labels"]}, "spec": pod_spec(app)});
    let spec = json!({"replicas": 50, "selector": {"matchLabels": metadata["labels"]}, "template": template});
    json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": spec})
}

fn budget(app: usize) -> Value {
    let metadata = metadata(format!("app-{app}"), app);
    let spec = json!({"maxUnavailable": 1, "selector": {"matchLabels": metadata["labels"]}});
    json!({"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": metadata, "spec": spec})
}

fn scenarios(criterion: &mut Criterion) {
    let placed = (0..PODS).map(|number| pod(number, number % APPS, Some(node_name(number))));
    let pending = (PODS..PODS + LARGE_PODS).map(|number| pod(number, APPS, None));
    let all = (0..NODES).map(node).chain((0..APPS).map(deployment)).chain((0..APPS).step_by(3).map(budget));
    let all = all.chain(placed).chain(pending).filter_map(Object::from_document);
    let snapshot = Snapshot::closed(all.map(|object| Entry::without_row(&object)));
    let workloads: Vec<_> = [1, 10].map(deployment).into_iter().filter_map(Object::from_document).collect();

    let drain = |nodes| (0..nodes).map(|number| json!({"type": "drain", "node": node_name(number)})).collect();
    let fill = |key| json!([{"type": "fill", "kind": "Deployment.apps", "key": key}]);
    let larger = json!({"container": "main", "cpu": "2", "memory": "1Gi"});
    let scenarios: [(_, Value); 7] = [
        ("drain one node", drain(1)),
        ("drain 100 nodes", drain(100)),
        ("lose one of three zones", json!([{"type": "loseZone", "zone": "zone-0"}])),
        (
            "new requests",
            json!([{"type": "requests", "kind": "Deployment.apps", "key": "team-1/app-1", "requests": larger}]),
        ),
        ("replicas that fit", fill("team-1/app-1")),
        ("replicas that fit, with anti-affinity and spread", fill("team-10/app-10")),
        ("nodes for 300 pending pods", json!([{"type": "addEnough", "like": node_name(0)}])),
    ];
    let mut group = criterion.benchmark_group("what-if on 5000 nodes");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for (name, changes) in scenarios {
        let changes: Vec<NodeChange> = serde_json::from_value(changes).unwrap();
        let run = || what_if(&snapshot, &changes, &workloads, &Admitter::new(&snapshot, true)).unwrap();
        assert!(run().notes.iter().all(|note| note.level != qd_model::NoteLevel::Unchecked), "{name} gave up");
        group.bench_function(name, |it| it.iter(run));
    }
    group.finish();
}

criterion_group!(benches, scenarios);
criterion_main!(benches);
