//! CSIDrivers, CSIStorageCapacities, VolumeAttachments and VolumeAttributesClasses.

use qd_model::kubernetes::{
    CsiCapacity, CsiDriver, NODE, STORAGE_CLASS, VOLUME, VolumeAttachment, VolumeAttributesClass,
};
use qd_model::{Cell, Column, Entry, Health, Report, Row, Snapshot};
use qd_spec::detail::Detail;
use qd_spec::{Area, CheckedBy, Kind, RuleContext};
use serde_json::Value;

use super::cells;
use crate::kubernetes::KubernetesApi;
use crate::kubernetes::detail::settings;
use crate::kubernetes::rules::{Field, classes};

pub(super) struct CsiDriverKind;

impl Kind for CsiDriverKind {
    type Model = CsiDriver;
    type Api = KubernetesApi;

    const AREA: Area = Area::Other;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;

    fn columns() -> Vec<Column> {
        vec![
            Column::text("Attach required").unspaced(),
            Column::text("Pod info on mount").unspaced(),
            Column::text("Storage capacity").unspaced(),
            Column::text("Token requests").unspaced(),
            Column::text("Requires republish").unspaced(),
            Column::text("Modes"),
        ]
    }

    fn row(CsiDriver { spec, .. }: &CsiDriver) -> Row {
        let modes = &spec.volume_lifecycle_modes;
        Row::new([
            Cell::flag(spec.attach_required.unwrap_or(true)),
            Cell::flag(spec.pod_info_on_mount),
            Cell::flag(spec.storage_capacity),
            cells::list(spec.token_requests.iter().map(|token| &*token.audience)),
            Cell::flag(spec.requires_republish),
            if modes.is_empty() { Cell::text("Persistent") } else { Cell::text(modes.join(",")) },
        ])
    }

    fn rules(document: &Value, _: &RuleContext, report: &mut Report) {
        Field::check(document, report, classes::csi_driver);
    }
}

pub(super) struct CsiCapacityKind;

impl Kind for CsiCapacityKind {
    type Model = CsiCapacity;
    type Api = KubernetesApi;

    const AREA: Area = Area::Other;

    fn columns() -> Vec<Column> {
        vec![Column::wide("Storage class name").unspaced(), Column::text("Capacity")]
    }

    fn row(CsiCapacity { storage_class_name, capacity, .. }: &CsiCapacity) -> Row {
        let bytes = capacity.quantity().map(|bytes| Cell::amount(&**capacity, bytes.units()));
        Row::new([Cell::named(STORAGE_CLASS, "", storage_class_name), bytes.unwrap_or_default()])
    }
}

pub(super) struct VolumeAttachmentKind;

impl Kind for VolumeAttachmentKind {
    type Model = VolumeAttachment;
    type Api = KubernetesApi;

    const AREA: Area = Area::Other;

    fn columns() -> Vec<Column> {
        vec![Column::wide("Attacher"), Column::wide("PV"), Column::text("Node"), Column::number("Attached")]
    }

    fn row(VolumeAttachment { spec, status, .. }: &VolumeAttachment) -> Row {
        Row::new([
            Cell::text(&*spec.attacher),
            Cell::named(VOLUME, "", &spec.source.persistent_volume_name),
            Cell::named(NODE, "", &spec.node_name),
            Cell::flag(status.attached),
        ])
    }

    fn detail(VolumeAttachment { status, .. }: &VolumeAttachment, _: &Entry, _: &Snapshot, detail: &mut Detail) {
        for (action, error) in [("Attaching", &status.attach_error), ("Detaching", &status.detach_error)] {
            if !error.message.is_empty() {
                detail.notice(Health::Warning, format!("{action} failed: {}", error.message));
            }
        }
        detail.facts("Attachment metadata", settings(&status.attachment_metadata));
    }
}

pub(super) struct VolumeAttributesClassKind;

impl Kind for VolumeAttributesClassKind {
    type Model = VolumeAttributesClass;
    type Api = KubernetesApi;

    const AREA: Area = Area::Other;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;

    fn columns() -> Vec<Column> {
        vec![Column::wide("Driver name").unspaced()]
    }

    fn row(class: &VolumeAttributesClass) -> Row {
        Row::new([Cell::text(&*class.driver_name)])
    }

    fn detail(class: &VolumeAttributesClass, _: &Entry, _: &Snapshot, detail: &mut Detail) {
        detail.facts("Parameters", settings(&class.parameters));
    }

    fn rules(document: &Value, _: &RuleContext, report: &mut Report) {
        Field::check(document, report, classes::volume_attributes);
    }
}
