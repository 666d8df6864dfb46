//! Previews against 5,000 nodes that hold 150,000 pods, from the snapshot to the explained answer.

use criterion::{Criterion, criterion_group, criterion_main};
use qd_model::kubernetes::{DEPLOYMENT, DISRUPTION_BUDGET, NODE, POD, PRIORITY_CLASS};
use qd_model::{Entry, Object, Snapshot};
use qd_policy::admission::Admitter;
use qd_scheduler::nodes::{NodePreview, preview};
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
    let status = json!({"allocatable": {"cpu": 12, "memory": "64Gi", "pods": 110}, "images": images});
    json!({"metadata": {"name": name, "labels": labels}, "spec": {"taints": taints}, "status": status})
}

fn metadata(name: &str, app: usize) -> Value {
    json!({"name": name, "namespace": format!("team-{}", app % 50), "labels": {"app": format!("app-{app}"), "tier": "web"}})
}

/// Every tenth app spreads over zones and keeps its replicas on separate hosts.
fn pod(name: &str, app: usize, millicores: usize) -> Value {
    let metadata = metadata(name, app);
    let requests = json!({"cpu": format!("{millicores}m"), "memory": "512Mi"});
    let mut spec = json!({"containers": [{"image": format!("app:{app}"), "resources": {"requests": requests}}]});
    if app.is_multiple_of(10) {
        let peers = json!({"matchLabels": metadata["labels"]});
        let apart = json!([{"labelSelector": peers, "topologyKey": "kubernetes.io/hostname"}]);
        spec["affinity"] = json!({"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": apart}});
        spec["topologySpreadConstraints"] =
            json!([{"labelSelector": peers, "topologyKey": "topology.kubernetes.io/zone", "maxSkew": 2}]);
    }
    json!({"metadata": metadata, "spec": spec})
}

/// Apps have one of four priorities. One in 25 is a StatefulSet, each of whose pods has labels of its own.
fn running(number: usize) -> Value {
    let (name, app) = (format!("pod-{number}"), number % APPS);
    let mut pod = pod(&name, app, 150 + app * 37 % 400);
    let kind = if app % 25 == 1 { "StatefulSet" } else { "ReplicaSet" };
    if kind == "StatefulSet" {
        pod["metadata"]["labels"]["statefulset.kubernetes.io/pod-name"] = name.into();
    }
    pod["metadata"]["ownerReferences"] =
        json!([{"apiVersion": "apps/v1", "kind": kind, "name": format!("app-{app}-5d8f")}]);
    pod["spec"]["nodeName"] = format!("node-{:04}", number % NODES).into();
    pod["spec"]["priority"] = (app % 4 * 100).into();
    pod["status"] =
        json!({"phase": "Running", "startTime": qd_model::timestamp(1_700_000_000 + (number * 7919 % PODS) as i64)});
    pod
}

fn budget(app: usize) -> Value {
    let selector = json!({"matchLabels": {"app": format!("app-{app}")}});
    json!({"metadata": metadata(&format!("app-{app}"), app), "spec": {"selector": selector}, "status": {"disruptionsAllowed": app % 2}})
}

fn cluster() -> Snapshot {
    let entry = |kind: &str, value| Entry::without_row(&Object::named(kind.into(), value));
    let nodes = (0..NODES).map(|number| entry(NODE, node(number)));
    let pods = (0..PODS).map(|number| entry(POD, running(number)));
    let budgets = (0..APPS).step_by(3).map(|app| entry(DISRUPTION_BUDGET, budget(app)));
    let class = entry(PRIORITY_CLASS, json!({"metadata": {"name": "urgent"}, "value": 1000}));
    Snapshot::closed(nodes.chain(pods).chain(budgets).chain([class]))
}

fn urgent(mut pod: Value) -> Value {
    pod["spec"]["priorityClassName"] = "urgent".into();
    pod
}

fn replicas(count: u32, template: Value) -> Object {
    let spec =
        json!({"replicas": count, "selector": {"matchLabels": template["metadata"]["labels"]}, "template": template});
    Object::named(DEPLOYMENT.into(), json!({"metadata": spec["template"]["metadata"], "spec": spec}))
}

fn previews(criterion: &mut Criterion) {
    let snapshot = cluster();
    let mut group = criterion.benchmark_group("5000 nodes");
    group.sample_size(10);
    let mut measure = |name: &str, subject: Object, is_right: fn(&NodePreview) -> bool| {
        let subject = [subject];
        let run = || preview(&snapshot, &subject, &mut Admitter::new(&snapshot, true));
        let answer = run().remove(0);
        assert!(is_right(&answer), "{name}: {}", answer.headline);
        group.bench_function(name, |it| it.iter(run));
    };
    let single = |pod| Object::named(POD.into(), pod);
    let fits = |it: &NodePreview| it.first.fitting_count > 1000 && it.pending == 0;
    let evicts = |it: &NodePreview| it.pending == 0 && it.preemption.victims.len() > 1;
    measure("one pod", single(pod("new", 2, 100)), fits);
    measure("one pod with anti-affinity and spread", single(pod("new", 10, 100)), fits);
    measure("one pod that preempts", single(urgent(pod("new", 2, 4000))), evicts);
    measure("one pod that preempts, with anti-affinity and spread", single(urgent(pod("new", 10, 4000))), evicts);
    measure("10 replicas that preempt", replicas(10, urgent(pod("new", 2, 4000))), evicts);
    measure("1000 replicas", replicas(1000, pod("new", 2, 100)), fits);
    measure("10000 replicas", replicas(10_000, pod("new", 2, 100)), fits);
    measure("2 billion replicas", replicas(2_000_000_000, pod("new", 2, 10)), |it| it.pending > 1_999_000_000);
}

criterion_group!(benches, previews);
criterion_main!(benches);
