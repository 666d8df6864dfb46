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
    pub volume_attributes_class_name: String,
    pub mount_options: Vec<String>,
    pub csi: VolumeLocation,
    pub host_path: VolumeLocation,
    pub local: VolumeLocation,
    pub nfs: VolumeLocation,
    // The settings of these sources are only shown.
    aws_elastic_block_store: Option<Pairs>,
    azure_disk: Option<Pairs>,
    azure_file: Option<Pairs>,
    cephfs: Option<Pairs>,
    cinder: Option<Pairs>,
    fc: Option<Pairs>,
    flex_volume: Option<Pairs>,
    flocker: Option<Pairs>,
    gce_persistent_disk: Option<Pairs>,
    glusterfs: Option<Pairs>,
    iscsi: Option<Pairs>,
    photon_persistent_disk: Option<Pairs>,
    portworx_volume: Option<Pairs>,
    quobyte: Option<Pairs>,
    rbd: Option<Pairs>,
    #[serde(rename = "scaleIO")]
    scale_io: Option<Pairs>,
    storageos: Option<Pairs>,
    vsphere_volume: Option<Pairs>,
}

impl VolumeSpec {
    /// The name and the settings of its source, if that is CSI, NFS or a node's own path.
    pub fn location(&self) -> Option<(&'static str, &VolumeLocation)> {
        let all = [("CSI", &self.csi), ("NFS", &self.nfs), ("Local", &self.local), ("Host path", &self.host_path)];
        all.into_iter().find(|(_, location)| **location != VolumeLocation::default())
    }

    /// The name and the settings of any other source.
    pub fn other_source(&self) -> Option<(&'static str, &Pairs)> {
        let all = [
            ("AWS Elastic Block Store", &self.aws_elastic_block_store),
            ("Azure Disk", &self.azure_disk),
            ("Azure File", &self.azure_file),
            ("CephFS", &self.cephfs),
            ("Cinder", &self.cinder),
            ("Fibre Channel", &self.fc),
            ("FlexVolume", &self.flex_volume),
            ("Flocker", &self.flocker),
            ("GCE Persistent Disk", &self.gce_persistent_disk),
            ("GlusterFS", &self.glusterfs),
            ("iSCSI", &self.iscsi),
            ("Photon Persistent Disk", &self.photon_persistent_disk),
            ("Portworx", &self.portworx_volume),
            ("Quobyte", &self.quobyte),
            ("Ceph RBD", &self.rbd),
            ("ScaleIO", &self.scale_io),
            ("StorageOS", &self.storageos),
            ("vSphere", &self.vsphere_volume),
        ];
        all.into_iter().find_map(|(name, settings)| Some((name, settings.as_ref()?)))
    }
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
    pub volume_handle: String,
    pub fs_type: String,
    pub read_only: bool,
    pub volume_attributes: Pairs,
    /// What a host path must be, such as `Directory`.
    #[serde(rename = "type")]
    pub path_type: String,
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
