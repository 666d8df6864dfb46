//! PersistentVolumeClaims.

use serde::Deserialize;
use serde_json::Value;

use crate::kubernetes::{
    CLAIM, ObjectMeta, ObjectReference, ResourceRequirements, STORAGE_CLASS, VOLUME, remove_fields,
};
use crate::scalars::Stated;
use crate::{Dependency, Meta, Model, Pairs, Purpose, Quantity, ResourceType, Selector};

const CLASS_ANNOTATION: &str = "volume.beta.kubernetes.io/storage-class";

/// A PersistentVolumeClaim, or a template for one.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Claim {
    pub metadata: ObjectMeta,
    pub spec: ClaimSpec,
    pub status: StorageStatus,
}

/// The storage that a claim asks for.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClaimSpec {
    pub access_modes: Vec<String>,
    pub resources: ResourceRequirements,
    pub selector: Option<Selector>,
    pub storage_class_name: Option<String>,
    pub volume_mode: String,
    pub volume_name: String,
    pub volume_attributes_class_name: String,
    pub data_source: Option<Box<ObjectReference>>,
    pub data_source_ref: Option<Box<ObjectReference>>,
}

/// The status of a claim or of a volume.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct StorageStatus {
    pub phase: String,
    pub message: String,
    pub capacity: Pairs,
}

impl Claim {
    /// The storage class that it names. A claim that has its volume can do without the class.
    pub(super) fn class(&self) -> Option<Dependency> {
        let name = storage_class_of(&self.metadata, self.spec.storage_class_name.as_deref())?;
        Some(
            Dependency::on_cluster_wide(STORAGE_CLASS, name, Purpose::Class)?
                .optional_if(!self.spec.volume_name.is_empty()),
        )
    }
}

impl Model for Claim {
    const TYPE: ResourceType =
        ResourceType::new(CLAIM, "v1", "persistentvolumeclaims", "Volume claims").short_name("pvc");
    type Summary = ClaimSummary;

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) -> ClaimSummary {
        ClaimSummary::new(&self)
    }

    fn dependencies(&self) -> Vec<Dependency> {
        Dependency::on_cluster_wide(VOLUME, &self.spec.volume_name, Purpose::Storage)
            .into_iter()
            .chain(self.class())
            .collect()
    }

    fn portable(mut claim: Value) -> Value {
        if claim["metadata"]["annotations"].get("pv.kubernetes.io/bound-by-controller").is_some() {
            remove_fields(&mut claim, "/spec", &["volumeName"]);
        }
        claim
    }
}

/// What volume binding needs to know of a claim.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClaimSummary {
    pub volume: Option<Box<str>>,
    /// `None` asks for the default class, and an empty name for no class.
    pub class: Option<Box<str>>,
    /// Empty for a claim that no cluster has seen.
    pub phase: Box<str>,
    /// Bytes.
    pub size: i64,
    pub access_modes: Vec<Box<str>>,
    pub block: bool,
    pub selector: Option<Selector>,
    /// The node for which a volume is already being provisioned.
    pub selected_node: Option<Box<str>>,
}

impl ClaimSummary {
    /// Also reads a template for claims.
    pub fn new(Claim { metadata, spec, status }: &Claim) -> Self {
        Self {
            volume: spec.volume_name.stated().map(Into::into),
            class: storage_class_of(metadata, spec.storage_class_name.as_deref()).map(Into::into),
            phase: status.phase.as_str().into(),
            size: spec.resources.requests.quantity("storage").map_or(0, Quantity::units),
            access_modes: spec.access_modes.iter().map(|mode| mode.as_str().into()).collect(),
            block: spec.volume_mode == "Block",
            selector: spec.selector.clone(),
            selected_node: metadata.annotations.get("volume.kubernetes.io/selected-node").map(Into::into),
        }
    }
}

/// The old annotation takes precedence over the field.
pub(super) fn storage_class_of<'a>(metadata: &'a ObjectMeta, stated: Option<&'a str>) -> Option<&'a str> {
    metadata.annotations.get(CLASS_ANNOTATION).or(stated)
}
