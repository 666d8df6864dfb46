//! The plain objects that serve a storage node. They are laid over what is there, so a null removes a field.

use qd_manifest::Json;
use serde_json::{Value, json};

use super::driver::Driver;
use super::members::{CLUSTER_LABEL, Member};
use super::node::NodeSpec;
use super::{API_VERSION, STORAGE_NODE};
use crate::kubernetes::{CLAIM, Claim, DEPLOYMENT, POD, PodSummary, SERVICE, VOLUME, VolumeSummary};
use crate::{Entry, Object, Snapshot};

/// On every object that serves a node, with the node's name.
pub const NODE_LABEL: &str = "quartermaster";
/// The only directory that the NFS image exports.
pub const EXPORTS: &str = "/exports";
const NFS_PORTS: [(&str, u16); 3] = [("nfs", 2049), ("mountd", 20048), ("rpcbind", 111)];
const GLUSTER_MOUNTS: [(&str, &str, &str); 8] = [
    ("heketi", "/var/lib/heketi", "/var/lib/glusterfs-container/heketi"),
    ("etc", "/etc/glusterfs", "/var/lib/glusterfs-container/etc"),
    ("logs", "/var/log/glusterfs", "/var/lib/glusterfs-container/logs"),
    ("glusterd", "/var/lib/glusterd", "/var/lib/glusterfs-container/glusterd"),
    ("misc", "/var/lib/misc/glusterfsd", "/var/lib/glusterfs-container/glusterfsd-misc"),
    ("dev", "/dev", "/dev"),
    ("lvm", "/run/lvm", "/run/lvm"),
    ("cgroup", "/sys/fs/cgroup", "/sys/fs/cgroup"),
];

fn object(id: &str, api_version: &str, member: &Member, spec: Value) -> Object {
    let metadata = json!({"name": member.name, "namespace": member.namespace, "labels": {NODE_LABEL: member.name}});
    let kind = id.split('.').next();
    Object::named(id.into(), json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec}))
}

/// With a null for each label that `before` had and the node no longer has.
fn node_selector(spec: &NodeSpec, before: Option<&NodeSpec>) -> Value {
    let dropped = before.into_iter().flat_map(|before| before.node_selector.keys()).map(|key| (key, Value::Null));
    let all = dropped.chain(spec.node_selector.iter().map(|(key, value)| (key, json!(value))));
    if spec.node_selector.is_empty() { Value::Null } else { all.collect() }
}

pub fn storage_node(member: &Member, cluster: &Value, before: Option<&NodeSpec>) -> Object {
    let mut spec = json!(member.spec);
    spec["nodeSelector"] = node_selector(&member.spec, before);
    for list in ["devices", "directories"] {
        if spec.list(list).is_empty() {
            spec[list] = Value::Null;
        }
    }
    let mut node = object(STORAGE_NODE, API_VERSION, member, spec);
    let inherited = cluster.entries("metadata.labels").map(|(key, value)| (key, value.clone()));
    node.value["metadata"]["labels"] =
        inherited.chain([(CLUSTER_LABEL, cluster.at("metadata.name").clone())]).collect();
    node
}

