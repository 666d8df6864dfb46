//! PodTemplates and ControllerRevisions.

use qd_model::kubernetes::{ControllerRevision, ObjectReference, StoredPodTemplate};
use qd_model::{Cell, Column, Key, Row};
use qd_spec::{Area, Kind};

use super::cells;
use crate::kubernetes::KubernetesApi;

pub(super) struct StoredPodTemplateKind;

impl Kind for StoredPodTemplateKind {
    type Model = StoredPodTemplate;
    type Api = KubernetesApi;

    const AREA: Area = Area::Other;

    fn columns() -> Vec<Column> {
        vec![Column::text("Containers"), Column::wide("Images"), Column::wide("Pod labels")]
    }

    fn row(StoredPodTemplate { template, .. }: &StoredPodTemplate) -> Row {
        let [containers, images] = cells::containers(&template.pod);
        Row::new([containers, images, cells::labels(&template.pod.metadata.labels)])
    }
}

pub(super) struct ControllerRevisionKind;

impl Kind for ControllerRevisionKind {
    type Model = ControllerRevision;
    type Api = KubernetesApi;

    const AREA: Area = Area::Other;

    fn columns() -> Vec<Column> {
        vec![Column::wide("Controller"), Column::number("Revision")]
    }

    fn row(ControllerRevision { metadata, revision }: &ControllerRevision) -> Row {
        let controller = metadata.controller().and_then(ObjectReference::owner).map(|owner| {
            let key = Key::named(metadata.namespace_or_default(), &owner.name);
            Cell::link(format!("{}/{}", owner.kind.to_lowercase(), owner.name), owner.kind, key)
        });
        Row::new([controller.unwrap_or_default(), Cell::Number(*revision)])
    }
}
