//! StorageClusters. The comments on the spec and the status are also the descriptions in the kind's schema.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::driver::Driver;
use super::fields::stated;
use super::ids::{API_VERSION, STORAGE_CLUSTER};
use super::node::{Condition, NodeSpec, NodeStatus};
use crate::kubernetes::ObjectMeta;
use crate::{Meta, Model, ResourceType};

/// A StorageCluster.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct StorageCluster {
    pub metadata: ObjectMeta,
    pub spec: ClusterSpec,
    pub status: Option<ClusterStatus>,
}

/// The nodes of a storage cluster, and what they have in common.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ClusterSpec {
    /// The kind of storage, for every node. It cannot change.
    #[serde(rename = "type")]
    #[schemars(with = "Option<String>")]
    pub driver: Option<Driver>,
    /// The image of each node that names none.
    #[serde(deserialize_with = "stated")]
    pub image: Option<String>,
    pub storage_nodes: Vec<NodeSpec>,
    pub glusterfs: Option<GlusterCluster>,
}

/// The settings of a GlusterFS cluster.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct GlusterCluster {
    /// Heketi's id of the cluster.
    pub cluster: String,
    pub heketi_image: String,
}

/// The cluster's status as an operator recorded it. Nothing keeps it current.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ClusterStatus {
    pub ready: Option<bool>,
    pub message: String,
    pub reason: String,
    pub conditions: Vec<Condition>,
    pub node_statuses: Vec<NodeStatus>,
}

/// What tables and a cluster's nodes need to know of it.
#[derive(Clone, Debug, PartialEq)]
pub struct ClusterSummary {
    pub driver: Option<Driver>,
    pub image: Option<String>,
    /// The length of its list of nodes.
    pub nodes: usize,
    pub status: Option<ClusterStatus>,
}

impl Model for StorageCluster {
    const TYPE: ResourceType = ResourceType::new(STORAGE_CLUSTER, API_VERSION, "storageclusters", "Storage clusters");
    type Summary = ClusterSummary;

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) -> ClusterSummary {
        let Self { spec, status, .. } = self;
        ClusterSummary { driver: spec.driver, image: spec.image, nodes: spec.storage_nodes.len(), status }
    }
}
