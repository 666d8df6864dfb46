//! What CSI drivers declare and report: themselves, their room, their attachments and their classes of attributes.

use serde::Deserialize;

use crate::kubernetes::{CSI_CAPACITY, CSI_DRIVER, ObjectMeta, VOLUME_ATTACHMENT, VOLUME_ATTRIBUTES_CLASS};
use crate::{Meta, Model, Pairs, ResourceType, Scalar};

const API_VERSION: &str = "storage.k8s.io/v1";

/// A CSIDriver.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CsiDriver {
    pub metadata: ObjectMeta,
    pub spec: CsiDriverSpec,
}

/// What a driver needs of Kubernetes.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CsiDriverSpec {
    pub attach_required: Option<bool>,
    pub pod_info_on_mount: bool,
    pub storage_capacity: bool,
    pub token_requests: Vec<CsiTokenRequest>,
    pub requires_republish: bool,
    pub volume_lifecycle_modes: Vec<String>,
}

/// A token of the pod's service account that a driver asks for.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CsiTokenRequest {
    pub audience: String,
}

/// A CSIStorageCapacity.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CsiCapacity {
    pub metadata: ObjectMeta,
    pub storage_class_name: String,
    pub capacity: Scalar,
}

/// A VolumeAttachment.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct VolumeAttachment {
    pub metadata: ObjectMeta,
    pub spec: AttachmentSpec,
    pub status: AttachmentStatus,
}

/// Which volume is to be attached to which node.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AttachmentSpec {
    pub attacher: String,
    pub node_name: String,
    pub source: AttachmentSource,
}

/// The volume of an attachment.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AttachmentSource {
    pub persistent_volume_name: String,
}

/// Whether the driver has attached the volume.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AttachmentStatus {
    pub attached: bool,
    pub attachment_metadata: Pairs,
    pub attach_error: AttachmentError,
    pub detach_error: AttachmentError,
}

/// Why the last attempt to attach or detach a volume failed.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AttachmentError {
    pub message: String,
}

/// A VolumeAttributesClass.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct VolumeAttributesClass {
    pub metadata: ObjectMeta,
    pub driver_name: String,
    pub parameters: Pairs,
}

impl Model for CsiDriver {
    const TYPE: ResourceType = ResourceType::new(CSI_DRIVER, API_VERSION, "csidrivers", "CSI drivers").cluster_wide();
    type Summary = ();

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) {}
}

impl Model for CsiCapacity {
    const TYPE: ResourceType =
        ResourceType::new(CSI_CAPACITY, API_VERSION, "csistoragecapacities", "CSI storage capacities");
    type Summary = ();

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) {}
}

impl Model for VolumeAttachment {
    const TYPE: ResourceType =
        ResourceType::new(VOLUME_ATTACHMENT, API_VERSION, "volumeattachments", "Volume attachments").cluster_wide();
    type Summary = ();

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) {}
}

impl Model for VolumeAttributesClass {
    const TYPE: ResourceType =
        ResourceType::new(VOLUME_ATTRIBUTES_CLASS, API_VERSION, "volumeattributesclasses", "Volume attributes classes")
            .cluster_wide()
            .short_name("vac");
    type Summary = ();

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) {}
}
