//! Small objects to build cases from.

use qd_manifest::Edit;
use qd_model::{Object, Snapshot};
use qd_scheduler::nodes::{AdmitAll, NodePreview, ReplicaShare, preview};
use serde_json::{Value, json};

pub const HOST: &str = "kubernetes.io/hostname";
pub const ZONE: &str = "topology.kubernetes.io/zone";
pub const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";

pub trait With {
    /// With the field at this path set.
    fn with(self, path: &str, value: impl Into<Value>) -> Self;
}

impl With for Value {
    fn with(mut self, path: &str, value: impl Into<Value>) -> Self {
        Edit::set(path.parse().unwrap(), value).apply_to(&mut self).unwrap();
        self
    }
}

pub fn object(api_version: &str, kind: &str, name: &str) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}})
}

pub fn node(name: &str, zone: &str, cpu: &str) -> Value {
    let room = json!({"cpu": cpu, "memory": "16Gi", "pods": "110"});
    object("v1", "Node", name)
        .with("metadata.labels", json!({HOST: name, ZONE: zone}))
        .with("status", json!({"capacity": room, "allocatable": room}))
}

pub fn pod(name: &str, cpu: &str) -> Value {
    object("v1", "Pod", name).with("spec.containers", containers(cpu))
}

fn containers(cpu: &str) -> Value {
    json!([{"name": "main", "image": "app:1", "resources": {"requests": {"cpu": cpu}}}])
}

pub fn workload(kind: &str, name: &str, replicas: u32, cpu: &str) -> Value {
    let template = json!({"metadata": {"labels": {"app": name}}, "spec": {"containers": containers(cpu)}});
    let spec = json!({"replicas": replicas, "selector": {"matchLabels": {"app": name}}, "template": template});
    object("apps/v1", kind, name).with("spec", spec)
}

/// A running pod of the workload, as its controller would have made it.
pub fn replica(workload: &Value, number: u32, node: &str) -> Value {
    let name = workload["metadata"]["name"].as_str().unwrap();
    let owner = match workload["kind"].as_str().unwrap() {
        "Deployment" => json!({"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": format!("{name}-5d8f")}),
        kind => json!({"apiVersion": "apps/v1", "kind": kind, "name": name}),
    };
    let template = &workload["spec"]["template"];
    object("v1", "Pod", &format!("{name}-{number}"))
        .with("metadata.labels", template["metadata"]["labels"].clone())
        .with("metadata.ownerReferences", json!([owner]))
        .with("spec", template["spec"].clone().with("nodeName", node))
}

pub fn class(name: &str, provisioner: &str) -> Value {
    object("storage.k8s.io/v1", "StorageClass", name)
        .with("provisioner", provisioner)
        .with("volumeBindingMode", "WaitForFirstConsumer")
}

pub fn claim(name: &str, class: &str, size: &str) -> Value {
    let spec = json!({"storageClassName": class, "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}});
    object("v1", "PersistentVolumeClaim", name).with("spec", spec)
}

pub fn volume(name: &str, class: &str, size: &str) -> Value {
    let csi = json!({"driver": "disk.example.org", "volumeHandle": name});
    let spec =
        json!({"storageClassName": class, "accessModes": ["ReadWriteOnce"], "capacity": {"storage": size}, "csi": csi});
    object("v1", "PersistentVolume", name).with("spec", spec)
}

pub fn only_where(key: &str, value: &str) -> Value {
    json!({"nodeSelectorTerms": [{"matchExpressions": [{"key": key, "operator": "In", "values": [value]}]}]})
}

pub fn mounting(claim: &str) -> Value {
    json!([{"name": "data", "persistentVolumeClaim": {"claimName": claim}}])
}

pub fn objects(documents: &[Value]) -> Vec<Object> {
    documents.iter().cloned().filter_map(Object::from_document).collect()
}

pub fn preview_of(subject: &Value, cluster: &[Value]) -> NodePreview {
    preview(&Snapshot::of(&objects(cluster)), &objects(std::slice::from_ref(subject)), &mut AdmitAll).remove(0)
}

/// `a 1>2, b 0>1`
pub fn drawn(shares: &[ReplicaShare]) -> String {
    shares.iter().map(|it| format!("{} {}>{}", it.name, it.now, it.previewed)).collect::<Vec<_>>().join(", ")
}

pub fn warnings(preview: &NodePreview) -> Vec<&str> {
    preview.notes.iter().filter(|note| note.level < qd_model::NoteLevel::Info).map(|note| &*note.text).collect()
}

/// As [`preview_of`], with the API server's admission.
pub fn admitted_preview_of(subject: &Value, cluster: &[Value]) -> NodePreview {
    let snapshot = Snapshot::of(&objects(cluster));
    let admission = &mut qd_policy::admission::Admitter::new(&snapshot, false);
    preview(&snapshot, &objects(std::slice::from_ref(subject)), admission).remove(0)
}
