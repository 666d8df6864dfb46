//! PodTemplates and ControllerRevisions, which keep a template for a controller.

use serde::Deserialize;

use crate::kubernetes::{CONTROLLER_REVISION, ObjectMeta, POD_TEMPLATE, PodTemplate};
use crate::{Meta, Model, ResourceType};

/// A PodTemplate that is an object of its own.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct StoredPodTemplate {
    pub metadata: ObjectMeta,
    pub template: PodTemplate,
}

/// A ControllerRevision: one entry of a DaemonSet's or a StatefulSet's history.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ControllerRevision {
    pub metadata: ObjectMeta,
    pub revision: i64,
}

/// What the store keeps of a ControllerRevision.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RevisionNumber(pub i64);

impl Model for StoredPodTemplate {
    const TYPE: ResourceType = ResourceType::new(POD_TEMPLATE, "v1", "podtemplates", "Pod templates");
    type Summary = ();

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) {}
}

impl Model for ControllerRevision {
    const TYPE: ResourceType =
        ResourceType::new(CONTROLLER_REVISION, "apps/v1", "controllerrevisions", "Controller revisions");
    type Summary = RevisionNumber;

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) -> RevisionNumber {
        RevisionNumber(self.revision)
    }
}
