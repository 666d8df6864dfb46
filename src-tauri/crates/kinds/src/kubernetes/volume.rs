//! PersistentVolumes. Claims share their columns.

use std::collections::{BTreeSet, HashSet};

use qd_model::kubernetes::{
    CLAIM, Claim, NodeTerm, ObjectMeta, STORAGE_CLASS, StorageStatus, VOLUME, VOLUME_ATTRIBUTES_CLASS, Volume,
};
use qd_model::{Cell, Column, Entry, Health, Incomplete, Note, NoteLevel, Pairs, Report, Row, Snapshot, Stated};
use qd_spec::detail::Detail;
use qd_spec::form::Form;
use qd_spec::plan::{Plan, Write};
use qd_spec::{Area, CheckedBy, Deletion, Kind, RuleContext};
use serde_json::Value;

use super::listing::{Item, listing};
use crate::kubernetes::detail::{saved_or, settings, yes_or_no};
use crate::kubernetes::rules::{Field, persistent_volume};
use crate::kubernetes::{KubernetesApi, forms};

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

    fn detail(Volume { metadata, spec, status }: &Volume, _: &Entry, _: &Snapshot, detail: &mut Detail) {
        detail.summary([
            ("Reclaim policy", Cell::text(&*spec.reclaim_policy)),
            ("Mount options", Cell::joined(&spec.mount_options)),
            ("Message", Cell::text(&*status.message)),
        ]);
        detail.summary(facts(metadata, &spec.volume_mode, &spec.volume_attributes_class_name));
        if let Some((name, source)) = spec.location() {
            let facts = [
                ("Type", Cell::text(name)),
                ("Driver", Cell::text(&*source.driver)),
                ("Volume handle", Cell::text(&*source.volume_handle)),
                ("Server", Cell::text(&*source.server)),
                ("Path", Cell::text(&*source.path)),
                ("Path type", Cell::text(&*source.path_type)),
                ("File system", Cell::text(&*source.fs_type)),
                ("Read-only", yes_or_no(source.read_only)),
            ];
            detail.facts("Source", facts).facts("Volume attributes", settings(&source.volume_attributes));
        } else if let Some((name, source)) = spec.other_source() {
            detail.facts("Source", [("Type", Cell::text(name))].into_iter().chain(settings(source)));
        }
        let terms = spec.node_affinity.required.iter().flat_map(|required| &required.node_selector_terms);
        let row = |term: &NodeTerm| [Cell::joined(term.labels.0.iter().chain(&term.names).map(ToString::to_string))];
        detail.table("Node affinity", ["Any of"], terms.map(row));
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

    fn form(document: &Value) -> Option<Form> {
        Some(forms::storage::volume(document))
    }

    fn blank(_: &str) -> Option<String> {
        Some(forms::storage::blank_volume())
    }
}

/// The facts that volumes and claims have in common, beyond their columns.
pub(super) fn facts(metadata: &ObjectMeta, mode: &str, attributes_class: &str) -> [(&'static str, Cell); 3] {
    // The pane lists the finalizers of an object that is being deleted by itself.
    let finalizers = if metadata.is_deleting() { Cell::Empty } else { Cell::joined(&metadata.finalizers) };
    [
        ("Volume mode", Cell::text(mode.stated().unwrap_or("Filesystem"))),
        ("Attributes class", Cell::named(VOLUME_ATTRIBUTES_CLASS, "", attributes_class)),
        ("Finalizers", finalizers),
    ]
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
