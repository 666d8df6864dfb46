//! What scheduling needs to know of a node, besides its labels.

use serde_json::Value;

use super::{Resources, Taint};
use crate::Json;

pub const HOSTNAME_LABEL: &str = "kubernetes.io/hostname";
pub const ZONE_LABEL: &str = "topology.kubernetes.io/zone";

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
    images: Vec<(Box<str>, i64)>,
}

impl NodeSummary {
    pub fn new(node: &Value) -> Self {
        let allocatable =
            node.at(if node.has("status.allocatable") { "status.allocatable" } else { "status.capacity" });
        let of_type = |list, wanted: &str| node.list(list).iter().find(|item| item.text("type") == wanted);
        let mut images = Vec::new();
        for image in node.list("status.images") {
            images.extend(image.texts("names").map(|name| (name.into(), image.int("sizeBytes").unwrap_or(0).max(0))));
        }
        images.sort();
        Self {
            allocatable: Resources::from_json(allocatable),
            max_pods: allocatable.quantity("pods").map_or(0, |pods| Resources::amount("pods", pods)),
            unschedulable: node.flag("spec.unschedulable"),
            ready: of_type("status.conditions", "Ready").map(|condition| condition.text("status") == "True"),
            internal_ip: of_type("status.addresses", "InternalIP").map(|address| address.text("address").into()),
            kubelet_minor: node.text("status.nodeInfo.kubeletVersion").split('.').nth(1).and_then(|it| it.parse().ok()),
            taints: node.list("spec.taints").iter().filter_map(Taint::from_json).collect(),
            images,
        }
    }

    /// A new node of the same make: healthy, open, and with no images yet.
    pub fn fresh(&self) -> Self {
        let taints = self.taints.iter().filter(|taint| !taint.is_condition()).cloned().collect();
        Self { allocatable: self.allocatable.clone(), max_pods: self.max_pods, taints, ..Self::default() }
    }

    pub fn image_size(&self, name: &str) -> Option<i64> {
        self.images.binary_search_by(|(own, _)| (**own).cmp(name)).ok().map(|found| self.images[found].1)
    }
}
