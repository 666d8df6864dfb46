//! Nodes.

use std::sync::{Arc, LazyLock};

use serde::Deserialize;

use crate::interner::Interner;
use crate::kubernetes::{Condition, Conditions, NODE, ObjectMeta, Resources, Taint, TaintSpec};
use crate::{Meta, Model, Pairs, ResourceType};

/// The label that holds a node's host name.
pub const HOSTNAME_LABEL: &str = "kubernetes.io/hostname";
/// The label that holds a node's zone.
pub const ZONE_LABEL: &str = "topology.kubernetes.io/zone";

/// A kubelet reports up to 50 images under two long names each, and most nodes have the same ones.
static IMAGE_NAMES: LazyLock<Interner<str>> = LazyLock::new(Interner::default);

/// A Node.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Node {
    pub metadata: ObjectMeta,
    pub spec: NodeSpec,
    pub status: NodeStatus,
}

/// What keeps pods off a node.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeSpec {
    pub unschedulable: bool,
    pub taints: Vec<TaintSpec>,
}

/// What a node's kubelet reports.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeStatus {
    pub allocatable: Option<Pairs>,
    pub capacity: Pairs,
    pub addresses: Vec<NodeAddress>,
    pub conditions: Conditions,
    pub images: Vec<NodeImage>,
    pub node_info: NodeInfo,
}

/// One address of a node.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeAddress {
    #[serde(rename = "type")]
    pub address_type: String,
    pub address: String,
}

/// An image that a node has pulled.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeImage {
    pub names: Vec<String>,
    pub size_bytes: i64,
}

/// A node's software.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeInfo {
    pub kubelet_version: String,
    pub os_image: String,
    pub architecture: String,
    pub container_runtime_version: String,
}

impl Model for Node {
    const TYPE: ResourceType = ResourceType::new(NODE, "v1", "nodes", "Nodes").cluster_wide().short_name("no");
    type Summary = NodeSummary;

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) -> NodeSummary {
        NodeSummary::new(&self)
    }
}

/// What scheduling needs to know of a node, besides its labels.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NodeSummary {
    pub allocatable: Resources,
    pub max_pods: i64,
    pub unschedulable: bool,
    /// `None` where the node reports no Ready condition.
    pub ready: Option<bool>,
    pub internal_ip: Option<Box<str>>,
    /// The 34 of `v1.34.3`.
    pub kubelet_minor: Option<u32>,
    pub taints: Vec<Taint>,
    /// Each name of each image on the node, with its size in bytes, sorted by name.
    images: Box<[(Arc<str>, i64)]>,
}

impl NodeSummary {
    fn new(Node { spec, status, .. }: &Node) -> Self {
        let allocatable = status.allocatable.as_ref().unwrap_or(&status.capacity);
        let internal = status.addresses.iter().find(|address| address.address_type == "InternalIP");
        let mut images = Vec::new();
        for image in &status.images {
            images.extend(image.names.iter().map(|name| (IMAGE_NAMES.share(name.as_str()), image.size_bytes.max(0))));
        }
        images.sort();
        Self {
            allocatable: Resources::from(allocatable),
            max_pods: allocatable.quantity("pods").map_or(0, |pods| Resources::amount("pods", pods)),
            unschedulable: spec.unschedulable,
            ready: status.conditions.get("Ready").map(Condition::is_true),
            internal_ip: internal.map(|address| address.address.as_str().into()),
            kubelet_minor: status.node_info.kubelet_version.split('.').nth(1).and_then(|minor| minor.parse().ok()),
            taints: spec.taints.iter().filter_map(Taint::new).collect(),
            images: images.into(),
        }
    }

    /// A new node of the same size: healthy, uncordoned, and with no images yet.
    pub fn fresh(&self) -> Self {
        let taints = self.taints.iter().filter(|taint| !taint.is_condition()).cloned().collect();
        Self { allocatable: self.allocatable.clone(), max_pods: self.max_pods, taints, ..Self::default() }
    }

    /// In bytes; `None` if the node has not pulled the image.
    pub fn image_size(&self, name: &str) -> Option<i64> {
        self.images.binary_search_by(|(own, _)| (**own).cmp(name)).ok().map(|found| self.images[found].1)
    }
}
