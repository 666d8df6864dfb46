//! The Deployment that serves a storage node. It is laid over the stored one, so a null removes a field.

use serde_json::{Value, json};

use super::driver::Driver;
use super::ids::NODE_LABEL;
use super::members::Member;
use super::node::NodeSpec;
use crate::Object;
use crate::kubernetes::DEPLOYMENT;

/// The only directory that an NFS server exports.
pub const EXPORTS: &str = "/exports";
/// The names and numbers of NFS's ports. The default server needs only the first; version 3 needs all.
pub const NFS_PORTS: [(&str, u16); 3] = [("nfs", 2049), ("mountd", 20048), ("rpcbind", 111)];
/// What the default NFS image runs. An image that the user names starts its own server.
const NFS_SCRIPT: &str = include_str!("../../../../../images/nfs/serve.sh");
/// Each as a name, a path in the container and a path on the host.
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

/// The selector, with a null for each label that `before` had and the node no longer has.
pub fn node_selector(spec: &NodeSpec, before: Option<&NodeSpec>) -> Value {
    let dropped = before.into_iter().flat_map(|before| before.node_selector.keys()).map(|key| (key, Value::Null));
    let all = dropped.chain(spec.node_selector.iter().map(|(key, value)| (key, json!(value))));
    if spec.node_selector.is_empty() { Value::Null } else { all.collect() }
}

/// The Deployment that serves a node. `before` is the node's stored spec, if it has one.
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
        if spec.image.is_none() {
            container["command"] = json!(["sh", "-c", NFS_SCRIPT]);
            container["readinessProbe"] = json!({"tcpSocket": {"port": "nfs"}});
            // Clients reclaim their locks only from a server of the same name.
            pod["hostname"] = member.name.as_str().into();
        } else if before.is_some_and(|before| before.image.is_none()) {
            container["command"] = Value::Null;
        }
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
    member.object(DEPLOYMENT, "apps/v1", spec)
}

/// Where a directory is mounted in an NFS container. The first is the export itself, so that all that a client writes
/// reaches the host, and the others lie within it.
pub fn export_path(position: usize, directory: &str) -> String {
    let directory = directory.trim_end_matches('/');
    match directory.strip_prefix(EXPORTS) {
        _ if position == 0 => EXPORTS.to_owned(),
        Some(rest) if rest.starts_with('/') => directory.to_owned(),
        _ => format!("{EXPORTS}{directory}"),
    }
}
