//! Volumes, claims and storage classes.

use serde_json::Value;

use super::common::saved_only;
use crate::kubernetes::{CLAIM, STORAGE_CLASS, VOLUME};
use crate::registry::KindDef;
use crate::{Cell, Column, Health, Json, Row};

pub(super) fn attach(kind: &mut KindDef) {
    let columns = |other| {
        vec![
            Column::text("Status"),
            Column::number("Capacity"),
            Column::number("Access"),
            Column::text("Class"),
            Column::wide(other),
        ]
    };
    match &*kind.info.id {
        CLAIM => {
            kind.on_overview = true;
            kind.columns = columns("Volume");
            kind.row = |claim| {
                let size = if claim.has("status.capacity.storage") {
                    "status.capacity.storage"
                } else {
                    "spec.resources.requests.storage"
                };
                row(claim, size, Cell::named(VOLUME, "", claim.text("spec.volumeName")))
            };
        }
        VOLUME => {
            kind.columns = columns("Claim");
            kind.row = |volume| {
                let claim = volume.at("spec.claimRef");
                row(volume, "spec.capacity.storage", Cell::named(CLAIM, claim.text("namespace"), claim.text("name")))
            };
            kind.detail = |volume, _, _, detail| {
                detail.summary([
                    ("When released", Cell::text(volume.text("spec.persistentVolumeReclaimPolicy"))),
                    ("Driver", Cell::text(volume.text("spec.csi.driver"))),
                    ("NFS server", Cell::text(volume.text("spec.nfs.server"))),
                    (
                        "Path",
                        Cell::joined(
                            ["nfs", "local", "hostPath"].map(|source| volume.at("spec").at(source).text("path")),
                        ),
                    ),
                ]);
            };
        }
        STORAGE_CLASS => {
            kind.columns = vec![
                Column::wide("Provisioner"),
                Column::text("When released"),
                Column::text("Binding"),
                Column::number("Default"),
            ];
            kind.row = |class| {
                let is_default =
                    class.at("metadata.annotations")["storageclass.kubernetes.io/is-default-class"] == "true";
                Row::new([
                    Cell::text(class.text("provisioner")),
                    Cell::text(class.stated("reclaimPolicy").unwrap_or("Delete")),
                    Cell::text(class.stated("volumeBindingMode").unwrap_or("Immediate")),
                    Cell::text(if is_default { "Yes" } else { "" }),
                ])
            };
        }
        _ => {}
    }
}

fn row(object: &Value, size: &str, partner: Cell) -> Row {
    let phase = if object.has("metadata.deletionTimestamp") { "Terminating" } else { object.text("status.phase") };
    let health = match phase {
        "Bound" | "Available" => Health::Healthy,
        "Pending" | "Terminating" => Health::Working,
        "Lost" | "Failed" => Health::Failing,
        _ => Health::Neutral,
    };
    let initials = |mode: &str| mode.replace("Only", "O").replace("Many", "X").replace(char::is_lowercase, "");
    Row::new([
        saved_only(object).unwrap_or_else(|| Cell::status(health, phase)),
        Cell::amount(object.shown(size), object.quantity(size).unwrap_or_default().units()),
        Cell::joined(object.texts("spec.accessModes").map(initials)),
        Cell::named(STORAGE_CLASS, "", object.text("spec.storageClassName")),
        partner,
    ])
    .with_problem((health == Health::Failing).then(|| object.stated("status.message").unwrap_or("Its storage is gone")))
}
