//! The two kinds. Reading is tolerant: what is misshapen reads as absent, and the rules report it.

use std::collections::BTreeMap;

use qd_manifest::Json;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::Driver;

pub const DEFAULT_ZONE: i64 = 1;
pub const DEFAULT_SIZE: &str = "10Gi";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct StorageCluster {
    pub spec: ClusterSpec,
    pub status: Option<ClusterStatus>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct StorageNode {
    pub spec: NodeSpec,
    pub status: Option<NodeStatus>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ClusterSpec {
    /// The kind of storage, for every node. It cannot change.
    #[serde(rename = "type")]
    #[schemars(with = "Option<String>")]
    pub driver: Option<Driver>,
    /// The image of each node that names none.
    pub image: Option<String>,
    pub storage_nodes: Vec<NodeSpec>,
    pub glusterfs: Option<GlusterCluster>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GlusterCluster {
    /// Heketi's id of the cluster.
    pub cluster: Option<String>,
    pub heketi_image: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeSpec {
    /// In a cluster, the cluster's type applies.
    #[serde(rename = "type")]
    #[schemars(with = "Option<String>")]
    pub driver: Option<Driver>,
    /// Left out, it is the cluster's, or else the type's default.
    pub image: Option<String>,
    /// The host to run on.
    pub node_name: Option<String>,
    /// The labels of the hosts that it may run on.
    pub node_selector: BTreeMap<String, String>,
    pub storage_network: Option<StorageNetwork>,
    /// Raw block devices. GlusterFS erases them.
    pub devices: Vec<String>,
    /// Directories on the host.
    pub directories: Vec<String>,
    pub glusterfs: Option<GlusterNode>,
    pub nfs: Option<NfsNode>,
    /// The StorageCluster that the node belongs to, where no owner reference says so.
    pub cluster_ref: Option<ClusterRef>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(default)]
pub struct StorageNetwork {
    /// The addresses at which peers reach the node.
    pub ips: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct GlusterNode {
    /// Heketi's id of the cluster.
    pub cluster: Option<String>,
    /// Heketi's id of the node.
    pub node: Option<String>,
    /// The failure domain, from 1.
    pub zone: Option<i64>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NfsNode {
    pub read_only: Option<bool>,
    /// The capacity that the volume states. It is not a quota.
    #[schemars(transform = as_quantity)]
    pub size: Option<String>,
}

/// A quantity is text or a number.
fn as_quantity(schema: &mut schemars::Schema) {
    schema.remove("type");
}

/// A Kubernetes object reference, of which only the name counts.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[schemars(extend("x-kubernetes-preserve-unknown-fields" = true))]
pub struct ClusterRef {
    pub name: Option<String>,
}

/// As an operator recorded it. Nothing keeps it current.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[serde(default)]
pub struct Status {
    pub ready: Option<bool>,
    pub message: Option<String>,
    pub reason: Option<String>,
    pub conditions: Vec<Condition>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct Condition {
    /// `Ready` or `Offline`.
    #[serde(rename = "type")]
    pub state: Option<String>,
    pub time: Option<String>,
    pub message: Option<String>,
    pub reason: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ClusterStatus {
    #[serde(flatten)]
    pub common: Status,
    pub node_statuses: Vec<NodeStatus>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NodeStatus {
    #[serde(flatten)]
    pub common: Status,
    pub added: Option<bool>,
    pub pod_name: Option<String>,
    pub node_name: Option<String>,
}

fn owned(value: &Value, keys: &str) -> Option<String> {
    value.stated(keys).map(str::to_owned)
}

fn strings(value: &Value, keys: &str) -> Vec<String> {
    value.texts(keys).map(str::to_owned).collect()
}

fn part<T>(value: &Value, key: &str, read: impl FnOnce(&Value) -> T) -> Option<T> {
    value.get(key).filter(|part| part.is_object()).map(read)
}

impl StorageCluster {
    pub fn read(cluster: &Value) -> Self {
        let spec = cluster.at("spec");
        let gluster =
            |it: &Value| GlusterCluster { cluster: owned(it, "cluster"), heketi_image: owned(it, "heketiImage") };
        Self {
            spec: ClusterSpec {
                driver: Driver::parse(spec.text("type")),
                image: owned(spec, "image"),
                storage_nodes: spec.list("storageNodes").iter().map(NodeSpec::read).collect(),
                glusterfs: part(spec, "glusterfs", gluster),
            },
            status: part(cluster, "status", |status| ClusterStatus {
                common: Status::read(status),
                node_statuses: status.list("nodeStatuses").iter().map(NodeStatus::read).collect(),
            }),
        }
    }
}

impl StorageNode {
    pub fn read(node: &Value) -> Self {
        Self { spec: NodeSpec::read(node.at("spec")), status: part(node, "status", NodeStatus::read) }
    }
}

impl NodeSpec {
    pub fn read(spec: &Value) -> Self {
        Self {
            driver: Driver::parse(spec.text("type")),
            image: owned(spec, "image"),
            node_name: owned(spec, "nodeName"),
            node_selector: spec.entries("nodeSelector").map(|(key, value)| (key.to_owned(), value.shown(""))).collect(),
            storage_network: part(spec, "storageNetwork", |it| StorageNetwork { ips: strings(it, "ips") }),
            devices: strings(spec, "devices"),
            directories: strings(spec, "directories"),
            glusterfs: part(spec, "glusterfs", |it| GlusterNode {
                cluster: owned(it, "cluster"),
                node: owned(it, "node"),
                zone: it.int("zone"),
            }),
            nfs: part(spec, "nfs", |it| NfsNode {
                read_only: it.at("readOnly").as_bool(),
                size: Some(it.shown("size")).filter(|size| !size.is_empty()),
            }),
            cluster_ref: part(spec, "clusterRef", |it| ClusterRef { name: owned(it, "name") }),
        }
    }

    pub fn zone(&self) -> i64 {
        self.glusterfs.as_ref().and_then(|gluster| gluster.zone).unwrap_or(DEFAULT_ZONE)
    }

    pub fn size(&self) -> &str {
        self.nfs.as_ref().and_then(|nfs| nfs.size.as_deref()).unwrap_or(DEFAULT_SIZE)
    }

    pub fn is_read_only(&self) -> bool {
        self.nfs.as_ref().is_some_and(|nfs| nfs.read_only == Some(true))
    }

    pub fn ips(&self) -> &[String] {
        self.storage_network.as_ref().map_or(&[], |network| &network.ips)
    }

    /// The host's name, or else the selector: what tells the node from its cluster's others.
    pub fn place(&self) -> String {
        let selector =
            || self.node_selector.iter().map(|(key, value)| format!("{key}={value}")).collect::<Vec<_>>().join(",");
        self.node_name.clone().unwrap_or_else(selector)
    }

    pub fn media(&self) -> impl Iterator<Item = &str> {
        self.devices.iter().chain(&self.directories).map(String::as_str)
    }
}

impl Status {
    pub fn read(status: &Value) -> Self {
        let condition = |it: &Value| Condition {
            state: owned(it, "type"),
            time: owned(it, "time"),
            message: owned(it, "message"),
            reason: owned(it, "reason"),
        };
        Self {
            ready: status.at("ready").as_bool(),
            message: owned(status, "message"),
            reason: owned(status, "reason"),
            conditions: status.list("conditions").iter().map(condition).collect(),
        }
    }

    /// In a line: `ready; Offline: disk failed`.
    pub fn in_brief(&self) -> String {
        let explained = |state: Option<&str>, reason: &Option<String>, message: &Option<String>| {
            state.into_iter().chain(message.as_deref().or(reason.as_deref())).collect::<Vec<_>>().join(": ")
        };
        let ready = self.ready.map(|ready| if ready { "ready" } else { "not ready" });
        let conditions = self.conditions.iter().map(|it| explained(it.state.as_deref(), &it.reason, &it.message));
        let parts = [explained(ready, &self.reason, &self.message)].into_iter().chain(conditions);
        parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("; ")
    }
}

impl NodeStatus {
    fn read(status: &Value) -> Self {
        Self {
            common: Status::read(status),
            added: status.at("added").as_bool(),
            pod_name: owned(status, "podName"),
            node_name: owned(status, "nodeName"),
        }
    }
}