/// `before` is the node's spec until now.
pub fn deployment(member: &Member, before: Option<&NodeSpec>) -> Object {
    let spec = &member.spec;
    let driver = spec.driver.unwrap_or(Driver::Mock);
    let mut labels = json!({NODE_LABEL: member.name});
    let mut container = json!({
        "name": driver.id(),
        "image": spec.image.as_deref().unwrap_or(driver.default_image()),
        // A pod that asks for nothing is the first to be evicted, and takes its clients' storage with it.
        "resources": {"requests": {"cpu": "100m", "memory": "256Mi"}},
        "securityContext": {"privileged": true},
    });
    let mut pod = json!({"nodeName": spec.node_name, "nodeSelector": node_selector(spec, before)});
    let mut mounts = Vec::new();
    if driver == Driver::Nfs {
        container["ports"] =
            NFS_PORTS.iter().map(|(name, port)| json!({"name": name, "containerPort": port})).collect();
        for (position, directory) in spec.directories.iter().enumerate() {
            let source = json!({"path": directory, "type": "DirectoryOrCreate"});
            mounts.push((
                json!({"name": format!("export-{position}"), "hostPath": source}),
                export_path(position, directory),
            ));
        }
    } else if driver == Driver::Glusterfs {
        let check = json!({"command": ["/bin/bash", "-c", "systemctl status glusterd.service"]});
        for probe in ["livenessProbe", "readinessProbe"] {
            container[probe] = json!({"exec": check, "initialDelaySeconds": 60, "timeoutSeconds": 3});
        }
        pod["hostNetwork"] = true.into();
        labels["glusterfs-node"] = json!(spec.node_name.as_deref().filter(|host| host.len() <= 63));
        mounts.push((json!({"name": "run", "emptyDir": {}}), "/run".to_owned()));
        mounts.extend(
            GLUSTER_MOUNTS.map(|(name, at, path)| (json!({"name": name, "hostPath": {"path": path}}), at.to_owned())),
        );
    }
    container["volumeMounts"] =
        mounts.iter().map(|(volume, at)| json!({"name": volume["name"], "mountPath": at})).collect();
    pod["containers"] = json!([container]);
    pod["volumes"] = mounts.into_iter().map(|(volume, _)| volume).collect();
    let spec = json!({
        "replicas": 1,
        "strategy": {"type": "Recreate"},
        "selector": {"matchLabels": {NODE_LABEL: member.name}},
        "template": {"metadata": {"labels": labels}, "spec": pod},
    });
    object(DEPLOYMENT, "apps/v1", member, spec)
}

/// The first directory is the export itself, so that all that a client writes reaches the host. Others lie within it.
pub fn export_path(position: usize, directory: &str) -> String {
    let directory = directory.trim_end_matches('/');
    match directory.strip_prefix(EXPORTS) {
        _ if position == 0 => EXPORTS.to_owned(),
        Some(rest) if rest.starts_with('/') => directory.to_owned(),
        _ => format!("{EXPORTS}{directory}"),
    }
}

pub fn service(member: &Member) -> Object {
    let ports: Value = NFS_PORTS.iter().map(|(name, port)| json!({"name": name, "port": port})).collect();
    object(SERVICE, "v1", member, json!({"selector": {NODE_LABEL: member.name}, "ports": ports}))
}

/// Volumes have no namespace. Neither part can hold a dot, so no two nodes come to the same name.
pub fn volume_name(member: &Member) -> String {
    format!("{}.{}", member.namespace, member.name)
}

/// It names no server: that is the Service's address.
pub fn volume(member: &Member) -> Object {
    let spec = json!({
        "capacity": {"storage": member.spec.size()},
        "accessModes": ["ReadWriteMany"],
        "persistentVolumeReclaimPolicy": "Retain",
        "nfs": {"path": EXPORTS, "readOnly": member.spec.is_read_only().then_some(true)},
    });
    let mut volume = object(VOLUME, "v1", member, spec).value;
    volume["metadata"] = json!({"name": volume_name(member), "labels": {NODE_LABEL: member.name}});
    Object::named(VOLUME.into(), volume)
}

pub fn stored_volume<'a>(member: &Member, snapshot: &'a Snapshot) -> Option<(&'a Entry, &'a VolumeSummary)> {
    let entry = snapshot.find(VOLUME, "", &volume_name(member))?;
    Some((entry, entry.legacy_summary()?))
}

pub fn claims_on<'a>(member: &Member, snapshot: &'a Snapshot) -> Vec<&'a Entry> {
    let volume = volume_name(member);
    let claims = snapshot.all::<Claim>();
    claims.filter(|(_, claim)| claim.volume.as_deref() == Some(&volume)).map(|(claim, _)| claim).collect()
}

/// The claim that binds an NFS node's volume, and no other. `None` for a node of another type.
pub fn claim_for(node: &Value) -> Option<Object> {
    let member = Member::of_node(node, &Snapshot::default());
    let spec = json!({
        "accessModes": ["ReadWriteMany"],
        "storageClassName": "",
        "volumeName": volume_name(&member),
        "resources": {"requests": {"storage": member.spec.size()}},
    });
    (member.spec.driver == Some(Driver::Nfs)).then(|| object(CLAIM, "v1", &member, spec))
}

/// The pods that serve the node, or try to.
pub fn pods_of<'a>(member: &Member, snapshot: &'a Snapshot) -> Vec<(&'a Entry, &'a PodSummary)> {
    snapshot.legacy_summaries(POD).filter(|(pod, _)| member.is_served_by(pod)).collect()
}
