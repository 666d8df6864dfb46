//! StorageNodes. The comments on the spec and the status are also the descriptions in the kind's schema.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::driver::Driver;
use super::fields::{labels, quantity, stated};
use super::ids::{API_VERSION, STORAGE_NODE};
use crate::kubernetes::ObjectMeta;
use crate::{Meta, Model, ResourceType};

/// The zone of a GlusterFS node that states none.
pub const DEFAULT_ZONE: i64 = 1;
/// The size of an NFS volume that states none.
pub const DEFAULT_SIZE: &str = "10Gi";

/// A StorageNode.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct StorageNode {
    pub metadata: ObjectMeta,
    pub spec: NodeSpec,
    pub status: Option<NodeStatus>,
}

/// Where a storage node runs, and what it stores on.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeSpec {
    /// In a cluster, the cluster's type applies.
    #[serde(rename = "type")]
    #[schemars(with = "Option<String>")]
    pub driver: Option<Driver>,
    /// Left out, it is the cluster's, or else the type's default.
    #[serde(deserialize_with = "stated")]
    pub image: Option<String>,
    /// The host to run on.
    #[serde(deserialize_with = "stated")]
    pub node_name: Option<String>,
    /// The labels of the hosts that it may run on.
    #[serde(deserialize_with = "labels")]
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

/// The network on which storage nodes talk to each other.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct StorageNetwork {
    /// The addresses at which peers reach the node.
    pub ips: Vec<String>,
}

/// The settings of a GlusterFS node.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct GlusterNode {
    /// Heketi's id of the cluster.
    #[serde(deserialize_with = "stated")]
    pub cluster: Option<String>,
    /// Heketi's id of the node.
    #[serde(deserialize_with = "stated")]
    pub node: Option<String>,
    /// The failure domain, from 1.
    pub zone: Option<i64>,
}

/// The settings of an NFS node.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct NfsNode {
    pub read_only: Option<bool>,
    /// The capacity that the volume states. It is not a quota.
    #[serde(deserialize_with = "quantity")]
    #[schemars(transform = as_quantity)]
    pub size: Option<String>,
}

/// A quantity is text or a number.
fn as_quantity(schema: &mut schemars::Schema) {
    schema.remove("type");
}

/// A Kubernetes object reference, of which only the name counts.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-preserve-unknown-fields" = true))]
pub struct ClusterRef {
    #[serde(deserialize_with = "stated")]
    pub name: Option<String>,
}

/// The node's status as an operator recorded it. Nothing keeps it current.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeStatus {
    pub ready: Option<bool>,
    pub message: String,
    pub reason: String,
    pub conditions: Vec<Condition>,
    pub added: Option<bool>,
    pub pod_name: String,
    pub node_name: String,
}

/// A state that an operator recorded.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Condition {
    /// `Ready` or `Offline`.
    #[serde(rename = "type")]
    pub state: String,
    pub time: String,
    pub message: String,
    pub reason: String,
}

impl NodeSpec {
    /// The name in `clusterRef`.
    pub fn cluster_name(&self) -> Option<&str> {
        self.cluster_ref.as_ref()?.name.as_deref()
    }

    /// The GlusterFS zone, or else the default.
    pub fn zone(&self) -> i64 {
        self.glusterfs.as_ref().and_then(|gluster| gluster.zone).unwrap_or(DEFAULT_ZONE)
    }

    /// The size of the NFS volume, or else the default.
    pub fn size(&self) -> &str {
        self.nfs.as_ref().and_then(|nfs| nfs.size.as_deref()).unwrap_or(DEFAULT_SIZE)
    }

    /// Whether the NFS volume is read-only.
    pub fn is_read_only(&self) -> bool {
        self.nfs.as_ref().is_some_and(|nfs| nfs.read_only == Some(true))
    }

    /// The addresses on the storage network.
    pub fn ips(&self) -> &[String] {
        self.storage_network.as_ref().map_or(&[], |network| &network.ips)
    }

    /// The host's name, or else the selector. It tells the nodes of a cluster apart.
    pub fn place(&self) -> String {
        let selector =
            || self.node_selector.iter().map(|(key, value)| format!("{key}={value}")).collect::<Vec<_>>().join(",");
        self.node_name.clone().unwrap_or_else(selector)
    }

    /// The devices, then the directories.
    pub fn media(&self) -> impl Iterator<Item = &str> {
        self.devices.iter().chain(&self.directories).map(String::as_str)
    }
}

/// A StorageNode without its metadata.
#[derive(Clone, Debug, PartialEq)]
pub struct NodeSummary {
    pub spec: NodeSpec,
    pub status: Option<NodeStatus>,
}

impl Model for StorageNode {
    const TYPE: ResourceType = ResourceType::new(STORAGE_NODE, API_VERSION, "storagenodes", "Storage nodes");
    type Summary = NodeSummary;

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) -> NodeSummary {
        NodeSummary { spec: self.spec, status: self.status }
    }
}
