//! PodTemplates and ControllerRevisions.

use qd_model::kubernetes::{ControllerRevision, ObjectReference, StoredPodTemplate};
use qd_model::{Cell, Column, Key, Report, Row};
use qd_spec::{Area, CheckedBy, Kind, RuleContext};
use serde_json::Value;

use super::cells;
use crate::kubernetes::KubernetesApi;
use crate::kubernetes::rules::{Field, pod};

pub(super) struct StoredPodTemplateKind;

impl Kind for StoredPodTemplateKind {
    type Model = StoredPodTemplate;
    type Api = KubernetesApi;

    const AREA: Area = Area::Other;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;

    fn columns() -> Vec<Column> {
        vec![Column::text("Containers"), Column::wide("Images"), Column::wide("Pod labels")]
    }

    fn row(StoredPodTemplate { template, .. }: &StoredPodTemplate) -> Row {
        let [containers, images] = cells::containers(&template.pod);
        Row::new([containers, images, cells::labels(&template.pod.metadata.labels)])
    }

    fn rules(document: &Value, _: &RuleContext, report: &mut Report) {
        Field::check(document, report, pod::stored_template);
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
