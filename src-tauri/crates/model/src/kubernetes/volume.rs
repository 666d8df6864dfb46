//! Claims, volumes, storage classes and how many volumes a node can attach.

use serde_json::Value;

use super::NodeTerm;
use crate::labels::{Operator, Requirement};
use crate::{Json, Quantity, Selector};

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
    pub fn new(claim: &Value) -> Self {
        Self {
            volume: claim.stated("spec.volumeName").map(Into::into),
            class: class_of(claim).map(Into::into),
            phase: claim.text("status.phase").into(),
            size: claim.quantity("spec.resources.requests.storage").map_or(0, Quantity::units),
            access_modes: claim.texts("spec.accessModes").map(Into::into).collect(),
            block: claim.text("spec.volumeMode") == "Block",
            selector: Selector::from_json(claim.at("spec.selector")),
            selected_node: annotation(claim, "volume.kubernetes.io/selected-node").map(Into::into),
        }
    }
}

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
    /// Whether its reclaim policy is `Delete`.
    pub deleted_on_release: bool,
}

impl VolumeSummary {
    pub fn new(volume: &Value) -> Self {
        let claim = volume.at("spec.claimRef");
        Self {
            claim: claim.stated("name").map(|name| (claim.text("namespace").into(), name.into())),
            class: class_of(volume).unwrap_or_default().into(),
            phase: volume.text("status.phase").into(),
            size: volume.quantity("spec.capacity.storage").map_or(0, Quantity::units),
            access_modes: volume.texts("spec.accessModes").map(Into::into).collect(),
            block: volume.text("spec.volumeMode") == "Block",
            required_nodes: NodeTerm::alternatives(volume.at("spec.nodeAffinity.required")),
            csi_driver: volume.stated("spec.csi.driver").map(Into::into),
            deleted_on_release: volume.text("spec.persistentVolumeReclaimPolicy") == "Delete",
        }
    }
}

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
    pub fn new(class: &Value) -> Self {
        let requirement = |it: &Value| Requirement::new(it.text("key"), Operator::In, it.texts("values"));
        let topology = |term: &Value| Selector(term.list("matchLabelExpressions").iter().map(requirement).collect());
        Self {
            provisioner: class.stated("provisioner").filter(|it| *it != "kubernetes.io/no-provisioner").map(Into::into),
            waits_for_pod: class.text("volumeBindingMode") == "WaitForFirstConsumer",
            is_default: annotation(class, "storageclass.kubernetes.io/is-default-class") == Some("true"),
            topologies: class.list("allowedTopologies").iter().map(topology).collect(),
        }
    }
}

/// A CSINode: how many volumes each driver can attach to the node of the same name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AttachLimits(pub Vec<(Box<str>, i64)>);

impl AttachLimits {
    pub fn new(node: &Value) -> Self {
        let limit = |driver: &Value| Some((driver.text("name").into(), driver.int("allocatable.count")?));
        Self(node.list("spec.drivers").iter().filter_map(limit).collect())
    }
}

fn annotation<'a>(object: &'a Value, key: &str) -> Option<&'a str> {
    object.at("metadata.annotations")[key].as_str()
}

fn class_of(object: &Value) -> Option<&str> {
    annotation(object, "volume.beta.kubernetes.io/storage-class").or(object.at("spec.storageClassName").as_str())
}
