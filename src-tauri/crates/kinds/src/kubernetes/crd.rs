//! CustomResourceDefinitions.

use qd_manifest::FieldPath;
use qd_model::kubernetes::Crd;
use qd_model::{Cell, Column, NoteLevel, Report, Row};
use qd_spec::plan::{Plan, Write};
use qd_spec::schema::Schema;
use qd_spec::{Area, Cascade, CheckedBy, Deletion, Kind, RuleContext};
use serde_json::Value;

use crate::kubernetes::KubernetesApi;
use crate::kubernetes::rules::{Field, crd};

pub(super) struct CrdKind;

impl Kind for CrdKind {
    type Model = Crd;
    type Api = KubernetesApi;

    const AREA: Area = Area::Other;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;
    const DELETION: Deletion =
        Deletion::erasing("Every object of this kind goes with it, and Undo brings back only the definition.");

    fn columns() -> Vec<Column> {
        ["Kind", "Group", "Scope"].map(Column::text).into()
    }

    fn row(Crd { spec, .. }: &Crd) -> Row {
        Row::new([&*spec.names.kind, &*spec.group, &*spec.scope].map(Cell::text))
    }

    /// Warns of fields that a version no longer declares, since the server drops them from every object.
    fn plan(write: &Write<Crd>, plan: &mut Plan) {
        let (Some(before), Some(after), true) = (write.before, write.after, write.live) else { return };
        for old in &before.spec.versions {
            let Some(new) = after.spec.versions.iter().find(|new| new.name == old.name) else { continue };
            let mut dropped = Vec::new();
            collect_dropped(
                Schema::new(&old.schema.root),
                Schema::new(&new.schema.root),
                &FieldPath::root(),
                &mut dropped,
            );
            if !dropped.is_empty() {
                let (version, fields) = (&old.name, FieldPath::listed(&dropped));
                plan.note(
                    NoteLevel::Danger,
                    format!(
                        "Version {version} no longer declares {fields}. Existing objects lose what they hold there."
                    ),
                );
            }
        }
    }

    fn cascade(crd: Crd) -> Cascade {
        Cascade::DefinedObjects(crd.kind_info().map(|info| info.id))
    }

    fn rules(document: &Value, _: &RuleContext, report: &mut Report) {
        Field::check(document, report, crd::check);
    }
}

fn collect_dropped(old: Schema, new: Schema, path: &FieldPath, dropped: &mut Vec<FieldPath>) {
    for (name, field) in old.fields() {
        match new.field(name) {
            Some(kept) => collect_dropped(field, kept, &path.key(name), dropped),
            None if new.is_open() => {}
            None => dropped.push(path.key(name)),
        }
    }
    for (old, new) in old.item().zip(new.item()).into_iter().chain(old.values().zip(new.values())) {
        collect_dropped(old, new, path, dropped);
    }
}
