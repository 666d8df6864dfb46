//! CSINodes, which say how many volumes a node can attach.

use serde::Deserialize;

use crate::kubernetes::{CSI_NODE, ObjectMeta};
use crate::{Meta, Model, ResourceType};

/// A CSINode. It has the name of its node.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CsiNode {
    pub metadata: ObjectMeta,
    pub spec: CsiNodeSpec,
}

/// The drivers on a node.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CsiNodeSpec {
    pub drivers: Vec<CsiNodeDriver>,
}

/// One driver on a node.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CsiNodeDriver {
    pub name: String,
    #[serde(rename = "nodeID")]
    pub node_id: String,
    pub topology_keys: Vec<String>,
    pub allocatable: VolumeCount,
}

/// How many volumes a driver can attach, if it has a limit.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct VolumeCount {
    pub count: Option<i64>,
}

/// The name and the limit of each driver that has one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AttachLimits(pub Vec<(Box<str>, i64)>);

impl Model for CsiNode {
    const TYPE: ResourceType = ResourceType::new(CSI_NODE, "storage.k8s.io/v1", "csinodes", "CSI nodes").cluster_wide();
    type Summary = AttachLimits;

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) -> AttachLimits {
        let limit = |driver: CsiNodeDriver| Some((driver.name.into(), driver.allocatable.count?));
        AttachLimits(self.spec.drivers.into_iter().filter_map(limit).collect())
    }
}
