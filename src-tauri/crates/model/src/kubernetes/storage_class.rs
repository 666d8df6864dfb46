//! StorageClasses.

use serde::Deserialize;

use crate::kubernetes::{ObjectMeta, STORAGE_CLASS};
use crate::scalars::Stated;
use crate::{Meta, Model, Operator, Pairs, Requirement, ResourceType, Selector};

/// A StorageClass.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct StorageClass {
    pub metadata: ObjectMeta,
    pub provisioner: String,
    pub reclaim_policy: String,
    pub volume_binding_mode: String,
    pub allowed_topologies: Vec<Topology>,
    pub allow_volume_expansion: bool,
    pub mount_options: Vec<String>,
    pub parameters: Pairs,
}

/// One entry of `allowedTopologies`. Its expressions have no operator.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Topology {
    pub match_label_expressions: Vec<Requirement>,
}

impl StorageClass {
    /// Whether claims that name no class get this one.
    pub fn is_default(&self) -> bool {
        self.metadata.annotations.get("storageclass.kubernetes.io/is-default-class") == Some("true")
    }
}

impl Model for StorageClass {
    const TYPE: ResourceType =
        ResourceType::new(STORAGE_CLASS, "storage.k8s.io/v1", "storageclasses", "Storage classes")
            .cluster_wide()
            .short_name("sc");
    type Summary = StorageClassSummary;

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) -> StorageClassSummary {
        StorageClassSummary::new(&self)
    }
}

/// What volume binding needs to know of a class.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StorageClassSummary {
    /// `None` where volumes are made by hand.
    pub provisioner: Option<Box<str>>,
    /// `WaitForFirstConsumer`.
    pub waits_for_pod: bool,
    pub is_default: bool,
    /// Alternatives; with none, any node will do.
    pub topologies: Vec<Selector>,
}

impl StorageClassSummary {
    fn new(class: &StorageClass) -> Self {
        let among = |expression: &Requirement| Requirement { operator: Operator::In, ..expression.clone() };
        let topology = |term: &Topology| Selector(term.match_label_expressions.iter().map(among).collect());
        Self {
            provisioner: class.provisioner.stated().filter(|it| *it != "kubernetes.io/no-provisioner").map(Into::into),
            waits_for_pod: class.volume_binding_mode == "WaitForFirstConsumer",
            is_default: class.is_default(),
            topologies: class.allowed_topologies.iter().map(topology).collect(),
        }
    }
}
