//! What scheduling needs to know of a pod.

use std::sync::{Arc, LazyLock};

use serde_json::Value;

use super::affinity::weight;
use super::interner::Interner;
use super::{NodeTerm, PodTerm, Resources, Spread, Taint, Toleration};
use crate::{Json, Labels, Selector};

static SHAPES: LazyLock<Interner<PodShape>> = LazyLock::new(Interner::default);
static NODE_NAMES: LazyLock<Interner<str>> = LazyLock::new(Interner::default);

#[derive(Clone, Debug, PartialEq)]
pub struct PodSummary {
    pub node: Option<Arc<str>>,
    /// Succeeded or failed: it no longer takes up room.
    pub finished: bool,
    pub ready: bool,
    pub requests: Resources,
    pub shape: Arc<PodShape>,
}

/// All that replicas have in common. Equal shapes share one allocation.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct PodShape {
    pub namespace: Box<str>,
    pub labels: Labels,
    pub terminating: bool,
    /// The requests as scoring counts them: a container that states none counts as 100m and 200 MiB.
    pub scored_cpu: i64,
    pub scored_memory: i64,
    /// CPU and memory as scored while the pod looks for a node, when upstream overlooks pod-level requests.
    pub scored_on_arrival: (i64, i64),
    pub node_selector: Selector,
    pub required_nodes: Option<Vec<NodeTerm>>,
    pub preferred_nodes: Vec<(i64, NodeTerm)>,
    pub pod_terms: Vec<PodTerm>,
    pub spreads: Vec<Spread>,
    pub tolerations: Vec<Toleration>,
    pub host_ports: Vec<HostPort>,
    /// One for each container.
    pub images: Vec<Box<str>>,
    pub claims: Vec<Box<str>>,
    pub disks: Vec<Disk>,
    pub gates: Vec<Box<str>>,
    /// `None` for the default scheduler.
    pub scheduler: Option<Box<str>>,
    pub priority: i64,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct HostPort {
    pub port: i64,
    pub protocol: Box<str>,
    /// `None` for every address.
    pub address: Option<Box<str>>,
}

/// A disk named in the pod itself, which two pods on one node may not both write.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Disk {
    pub id: Box<str>,
    pub shareable: bool,
}

impl PodSummary {
    pub fn new(pod: &Value) -> Self {
        let is_ready = |condition: &Value| condition.text("type") == "Ready" && condition.text("status") == "True";
        Self {
            node: pod.stated("spec.nodeName").map(|name| NODE_NAMES.share(name.into())),
            finished: matches!(pod.text("status.phase"), "Succeeded" | "Failed"),
            ready: pod.list("status.conditions").iter().any(is_ready),
            requests: Resources::of_pod(pod, &Resources::default()),
            shape: SHAPES.share(Arc::new(PodShape::new(pod))),
        }
    }
}

impl PodShape {
    fn new(pod: &Value) -> Self {
        let spec = pod.at("spec");
        let labels = Labels::from_json(pod.at("metadata.labels"));
        let node_affinity = spec.at("affinity.nodeAffinity");
        let preferred = node_affinity.list("preferredDuringSchedulingIgnoredDuringExecution");
        let volumes = spec.list("volumes");
        let containers = spec.list("initContainers").iter().chain(spec.list("containers"));
        let images = containers.map(|container| container.text("image"));
        let mut unstated = Resources::default();
        (unstated.cpu, unstated.memory) = (100, 200 << 20);
        let scored = Resources::of_pod(pod, &unstated);
        let mut on_arrival = Resources::of_containers(pod, &unstated);
        on_arrival.add(&Resources::from_json(spec.at("overhead")));
        Self {
            namespace: pod.stated("metadata.namespace").unwrap_or("default").into(),
            terminating: pod.has("metadata.deletionTimestamp"),
            scored_cpu: scored.cpu,
            scored_memory: scored.memory,
            scored_on_arrival: (on_arrival.cpu, on_arrival.memory),
            node_selector: Selector::from_map(spec.at("nodeSelector")),
            required_nodes: NodeTerm::alternatives(node_affinity.at("requiredDuringSchedulingIgnoredDuringExecution")),
            preferred_nodes: preferred
                .iter()
                .map(|it| (weight(it), NodeTerm::from_json(it.at("preference"))))
                .collect(),
            pod_terms: PodTerm::all_of(spec.at("affinity"), &labels),
            spreads: spec.list("topologySpreadConstraints").iter().map(|it| Spread::new(it, &labels)).collect(),
            tolerations: spec.list("tolerations").iter().filter_map(Toleration::from_json).collect(),
            host_ports: host_ports(spec),
            images: images.map(Into::into).collect(),
            claims: volumes.iter().filter_map(|volume| claim(volume, pod.text("metadata.name"))).collect(),
            disks: volumes.iter().filter_map(Disk::new).collect(),
            gates: spec.list("schedulingGates").iter().map(|gate| gate.text("name").into()).collect(),
            scheduler: spec.stated("schedulerName").filter(|name| *name != "default-scheduler").map(Into::into),
            priority: spec.int("priority").unwrap_or(0),
            labels,
        }
    }

    pub fn tolerates(&self, taint: &Taint) -> bool {
        self.tolerations.iter().any(|toleration| toleration.tolerates(taint))
    }
}

fn host_ports(spec: &Value) -> Vec<HostPort> {
    let sidecars = spec.list("initContainers").iter().filter(|container| container.text("restartPolicy") == "Always");
    let ports = sidecars.chain(spec.list("containers")).flat_map(|container| container.list("ports"));
    let on_host = |port: &Value| {
        let stated = port.int("hostPort").filter(|number| *number > 0);
        Some(HostPort {
            port: stated.or_else(|| port.int("containerPort").filter(|_| spec.flag("hostNetwork")))?,
            protocol: port.stated("protocol").unwrap_or("TCP").into(),
            address: port.stated("hostIP").filter(|address| *address != "0.0.0.0").map(Into::into),
        })
    };
    ports.filter_map(on_host).collect()
}

fn claim(volume: &Value, pod: &str) -> Option<Box<str>> {
    if volume.has("ephemeral") {
        return Some(format!("{pod}-{}", volume.text("name")).into());
    }
    volume.stated("persistentVolumeClaim.claimName").map(Into::into)
}

impl Disk {
    fn new(volume: &Value) -> Option<Self> {
        let sources =
            [("gcePersistentDisk", "pdName"), ("awsElasticBlockStore", "volumeID"), ("iscsi", "iqn"), ("rbd", "image")];
        let (source, name) = sources.into_iter().find(|(source, _)| volume.has(source))?;
        let disk = volume.at(source);
        let pool = if source == "rbd" { format!("{}/", disk.stated("pool").unwrap_or("rbd")) } else { String::new() };
        Some(Self {
            id: format!("{source} {pool}{}", disk.text(name)).into(),
            shareable: disk.flag("readOnly") && source != "awsElasticBlockStore",
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn replicas_share_one_shape() {
        let replica = |name: &str, node: &str| {
            let metadata = json!({"name": name, "labels": {"app": "web"}});
            PodSummary::new(&json!({"metadata": metadata, "spec": {"nodeName": node, "containers": [{"image": "a"}]}}))
        };
        assert!(Arc::ptr_eq(&replica("web-1", "n1").shape, &replica("web-2", "n2").shape));
        assert!(size_of::<PodSummary>() <= 72);
    }
}
