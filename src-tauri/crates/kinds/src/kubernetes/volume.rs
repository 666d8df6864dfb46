//! PersistentVolumes. Claims share their columns.

use std::collections::{BTreeSet, HashSet};

use qd_model::kubernetes::{CLAIM, Claim, ObjectMeta, STORAGE_CLASS, StorageStatus, VOLUME, Volume};
use qd_model::{Cell, Column, Entry, Health, Incomplete, Note, NoteLevel, Pairs, Report, Row, Snapshot, Stated};
use qd_spec::detail::Detail;
use qd_spec::plan::{Plan, Write};
use qd_spec::{Area, CheckedBy, Deletion, Kind, RuleContext};
use serde_json::Value;

use super::listing::{Item, listing};
use crate::kubernetes::KubernetesApi;
use crate::kubernetes::detail::saved_or;
use crate::kubernetes::rules::{Field, persistent_volume};

pub(super) const DELETION: Deletion =
    Deletion::erasing("The data on the volume may be erased, and Undo cannot bring it back.");

pub(super) struct VolumeKind;

impl Kind for VolumeKind {
    type Model = Volume;
    type Api = KubernetesApi;

    const AREA: Area = Area::Storage;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;
    const DELETION: Deletion = DELETION;

    fn columns() -> Vec<Column> {
        columns("Claim")
    }

    fn row(Volume { metadata, spec, status }: &Volume) -> Row {
        let bound = Cell::named(CLAIM, &spec.claim_ref.namespace, &spec.claim_ref.name);
        row(metadata, status, &spec.capacity, &spec.access_modes, spec.storage_class_name.as_deref(), bound)
    }

    fn detail(Volume { spec, .. }: &Volume, _: &Entry, _: &Snapshot, detail: &mut Detail) {
        detail.summary([
            ("When released", Cell::text(&*spec.reclaim_policy)),
            ("Driver", Cell::text(&*spec.csi.driver)),
            ("NFS server", Cell::text(&*spec.nfs.server)),
            ("Path", Cell::joined([&spec.nfs.path, &spec.local.path, &spec.host_path.path])),
        ]);
    }

    fn delete_erases_data(volume: &Volume, _orphan: bool) -> bool {
        volume.is_deleted_on_release()
    }

    fn update_erases_data(before: &Volume, after: &Volume) -> bool {
        before.is_released() && !before.is_deleted_on_release() && after.is_deleted_on_release()
    }

    /// Warns where the reclaim policy becomes `Delete`.
    fn plan(write: &Write<Volume>, plan: &mut Plan) {
        let (Some(before), Some(after), true) = (write.before, write.after, write.live) else { return };
        if before.is_deleted_on_release() || !after.is_deleted_on_release() {
            return;
        }
        if before.is_released() {
            plan.note(
                NoteLevel::Danger,
                "This volume has lost its claim, so with the reclaim policy Delete it is erased at once.",
            );
        } else {
            plan.note(NoteLevel::Warning, "From now on, deleting its claim erases this volume.");
        }
    }

    fn rules(document: &Value, _: &RuleContext, report: &mut Report) {
        Field::check(document, report, persistent_volume::check);
    }
}

/// `bound` is the title of the column that names the other of the pair.
pub(super) fn columns(bound: &str) -> Vec<Column> {
    vec![
        Column::text("Status"),
        Column::number("Capacity"),
        Column::number("Access"),
        Column::text("Class"),
        Column::wide(bound),
    ]
}

pub(super) fn row(
    metadata: &ObjectMeta,
    status: &StorageStatus,
    size: &Pairs,
    modes: &[String],
    class: Option<&str>,
    bound: Cell,
) -> Row {
    let phase = if metadata.is_deleting() { "Terminating" } else { &status.phase };
    let health = match phase {
        "Bound" | "Available" => Health::Healthy,
        "Pending" | "Terminating" => Health::Working,
        "Lost" | "Failed" => Health::Failing,
        _ => Health::Neutral,
    };
    let initials = |mode: &String| mode.replace("Only", "O").replace("Many", "X").replace(char::is_lowercase, "");
    Row::new([
        saved_or(metadata.is_saved_only(status), health, phase),
        Cell::amount(size.get("storage").unwrap_or_default(), size.quantity("storage").unwrap_or_default().units()),
        Cell::joined(modes.iter().map(initials)),
        Cell::named(STORAGE_CLASS, "", class.unwrap_or_default()),
        bound,
    ])
    .with_problem((health == Health::Failing).then(|| status.message.stated().unwrap_or("Its storage is gone")))
}

/// The volumes that are deleted once these claims, each a namespace and a name, release them.
pub(super) fn erased_volumes(claims: &[(&str, &str)], snapshot: &Snapshot) -> Option<Note> {
    let claims: HashSet<_> = claims.iter().copied().collect();
    let unknown = |gap: Incomplete| {
        let text = format!(
            "Any volume whose reclaim policy is Delete is erased with its claim. Which those are is not known: {gap}."
        );
        Some(Note::new(NoteLevel::Danger, text))
    };
    let mut bound = HashSet::new();
    for namespace in claims.iter().map(|(namespace, _)| *namespace).collect::<BTreeSet<_>>() {
        let near = match snapshot.summaries_in::<Claim>(namespace) {
            Ok(near) => near,
            Err(gap) => return unknown(gap),
        };
        let going = near.filter(|(it, _)| claims.contains(&(namespace, &*it.meta.name)));
        bound.extend(going.filter_map(|(_, claim)| claim.volume.as_deref()));
    }
    let erased = match snapshot.summaries::<Volume>() {
        Ok(volumes) => volumes.filter(|(it, volume)| volume.deleted_on_release && bound.contains(&*it.meta.name)),
        Err(_) if bound.is_empty() => return None,
        Err(gap) => return unknown(gap),
    };
    let erased: Vec<_> = erased.map(|(entry, _)| Item::listed(VOLUME, entry)).collect();
    listing(NoteLevel::Danger, "These volumes reclaim by deleting, so their data is erased", erased.iter().collect())
}
