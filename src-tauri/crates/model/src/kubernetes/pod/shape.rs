//! From a pod to the shape that it shares with its replicas.

use super::{quota_share, requests};
use crate::kubernetes::{
    ContainerPort, Disk, HostPort, ObjectMeta, PodShape, PodSpec, PodStatus, PodTerm, PodVolume, Resources, Spread,
    Toleration, VolumeSource,
};
use crate::scalars::Stated;
use crate::{Labels, Selector};

pub(super) fn of(metadata: &ObjectMeta, spec: &PodSpec, status: &PodStatus) -> PodShape {
    let labels = Labels::from(&metadata.labels);
    let nodes = &spec.affinity.node_affinity;
    let mut unstated = Resources::default();
    (unstated.cpu, unstated.memory) = (100, 200 << 20);
    let scored = requests::of_pod(spec, status, &unstated);
    let mut on_arrival = requests::of_containers(spec, status, &unstated);
    on_arrival.add(&requests::overhead(spec));
    PodShape {
        namespace: metadata.namespace_or_default().into(),
        terminating: metadata.is_deleting(),
        quota: quota_share::of(metadata, spec, status),
        scored_cpu: scored.cpu,
        scored_memory: scored.memory,
        scored_on_arrival: (on_arrival.cpu, on_arrival.memory),
        node_selector: Selector::from(&spec.node_selector),
        required_nodes: nodes.required.clone().map(|selector| selector.node_selector_terms),
        preferred_nodes: nodes.preferred.iter().map(|it| (it.weight(), it.preference.clone())).collect(),
        pod_terms: PodTerm::all_of(&spec.affinity, &labels),
        spreads: spec.topology_spread_constraints.iter().map(|it| Spread::new(it, &labels)).collect(),
        tolerations: spec.tolerations.iter().filter_map(Toleration::new).collect(),
        host_ports: host_ports(spec),
        network: spec.into(),
        images: spec.init_containers.iter().chain(&spec.containers).map(|it| it.image.as_str().into()).collect(),
        claims: spec.volumes.iter().filter_map(|volume| claim(volume, &metadata.name)).collect(),
        disks: spec.volumes.iter().flat_map(|volume| &volume.sources).filter_map(disk).collect(),
        gates: spec.scheduling_gates.iter().map(|gate| gate.name.as_str().into()).collect(),
        claims_devices: !spec.resource_claims.is_empty(),
        scheduler: spec.scheduler_name.stated().filter(|name| *name != "default-scheduler").map(Into::into),
        priority: spec.priority.unwrap_or(0),
        states_priority: spec.priority.is_some(),
        never_preempts: spec.preemption_policy == "Never",
        nominated_node: status.nominated_node_name.stated().filter(|_| spec.node_name.is_empty()).map(Into::into),
        preempted: metadata.is_deleting()
            && status.conditions.holding("DisruptionTarget").is_some_and(|it| it.reason == "PreemptionByScheduler"),
        labels,
    }
}

fn host_ports(spec: &PodSpec) -> Vec<HostPort> {
    let sidecars = spec.init_containers.iter().filter(|container| container.is_sidecar());
    let on_host = |port: &ContainerPort| {
        Some(HostPort {
            port: port.host_port.filter(|number| *number > 0).or(port.container_port.filter(|_| spec.host_network))?,
            protocol: port.protocol.stated().unwrap_or("TCP").into(),
            address: port.host_ip.stated().filter(|address| *address != "0.0.0.0").map(Into::into),
        })
    };
    sidecars.chain(&spec.containers).flat_map(|container| &container.ports).filter_map(on_host).collect()
}

fn claim(volume: &PodVolume, pod: &str) -> Option<Box<str>> {
    if volume.sources.contains_key("ephemeral") {
        return Some(format!("{pod}-{}", volume.name).into());
    }
    volume.sources.get("persistentVolumeClaim")?.claim_name.stated().map(Into::into)
}

fn disk((source, disk): (&String, &VolumeSource)) -> Option<Disk> {
    let name = match source.as_str() {
        "gcePersistentDisk" => disk.pd_name.to_string(),
        "awsElasticBlockStore" => disk.volume_id.to_string(),
        "iscsi" => disk.iqn.to_string(),
        "rbd" => format!("{}/{}", disk.pool.stated().unwrap_or("rbd"), disk.image),
        _ => return None,
    };
    Some(Disk { id: format!("{source} {name}").into(), shareable: disk.read_only && source != "awsElasticBlockStore" })
}
