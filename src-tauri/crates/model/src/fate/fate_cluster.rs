//! fate-operator's FateCluster: a cluster.yaml that a Kubefate installs.

use qd_manifest::FieldPath;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{API_VERSION, Cluster, FATE_CLUSTER, Peering, operator, passwords};
use crate::kubernetes::ObjectMeta;
use crate::{Meta, Model, ResourceType};

/// A FateCluster.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct FateCluster {
    pub metadata: ObjectMeta,
    pub spec: FateClusterSpec,
    pub status: FateClusterStatus,
}

/// The party to install, and the Kubefate that installs it.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct FateClusterSpec {
    /// The operator stores it and never reads it.
    pub cluster_data: String,
    /// Read like any cluster.yaml, so that both kinds of party have one model. The schema is the operator's.
    #[schemars(with = "operator::ClusterSpec")]
    pub cluster_spec: Cluster,
    pub kubefate: NamespacedName,
}

/// The name of an object in any namespace.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct NamespacedName {
    pub name: String,
    pub namespace: String,
}

/// How far the install has come, and KubeFATE's records of it.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FateClusterStatus {
    pub status: String,
    pub cluster_id: String,
    pub job_id: String,
}

impl FateCluster {
    /// The cluster.yaml that the operator sends to KubeFATE, which has the resource's name and namespace.
    pub fn cluster(&self) -> Cluster {
        Cluster {
            name: self.metadata.name.as_str().into(),
            namespace: self.metadata.namespace.as_str().into(),
            peering: Peering::from_annotation(&self.metadata),
            ..self.spec.cluster_spec.clone()
        }
    }
}

/// What the store keeps of a FateCluster.
#[derive(Debug)]
pub struct FateClusterSummary {
    pub cluster: Cluster,
    pub kubefate: NamespacedName,
    pub status: String,
}

impl FateClusterSummary {
    /// Whether it names the Kubefate with this namespace and name.
    pub fn is_deployed_by(&self, namespace: &str, name: &str) -> bool {
        self.kubefate.namespace == namespace && self.kubefate.name == name
    }
}

impl Model for FateCluster {
    const TYPE: ResourceType = ResourceType::new(FATE_CLUSTER, API_VERSION, "fateclusters", "FATE clusters");
    type Summary = FateClusterSummary;

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) -> FateClusterSummary {
        FateClusterSummary { cluster: self.cluster(), kubefate: self.spec.kubefate, status: self.status.status }
    }

    fn secret_fields(document: &Value) -> Vec<FieldPath> {
        passwords(document)
    }
}
