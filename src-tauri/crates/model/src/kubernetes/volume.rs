//! PersistentVolumes.

use serde::Deserialize;
use serde_json::Value;

use crate::kubernetes::{
    NodeSelector, NodeTerm, ObjectMeta, ObjectReference, STORAGE_CLASS, StorageStatus, VOLUME, remove_fields,
    storage_class_of,
};
use crate::scalars::Stated;
use crate::{Dependency, Meta, Model, Pairs, Purpose, Quantity, ResourceType};

/// A PersistentVolume.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Volume {
    pub metadata: ObjectMeta,
    pub spec: VolumeSpec,
    pub status: StorageStatus,
}

/// The storage that a volume offers, and where it is.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct VolumeSpec {
    pub access_modes: Vec<String>,
    pub capacity: Pairs,
    pub claim_ref: ObjectReference,
    pub node_affinity: VolumeNodeAffinity,
    #[serde(rename = "persistentVolumeReclaimPolicy")]
    pub reclaim_policy: String,
    pub storage_class_name: Option<String>,
    pub volume_mode: String,
    pub csi: VolumeLocation,
    pub host_path: VolumeLocation,
    pub local: VolumeLocation,
    pub nfs: VolumeLocation,
}

/// The nodes from which a volume can be reached.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct VolumeNodeAffinity {
    pub required: Option<NodeSelector>,
}

/// The settings of a volume's source. Each source fills in only some of the fields.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct VolumeLocation {
    pub driver: String,
    pub server: String,
    pub path: String,
}

impl Volume {
    /// Whether its data is erased once its claim is gone.
    pub fn is_deleted_on_release(&self) -> bool {
        self.spec.reclaim_policy == "Delete"
    }

    /// Whether it has lost its claim, so that its reclaim policy takes effect at once.
    pub fn is_released(&self) -> bool {
        matches!(&*self.status.phase, "Released" | "Failed")
    }
}

impl Model for Volume {
    const TYPE: ResourceType =
        ResourceType::new(VOLUME, "v1", "persistentvolumes", "Volumes").cluster_wide().short_name("pv");
    type Summary = VolumeSummary;

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) -> VolumeSummary {
        VolumeSummary::new(&self)
    }

    fn dependencies(&self) -> Vec<Dependency> {
        let class = storage_class_of(&self.metadata, self.spec.storage_class_name.as_deref()).unwrap_or_default();
        Dependency::on_cluster_wide(STORAGE_CLASS, class, Purpose::Class)
            .map(|it| it.optional_if(true))
            .into_iter()
            .collect()
    }

    fn portable(mut volume: Value) -> Value {
        remove_fields(&mut volume, "/spec/claimRef", &["uid", "resourceVersion"]);
        volume
    }
}

/// What volume binding needs to know of a volume.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct VolumeSummary {
    /// The namespace and name of the claim that holds it or that it is reserved for.
    pub claim: Option<(Box<str>, Box<str>)>,
    pub class: Box<str>,
    pub phase: Box<str>,
    /// Bytes.
    pub size: i64,
    pub access_modes: Vec<Box<str>>,
    pub block: bool,
    pub required_nodes: Option<Vec<NodeTerm>>,
    pub csi_driver: Option<Box<str>>,
    pub nfs_server: Option<Box<str>>,
    /// Whether its reclaim policy is `Delete`.
    pub deleted_on_release: bool,
}

impl VolumeSummary {
    fn new(volume: &Volume) -> Self {
        let Volume { metadata, spec, status } = volume;
        Self {
            claim: spec.claim_ref.name.stated().map(|name| (spec.claim_ref.namespace.as_str().into(), name.into())),
            class: storage_class_of(metadata, spec.storage_class_name.as_deref()).unwrap_or_default().into(),
            phase: status.phase.as_str().into(),
            size: spec.capacity.quantity("storage").map_or(0, Quantity::units),
            access_modes: spec.access_modes.iter().map(|mode| mode.as_str().into()).collect(),
            block: spec.volume_mode == "Block",
            required_nodes: spec.node_affinity.required.clone().map(|selector| selector.node_selector_terms),
            csi_driver: spec.csi.driver.stated().map(Into::into),
            nfs_server: spec.nfs.server.stated().map(Into::into),
            deleted_on_release: volume.is_deleted_on_release(),
        }
    }
}
